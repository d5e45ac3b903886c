#include "tenon/te/compute.h"

#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/operation.h"

namespace tenon::te {
namespace {

// As the types of `sources`, which only a C++ number may take on.
absl::StatusOr<std::vector<Expr>> Matching(const Values& values, const std::vector<Expr>& sources,
                                           std::string_view role) {
  TENON_TRY(StatusOf(values));
  if (values.size() != sources.size())
    return absl::InvalidArgumentError(absl::StrCat("its reduction has ", sources.size(),
                                                   " source(s), but ", role, " has ", values.size(),
                                                   " value(s)"));
  std::vector<Expr> exprs;
  for (const Value& value : values) {
    const DataType type = sources[exprs.size()].type();
    if (!value.is_literal() && value.dtype() != type)
      return absl::InvalidArgumentError(
          absl::StrCat("it reduces ", type.name(), ", but ", role, " is ", value.dtype().name()));
    TENON_TRY(value.Fitted(type).status());
    exprs.push_back(value.As(type));
  }
  return exprs;
}

absl::StatusOr<Folding> Fold(const Reduction& reduction, const std::vector<Expr>& sources) {
  TENON_TRY(reduction.where.status());
  Folding folding{.axes = reduction.axes, .where = reduction.where.expr()};
  Values so_far;
  Values next;
  for (const Expr& source : sources) {
    so_far.emplace_back(folding.so_far.emplace_back("so_far", source.type()));
    next.emplace_back(folding.next.emplace_back("next", source.type()));
  }
  const Reducer& reducer = reduction.reducer;
  folding.identity = TENON_TRY(Matching(reducer.identity(), sources, "its identity"));
  folding.combined =
      TENON_TRY(Matching(reducer.combine()(so_far, next), sources, "what it combines"));
  folding.init = reduction.init.empty()
                     ? folding.identity
                     : TENON_TRY(Matching(reduction.init, sources, "its initial value"));
  return folding;
}

absl::Status CheckReductionAxes(const Folding& folding, std::string_view name) {
  std::vector<Var> pending;
  for (const Axis& axis : folding.axes) pending.push_back(axis.var());
  for (const Axis& axis : folding.axes) {
    TENON_TRY(axis.status());
    const auto mentions = [&](const Expr& expr) { return Mentions(expr, axis.var()); };
    if (!axis.is_reduction()) return StageError(name, axis, "it is not a ReduceAxis");
    if (absl::c_count(pending, axis.var()) > 1)
      return StageError(name, axis, "it is reduced over twice");
    if (MentionsAny(axis.range().min + axis.range().extent, pending))
      return StageError(name, axis, "its bounds use an axis that comes after it");
    if (absl::c_any_of(folding.init, mentions) || absl::c_any_of(folding.identity, mentions))
      return StageError(name, axis, "the initial value uses it");
    pending.erase(pending.begin());
  }
  return absl::OkStatus();
}

absl::StatusOr<OperationRef> Define(const Shape& shape,
                                    absl::FunctionRef<internal::Result(const Indices&)> lambda,
                                    const std::string& name, size_t outputs) {
  const std::vector<Expr> extents = TENON_TRY(ExtentsOf(shape));
  Formula formula;
  for (const Expr& extent : extents)
    formula.axes.emplace_back(absl::StrCat("i", formula.axes.size()), 0, Value(extent), false);
  const internal::Result result = lambda(Indices(formula.axes.begin(), formula.axes.end()));
  const Values& values = result.reduction ? result.reduction->sources : result.values;
  TENON_TRY(StatusOf(values));
  if (values.size() != outputs)
    return StageError(name, absl::StrCat("its formula gives ", values.size(),
                                         " value(s); use Compute<", values.size(), ">"));
  std::vector<ArrayType> types;
  for (const Value& value : values) {
    formula.values.push_back(value.expr());
    types.push_back({value.dtype(), extents});
  }
  if (result.reduction) {
    formula.folding = TENON_TRY(Fold(*result.reduction, formula.values));
    TENON_TRY(CheckReductionAxes(*formula.folding, name));
  }
  return Operation::Make(name, types, std::move(formula));
}

}  // namespace

std::vector<Tensor> internal::Compute(const Shape& shape,
                                      absl::FunctionRef<Result(const Indices&)> formula,
                                      const std::string& name, size_t outputs) {
  const absl::StatusOr<OperationRef> operation = Define(shape, formula, name, outputs);
  return operation.ok() ? OutputsOf(*operation)
                        : std::vector(outputs, MistakeIn(name, operation.status()));
}

}  // namespace tenon::te
