#include "tenon/ir/semantics/entry_checks.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/semantics/assertion.h"
#include "tenon/ir/semantics/overlap_checks.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

// No allocation is larger, and products below it are exact in a double.
constexpr double kMaxBytes = 0x1p52;

Expr IsSet(const Expr& flag) { return Negated(Eq(flag, Index(0))); }

// One number of a tensor's layout, and what the function says it is.
struct Expectation {
  const Param* param;
  std::string what;
  Expr declared;
  Expr actual;
  Expr unless;  // When a mismatch is harmless, as for the stride of a dimension of 1.
};

class EntryBuilder {
 public:
  EntryBuilder(const PrimFunc& func, DLDeviceType device)
      : func_(func),
        device_(device),
        unbound_(func.sizes.begin(), func.sizes.end()),
        written_(EffectsOf(func.body).writes) {}

  absl::StatusOr<Stmt> Build() {
    const size_t checked = func_.params.size() - func_.directives.trusted_arguments;
    for (const Param& param : std::span(func_.params).first(checked)) {
      if (param.buffer) CheckHeader(param);
    }
    while (BindSizes(/*from_strides=*/false) || BindSizes(/*from_strides=*/true)) {
    }
    for (const Var& size : func_.sizes) {
      if (!unbound_.contains(size)) continue;
      return ErrorAt(size.span(),
                     absl::StrCat("no argument determines the size '", size.name(), "'"),
                     "use it as a dimension of an argument, or make it a parameter");
    }
    for (const Expectation& e : expectations_) {
      const Expr declared = CastTo(kInt64, e.declared);
      Require(*e.param, Or(e.unless, Eq(declared, e.actual)),
              absl::StrCat(e.what, " is {}, but must be {}"), {e.actual, declared});
    }
    stmts_.push_back(OverlapChecks(footprints_));
    for (const Param& param : func_.params) {
      if (param.buffer) DefineData(param);
    }
    return Seq(stmts_);
  }

 private:
  void Require(const Param& param, const Expr& condition, std::string_view problem,
               std::vector<Expr> values = {}) {
    stmts_.emplace_back(Assert{condition, absl::StrCat("argument '", param.name(), "': ", problem),
                               std::move(values)},
                        param.buffer->span);
  }

  Var Named(const Param& param, std::string_view what, const Expr& value) {
    Var var(absl::StrCat(param.name(), "_", what), value.type());
    stmts_.emplace_back(LetStmt{var, value});
    return var;
  }

  void CheckHeader(const Param& param) {
    const Buffer& buffer = param.buffer;
    Require(param, Eq(FieldOf(param, TensorField::kIsNull), Index(0)), "the tensor is null");
    const Expr device = FieldOf(param, TensorField::kDeviceType);
    Require(param, Eq(device, Index(device_)),
            absl::StrCat("must be on ", on_cpu() ? "the CPU" : "a Vulkan device",
                         ", but its device type is {}"),
            {device});
    const DLDataType type = buffer->dtype.ToDLPack();
    const Expr code = FieldOf(param, TensorField::kTypeCode);
    const Expr bits = FieldOf(param, TensorField::kTypeBits);
    const Expr lanes = FieldOf(param, TensorField::kTypeLanes);
    Require(
        param,
        And(And(Eq(code, Index(type.code)), Eq(bits, Index(type.bits))),
            Eq(lanes, Index(type.lanes))),
        absl::StrCat("must be ", buffer->dtype.name(), ", but is {}", kHintMarker, "convert it to ",
                     buffer->dtype.name(), ", or change its type in the kernel"),
        {FieldOf(param, TensorField::kTypeName)});
    const Expr rank = FieldOf(param, TensorField::kRank);
    Require(param, Eq(rank, Index(buffer->shape.size())),
            absl::StrCat("has {} dimension(s), but must have ", buffer->shape.size()), {rank});
    if (!buffer->shape.empty())
      Require(param, IsSet(FieldOf(param, TensorField::kHasShape)), "its shape is null");
    CheckLayout(param);
  }

  void CheckLayout(const Param& param) {
    const Buffer& buffer = param.buffer;
    const int rank = buffer->shape.size();
    std::vector<Expr> extents;
    Expr empty = BoolConstant(false);
    Expr bytes = FloatConstant(kFloat64, buffer->dtype.bytes());
    for (int d = 0; d < rank; ++d) {
      const Expr extent = Named(param, "extent", FieldOf(param, TensorField::kExtent, Index(d)));
      const std::string what = absl::StrCat("dimension ", d);
      if (!AsInt(buffer->shape[d])) RequireInRange(param, what, extent, kMaxSize);
      expectations_.push_back({&param, what, buffer->shape[d], extent, BoolConstant(false)});
      // The declared constant folds the checks below. A tensor that differs is refused anyway.
      extents.push_back(AsInt(buffer->shape[d]) ? CastTo(kInt64, buffer->shape[d]) : extent);
      empty = Or(empty, Eq(extents[d], Index(0)));
      bytes = bytes * CastTo(kFloat64, extents[d]);
    }
    const Expr fits = Le(bytes, FloatConstant(kFloat64, kMaxBytes));
    if (!IsTrue(fits)) Require(param, fits, "its shape is too large to be in memory");

    Expr compact = Index(1);
    Expr last = Index(0);
    for (int d = rank - 1; d >= 0; --d) {
      const Expr stride =
          Named(param, "stride",
                IfThenElse(IsSet(FieldOf(param, TensorField::kHasStrides)),
                           FieldOf(param, TensorField::kStride, Index(d)), compact));
      const Expr declared = buffer->strides.empty() ? compact : buffer->strides[d];
      expectations_.push_back({&param, absl::StrCat("the stride of dimension ", d), declared,
                               stride, Or(empty, Eq(extents[d], Index(1)))});
      last = last + (extents[d] - 1) * (buffer->strides.empty() ? compact : stride);
      compact = compact * extents[d];
    }
    if (const Var offset = Var::From(buffer->elem_offset); offset && unbound_.erase(offset) > 0) {
      stmts_.emplace_back(LetStmt{offset, IntConstant(offset.type(), 0)});
    }
    const Expr begin =
        Named(param, "begin",
              FieldOf(param, on_cpu() ? TensorField::kAddress : TensorField::kByteOffset));
    const Expr size = IfThenElse(empty, Index(0), (last + 1) * buffer->dtype.bytes());
    const Expr memory = on_cpu() ? Expr() : FieldOf(param, TensorField::kAddress) - begin;
    footprints_.push_back({buffer, written_.contains(buffer->data), memory, begin,
                           Named(param, "end", begin + size)});
    Require(param, Or(empty, IsSet(FieldOf(param, TensorField::kHasData))),
            "its data pointer is null");
    const int alignment = buffer->dtype.element().bytes();
    Require(param, Or(empty, Eq(FloorMod(begin, Index(alignment)), Index(0))),
            absl::StrCat("its data is not aligned to ", alignment, " bytes"));
  }

  void RequireInRange(const Param& param, std::string_view what, const Expr& value, int64_t most) {
    Require(param, And(Le(Index(0), value), Le(value, Index(most))),
            absl::StrCat(what, " is {}, but must be from 0 to ", most), {value});
  }

  // Returns whether it has bound a size. Dimensions are preferred, since a stride may be arbitrary
  // where it does not matter. So the strides bind just one size before the dimensions are retried.
  bool BindSizes(bool from_strides) {
    bool has_bound = false;
    for (const Expectation& e : expectations_) {
      if (IsFalse(e.unless) == from_strides || !Bind(e)) continue;
      if (from_strides) return true;
      has_bound = true;
    }
    return has_bound;
  }

  // The value of `size` from the first expectation that determines it and matters, or else 0.
  Expr WhereItMatters(const Var& size) const {
    Expr value = Index(0);
    for (const Expectation& e : std::views::reverse(expectations_)) {
      const Expr solved =
          Unknowns(e) == std::vector{size} ? SolveFor(size, e.declared, e.actual) : Expr();
      if (solved) value = IfThenElse(e.unless, value, solved);
    }
    return value;
  }

  std::vector<Var> Unknowns(const Expectation& e) const {
    return Without(VarsOf(e.declared), [&](const Var& var) { return !unbound_.contains(var); });
  }

  bool Bind(const Expectation& e) {
    const std::vector<Var> unknowns = Unknowns(e);
    if (unknowns.size() != 1) return false;
    const Var& size = unknowns.front();
    Expr value = SolveFor(size, e.declared, e.actual);
    if (!value) return false;
    if (!IsFalse(e.unless)) value = Named(*e.param, size.name(), WhereItMatters(size));
    const uint64_t most = std::min<uint64_t>(Scalar::Highest(size.type()).bits(), kMaxSize);
    RequireInRange(*e.param, absl::StrCat("the size '", size.name(), "'"), value, most);
    stmts_.emplace_back(LetStmt{size, CastTo(size.type(), value)});
    unbound_.erase(size);
    return true;
  }

  void DefineData(const Param& param) {
    const Expr before = OffsetOf(param.buffer, {}) * param.buffer->dtype.bytes();
    stmts_.emplace_back(
        LetStmt{param.buffer->data,
                FieldOf(param, on_cpu() ? TensorField::kData : TensorField::kBuffer, before)});
  }

  bool on_cpu() const { return device_ == kDLCPU; }

  const PrimFunc& func_;
  DLDeviceType device_;
  absl::flat_hash_set<Var> unbound_;
  absl::flat_hash_set<Var> written_;
  std::vector<Expectation> expectations_;
  std::vector<Footprint> footprints_;
  std::vector<Stmt> stmts_;
};

}  // namespace

Expr FieldOf(const Param& param, TensorField field, const Expr& argument) {
  const bool is_pointer = field == TensorField::kTypeName || field == TensorField::kData ||
                          field == TensorField::kBuffer;
  return Expr(Call{is_pointer ? kHandle : kInt64,
                   Intrinsic::kTensorField,
                   {param.var, IntConstant(kInt32, static_cast<int>(field)), argument}});
}

std::string NameOfType(DLDataType type) {
  std::string name(kTypeKindNames[std::min<size_t>(type.code, std::size(kTypeKindNames) - 1)]);
  if (type.code != kDLBool) absl::StrAppend(&name, int{type.bits});
  if (type.lanes != 1) absl::StrAppend(&name, "x", type.lanes);
  return name;
}

absl::StatusOr<Stmt> EntryChecks(const PrimFunc& func, DLDeviceType device) {
  return EntryBuilder(func, device).Build();
}

Expr SolveFor(const Var& unknown, const Expr& expr, const Expr& value) {
  if (expr == unknown) return value;
  if (const auto* cast = expr.As<Cast>()) return SolveFor(unknown, cast->value, value);
  const auto* binary = expr.As<Binary>();
  if (binary == nullptr) return Expr();
  const bool on_left = Mentions(binary->a, unknown);
  if (on_left == Mentions(binary->b, unknown)) return Expr();
  const Expr& side = on_left ? binary->a : binary->b;
  const Expr known = CastTo(kInt64, on_left ? binary->b : binary->a);
  switch (binary->op) {
    case BinaryOp::kAdd:
      return SolveFor(unknown, side, value - known);
    case BinaryOp::kSub:
      return SolveFor(unknown, side, on_left ? value + known : known - value);
    case BinaryOp::kMul:
      return SolveFor(unknown, side, FloorDiv(value, known));
    default:
      return Expr();
  }
}

}  // namespace tenon
