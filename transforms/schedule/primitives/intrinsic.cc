#include "tenon/transforms/schedule/primitives/intrinsic.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/verify/host_support.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/lower/guard_accesses.h"

namespace tenon {
namespace {

// More trials catch rarer differences, and larger limits admit larger intrinsics. Both cost compile
// time, since each trial runs the two functions in the interpreter.
constexpr int kTrials = 8;
constexpr int64_t kMaxElements = 1 << 16;
constexpr double kMaxWork = 1 << 20;
// The largest product of two random floats, which are from -2 to 2.
constexpr double kLargestProduct = 4;

// The arguments of one trial.
class Operands {
 public:
  Operands(const PrimFunc& func, int trial) {
    std::mt19937_64 random(trial);
    for (const Param& param : func.params) {
      Array& array = arrays_.emplace_back(Array{param.buffer->dtype});
      for (const Expr& extent : param.buffer->shape) array.shape.push_back(*AsInt(extent));
      const DataType type = array.type.element();
      array.bytes.resize(*AsInt(LengthOf(param.buffer)) * array.type.bytes());
      for (size_t at = 0; at < array.bytes.size(); at += type.bytes()) {
        // Small whole numbers in half of the trials, where no rounding can hide a difference.
        const uint64_t bits = random();
        const Scalar value =
            trial % 2 == 0 || type.is_bool()
                ? Scalar::FromInt(type, static_cast<int64_t>(bits % (type.is_bool() ? 2 : 7)) -
                                            (type.is_bool() ? 0 : 3))
            : type.is_float() ? Scalar::FromDouble(type, std::ldexp(bits >> 11, -51) - 2)
                              : Scalar::FromBits(type, bits);
        value.Write(&array.bytes[at]);
      }
    }
  }

  absl::Status Run(const PrimFunc& func, bool strict_fp, Tolerances& tolerances) {
    std::vector<Argument> arguments;
    for (Array& array : arrays_) {
      array.view = {array.bytes.data(),
                    {kDLCPU, 0},
                    static_cast<int32_t>(array.shape.size()),
                    array.type.ToDLPack(),
                    array.shape.data()};
      arguments.emplace_back(&array.view);
    }
    return Interpret(func, arguments, {strict_fp}, &tolerances);
  }

  // Such as "element 3 of argument 2 is 1, not 0". Null if all agree.
  std::optional<std::string> FindDifference(const Operands& expected, const Tolerances& tolerances,
                                            bool strict_fp) const {
    for (size_t p = 0; p < arrays_.size(); ++p) {
      const DataType type = arrays_[p].type.element();
      for (size_t at = 0; at < arrays_[p].bytes.size(); at += type.bytes()) {
        const Scalar a = Scalar::Read(type, &arrays_[p].bytes[at]);
        const Scalar b = Scalar::Read(type, &expected.arrays_[p].bytes[at]);
        // A description may be just one step of a sum, which its implementation may fuse.
        const double last_places =
            type.is_float() && !strict_fp
                ? std::ldexp(std::max(std::fabs(b.ToDouble()), kLargestProduct),
                             2 - SignificandBits(type))
                : 0;
        const double tolerance = (tolerances[p].contains(at) ? tolerances[p].at(at) : 0) +
                                 (std::isfinite(last_places) ? last_places : 0);
        if (a == b || (type.is_float() && (std::fabs(a.ToDouble() - b.ToDouble()) <= tolerance ||
                                           (std::isnan(a.ToDouble()) && std::isnan(b.ToDouble())))))
          continue;
        return absl::StrCat("element ", at / type.bytes(), " of argument ", p, " is ", a.ToString(),
                            ", not ", b.ToString());
      }
    }
    return std::nullopt;
  }

 private:
  struct Array {
    DataType type;
    std::vector<int64_t> shape;
    std::vector<char> bytes;
    DLTensor view{nullptr, {kDLCPU, 0}};
  };

  std::vector<Array> arrays_;
};

absl::Status CheckSignatures(const PrimFunc& description, const PrimFunc& implementation) {
  const auto is_small = [](const Buffer& buffer) {
    double elements = 1;
    for (const Expr& extent : buffer->shape) elements *= AsInt(extent).value_or(0);
    return elements >= 1 && elements <= kMaxElements;
  };
  const auto agree = [&](const Param& a, const Param& b) {
    return a.buffer && b.buffer && a.buffer->dtype == b.buffer->dtype &&
           StructurallyEqual(a.buffer->shape, b.buffer->shape) && is_small(a.buffer);
  };
  if (!absl::c_equal(description.params, implementation.params, agree))
    return ErrorAt(implementation.span,
                   absl::StrCat("an intrinsic's two functions must take the same buffers, each of "
                                "a constant shape with 1 to ",
                                kMaxElements, " elements"));
  const Effects described = EffectsOf(description.body);
  for (const Access& access : FindAccesses(implementation.body)) {
    const auto param = absl::c_find_if(
        implementation.params, [&](const Param& each) { return each.buffer == access.buffer; });
    if (param == implementation.params.end())
      return ErrorAt(
          access.span,
          "an intrinsic must use its arguments as buffers, and not through a view or a pointer");
    const Var& data = description.params[param - implementation.params.begin()].buffer->data;
    if (!(access.is_write ? described.writes : described.reads).contains(data))
      return ErrorAt(access.span,
                     absl::StrCat("the description does not ",
                                  access.is_write ? "write '" : "read '", param->name(), "'"));
  }
  return absl::OkStatus();
}

// The same function for compact arguments.
PrimFunc WithoutLayouts(PrimFunc func) {
  for (Param& param : func.params) {
    BufferNode node = *param.buffer;
    node.strides.clear();
    node.elem_offset = Expr();
    const Buffer compact(std::move(node));
    func.body = Substitute(func.body, {}, {{std::exchange(param.buffer, compact), compact}});
  }
  func.sizes.clear();
  return func;
}

}  // namespace

absl::Status CheckIntrinsic(const TensorIntrinsic& intrinsic, bool strict_fp) {
  TENON_TRY(CheckSignatures(intrinsic.description, intrinsic.implementation));
  const PrimFunc description = WithoutLayouts(intrinsic.description);
  const PrimFunc implementation = WithoutLayouts(intrinsic.implementation);
  const auto refuse = [&](std::string_view problem) {
    return ErrorAt(implementation.span,
                   absl::StrCat("the implementation '", implementation.name, "' ", problem));
  };
  for (const PrimFunc* func : {&description, &implementation}) {
    TENON_TRY(CheckWellFormed(*func));
    TENON_TRY(CheckHostSupport(*func));
    if (!CCallsOf(*func).empty())
      return refuse("or its description calls C, which nothing can check");
    if (Contains<While>(func->body) || EstimateWork(func->body) > kMaxWork ||
        ContainsKernel(func->body))
      return refuse("or its description runs too long, or has a while or threads");
  }
  if (!TENON_TRY(CheckBoundsOfBlocks(implementation)).in_place.empty())
    return refuse("is not proved to stay inside its buffers");
  for (int trial = 0; trial < kTrials; ++trial) {
    Operands expected(description, trial);
    Operands actual(description, trial);
    Tolerances tolerances;
    Tolerances unused;
    TENON_TRY(expected.Run(description, strict_fp, tolerances));
    TENON_TRY(actual.Run(implementation, strict_fp, unused));
    if (const auto difference = actual.FindDifference(expected, tolerances, strict_fp))
      return refuse(absl::StrCat("does not compute what '", description.name,
                                 "' describes: on random inputs, ", *difference));
  }
  return absl::OkStatus();
}

}  // namespace tenon
