#include "tenon/te/compute.h"

#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/operation.h"

namespace tenon::te {
namespace {

// `values` as expressions with the types of `sources`. Only a C++ number may be converted.
absl::StatusOr<std::vector<Expr>> Matching(const Values& values, const std::vector<Expr>& sources,
                                           std::string_view role) {
  TENON_TRY(StatusOf(values));
  if (values.size() != sources.size())
    return Refusal("its reduction has ", sources.size(), " source(s), but ", role, " has ",
                   values.size(), " value(s)");
  std::vector<Expr> exprs;
  for (const Value& value : values) {
    const DataType type = sources[exprs.size()].type();
    if (!value.is_literal() && value.dtype() != type)
      return Refusal("it reduces ", type.name(), ", but ", role, " is ", value.dtype().name());
    TENON_TRY(value.Fitted(type).status());
    exprs.push_back(value.As(type));
  }
  return exprs;
}

absl::StatusOr<ReduceClause> ClauseOf(const Reduction& reduction,
                                      const std::vector<Expr>& sources) {
  TENON_TRY(reduction.where.status());
  ReduceClause clause{.axes = reduction.axes, .where = reduction.where.expr()};
  Values so_far;
  Values next;
  for (const Expr& source : sources) {
    so_far.emplace_back(clause.so_far.emplace_back("so_far", source.type()));
    next.emplace_back(clause.next.emplace_back("next", source.type()));
  }
  const Reducer& reducer = reduction.reducer;
  clause.identity = TENON_TRY(Matching(reducer.identity(), sources, "its identity"));
  clause.combined =
      TENON_TRY(Matching(reducer.combine()(so_far, next), sources, "what it combines"));
  clause.init = reduction.init.empty()
                    ? clause.identity
                    : TENON_TRY(Matching(reduction.init, sources, "its initial value"));
  return clause;
}

absl::Status CheckReductionAxes(const ReduceClause& clause, std::string_view name) {
  std::vector<Var> pending = Map(clause.axes, &Axis::var);
  for (const Axis& axis : clause.axes) {
    TENON_TRY(axis.status());
    if (!axis.is_reduction()) return StageError(name, axis, "it is not a ReduceAxis");
    if (absl::c_count(pending, axis.var()) > 1)
      return StageError(name, axis, "it is reduced over twice");
    if (MentionsAny(axis.range().min + axis.range().extent, pending))
      return StageError(name, axis, "its bounds use an axis that comes after it");
    if (Mentions(clause.init, axis.var()) || Mentions(clause.identity, axis.var()))
      return StageError(name, axis, "the initial value uses it");
    pending.erase(pending.begin());
  }
  return absl::OkStatus();
}

absl::StatusOr<OperationRef> Define(const Shape& shape,
                                    absl::FunctionRef<internal::Result(const Indices&)> lambda,
                                    const std::string& name, size_t outputs) {
  const std::vector<Expr> extents = TENON_TRY(ExtentsOf(shape));
  Formula formula{AxesOver(extents)};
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
    formula.reduce = TENON_TRY(ClauseOf(*result.reduction, formula.values));
    TENON_TRY(CheckReductionAxes(*formula.reduce, name));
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
