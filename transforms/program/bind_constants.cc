#include "tenon/transforms/program/bind_constants.h"

#include <cstddef>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

class Binder {
 public:
  explicit Binder(const PrimFunc& func)
      : func_(WidenIndexArithmetic(func)), written_(EffectsOf(func_.body).writes) {
    for (const Param& param : func_.params) {
      if (param.buffer) by_name_[param.name()].push_back(param.buffer);
    }
  }

  absl::Status Add(const ConstantArgument& constant) {
    const std::vector<Buffer>& named = by_name_[constant.name];
    if (named.size() != 1)
      return ErrorAt(func_.span, absl::StrCat("the constant '", constant.name,
                                              "' must name just one of the function's tensors"));
    const Buffer& buffer = named[0];
    if (written_.contains(buffer->data))
      return ErrorAt(buffer->span,
                     absl::StrCat("'", constant.name, "' is written, so it cannot be a constant"));
    if (NameOfType(constant.dtype) != NameOfType(buffer->dtype.ToDLPack()) ||
        constant.shape.size() != buffer->shape.size())
      return ErrorAt(buffer->span,
                     absl::StrCat("argument '", constant.name, "': must be ", buffer->dtype.name(),
                                  " with ", buffer->shape.size(), " dimension(s), but is ",
                                  NameOfType(constant.dtype), " with ", constant.shape.size()));
    const std::vector<Expr> strides = StridesOf(buffer);
    const bool is_empty = absl::c_linear_search(constant.shape, 0);
    uint64_t compact = 1;
    for (size_t d = 0; d < strides.size(); ++d)
      layout_.push_back(
          {buffer, absl::StrCat("dimension ", d), buffer->shape[d], constant.shape[d]});
    for (size_t d = strides.size(); d-- > 0; compact *= constant.shape[d]) {
      const int64_t actual = constant.strides.empty() ? compact : constant.strides[d];
      layout_.push_back({buffer, absl::StrCat("the stride of dimension ", d), strides[d], actual,
                         !is_empty && constant.shape[d] > 1});
    }
    if (const Var offset = Var::From(buffer->elem_offset);
        absl::c_linear_search(func_.sizes, offset))
      values_[offset] = IntConstant(offset.type(), 0);
    tables_[buffer] = constant.bytes;
    return absl::OkStatus();
  }

  absl::StatusOr<PrimFunc> Finish() {
    while (SolveSizes(/*that_matter=*/true) || SolveSizes(/*that_matter=*/false)) {
    }
    // A scalar argument in a constant's layout stays an argument, and each call checks it.
    std::vector<Stmt> first;
    for (const auto& [buffer, what, declared, actual, matters] : layout_) {
      const Expr wanted = Known(declared);
      if (!matters || IsInt(wanted, actual)) continue;
      const std::string problem =
          absl::StrCat("argument '", buffer->name, "': ", what, " is ", actual, ", but must be ");
      if (AsInt(wanted)) return ErrorAt(buffer->span, absl::StrCat(problem, *AsInt(wanted)));
      first.emplace_back(Assert{Eq(wanted, Index(actual)), problem + "{}", {wanted}}, buffer->span);
    }

    PrimFunc bound = func_;
    BufferMap replaced;
    for (const Param& param : func_.params) {
      if (!tables_.contains(param.buffer)) continue;
      const Buffer& table = replaced[param.buffer] = TENON_TRY(TableFor(param.buffer));
      first.emplace_back(Allocate{table}, table->span);
      bound.directives.constants.push_back(table->data);
    }
    std::erase_if(bound.params,
                  [&](const Param& param) { return replaced.contains(param.buffer); });
    std::erase_if(bound.sizes, [&](const Var& size) { return values_.contains(size); });
    bound = Rewriter(values_, replaced).RewriteFunction(bound);
    return bound.WithBody(Seq({Seq(first), bound.body}));
  }

 private:
  // One number of a constant's layout, and what the function says it is.
  struct Expectation {
    Buffer buffer;
    std::string what;
    Expr declared;
    int64_t actual;
    bool matters = true;  // A stride does not where there is no step to take.
  };

  Expr Known(const Expr& expr) {
    return Simplify(CastTo(kInt64, Substitute(expr, values_)), analyzer_);
  }

  // Returns whether it has found one.
  bool SolveSizes(bool that_matter) {
    const size_t before = values_.size();
    for (const Expectation& each : layout_) {
      if (each.matters != that_matter) continue;
      const Expr declared = Substitute(each.declared, values_);
      const std::vector<Var> unknowns = VarsOf(declared);
      if (unknowns.size() != 1 || !absl::c_linear_search(func_.sizes, unknowns[0])) continue;
      const Expr solved = SolveFor(unknowns[0], declared, Index(each.actual));
      if (solved && AsInt(Known(solved)) >= 0)
        values_[unknowns[0]] = CastTo(unknowns[0].type(), Known(solved));
    }
    return values_.size() > before;
  }

  absl::StatusOr<Buffer> TableFor(const Buffer& buffer) {
    const std::optional<int64_t> skipped = AsInt(Known(OffsetOf(buffer, {})));
    if (!skipped || *skipped < 0)
      return ErrorAt(buffer->span,
                     absl::StrCat("'", buffer->name,
                                  "' has an offset that varies, so it cannot be a constant"));
    const Table& given = tables_.at(buffer);
    return Edit(buffer, [&](BufferNode& copy) {
      for (Expr& extent : copy.shape) extent = Known(extent);
      for (Expr& stride : copy.strides) stride = Known(stride);
      copy.elem_offset = *skipped == 0 ? Expr() : Index(*skipped);
      copy.table = *skipped == 0
                       ? given
                       : Table(absl::StrCat(std::string(*skipped * copy.dtype.bytes(), '\0'),
                                            given.bytes()));
    });
  }

  PrimFunc func_;
  absl::flat_hash_set<Var> written_;
  absl::flat_hash_map<std::string, std::vector<Buffer>> by_name_;
  absl::flat_hash_map<Buffer, Table> tables_;
  std::vector<Expectation> layout_;
  VarMap values_;
  Analyzer analyzer_;
};

}  // namespace

absl::StatusOr<PrimFunc> BindConstants(const PrimFunc& func,
                                       const std::vector<ConstantArgument>& constants) {
  if (constants.empty()) return func;
  Binder binder(func);
  for (const ConstantArgument& constant : constants) TENON_TRY(binder.Add(constant));
  return binder.Finish();
}

}  // namespace tenon
