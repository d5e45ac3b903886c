#include "tenon/te/graph_steps.h"

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/loop_nest.h"
#include "tenon/te/reducer_laws.h"
#include "tenon/te/value.h"

namespace tenon::te {
namespace {

std::vector<Expr> ValuesOf(const Axes& axes) { return Map<Expr>(axes, &Axis::var); }

OperationRef NewOperation(std::string name, Formula formula) {
  std::vector<Expr> shape;
  for (const Axis& axis : formula.axes) shape.push_back(axis.range().extent);
  const std::vector<ArrayType> types =
      Map(formula.values, [&](const Expr& value) { return ArrayType{value.type(), shape}; });
  return Operation::Make(std::move(name), types, std::move(formula));
}

std::vector<Expr> ElementsOf(const OperationRef& operation, const std::vector<Expr>& indices) {
  return Map(OutputsOf(operation),
             [&](const Tensor& output) { return Expr(ProducerLoad{output.producer(), indices}); });
}

// `formula` with `values` for its variables, reducing over `axes`. An axis whose bounds change is
// made anew.
Formula Rebound(const Formula& formula, const VarMap& values, const Axes& axes) {
  VarMap renewed;
  Axes reducing;
  const auto change = [&](const Expr& expr) {
    return Substitute(Substitute(expr, values), renewed);
  };
  for (const Axis& axis : axes) {
    const Range range = {change(axis.range().min), change(axis.range().extent)};
    reducing.push_back(axis);
    if (range.min == axis.range().min && range.extent == axis.range().extent) continue;
    reducing.back() = Axis(axis.name(), Value(range.min), Value(range.extent), true);
    renewed[axis.var()] = reducing.back().var();
  }
  Formula rebound = formula.Mapped(change);
  if (rebound.reduce) rebound.reduce->axes = reducing;
  return rebound;
}

absl::Status CheckReductionIsUnmarked(const StagePlan& stage, std::string_view step) {
  for (const LoopPlan& loop : stage.loops) {
    if (loop.axis.is_reduction())
      return AxisError(loop.axis, absl::StrCat("it is scheduled already; do the ", step, " first"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<OperationRef> AddCacheRead(Plan& plan, const Tensor& tensor,
                                          const std::string& scope, const Tensors& readers) {
  if (readers.empty()) return Refusal("a cache needs a reader");
  const Axes axes = AxesOver(tensor.producer()->shape());
  OperationRef cache =
      NewOperation(absl::StrCat(tensor.name(), "_", scope),
                   {axes, {Expr(ProducerLoad{tensor.producer(), ValuesOf(axes)})}});
  for (const Tensor& reader : readers) {
    TENON_TRY(reader.status());
    std::optional<Formula>& formula = plan.Of(reader.operation()).formula;
    const auto is_cached = [&](const Tensor& input) {
      return input.Is(tensor) || input.operation() == cache;
    };
    if (!formula || absl::c_none_of(TensorsIn(formula->Expressions()), is_cached))
      return StageError(reader.operation()->name,
                        absl::StrCat("it has no formula that reads '", tensor.name(), "'"));
    formula = formula->Mapped([&](const Expr& expr) {
      return RewriteEach<ProducerLoad>(expr, [&](const ProducerLoad& load, const Expr& same) {
        return load.producer == tensor.producer() ? ElementsOf(cache, load.indices)[0] : same;
      });
    });
  }
  plan.Of(cache).scope = scope;
  plan.Of(cache).is_read_cache = true;
  return cache;
}

absl::StatusOr<OperationRef> AddCacheWrite(Plan& plan, StagePlan& stage, const std::string& scope) {
  if (!stage.formula) return Refusal("only a stage from Compute can have its writes cached");
  TENON_TRY(CheckReductionIsUnmarked(stage, "cache_write"));
  for (const Axis& root : stage.nest.roots()) {
    if (root.is_reduction() && !stage.nest.Find(root).ok())
      return AxisError(root, "it is scheduled already; do the cache_write first");
  }
  Formula& old = *stage.formula;
  const Axes axes = AxesOver(stage.operation->outputs[0].shape());
  VarMap values;
  for (size_t d = 0; d < axes.size(); ++d) values[old.axes[d].var()] = axes[d].var();
  Formula moved = Rebound(old, values, old.reduce ? old.reduce->axes : Axes());
  moved.axes = axes;
  OperationRef cache =
      NewOperation(absl::StrCat(stage.operation->name, "_", scope), std::move(moved));
  old = {old.axes, ElementsOf(cache, ValuesOf(old.axes))};
  stage.nest.ReplaceReduction({});
  plan.Of(cache).scope = scope;
  return cache;
}

absl::StatusOr<OperationRef> AddRFactor(Plan& plan, StagePlan& stage, const Axis& axis,
                                        int dimension) {
  TENON_TRY(stage.nest.Find(axis));
  if (!axis.is_reduction()) return AxisError(axis, "cannot rfactor it: it is not a reduction axis");
  TENON_TRY(CheckReductionIsUnmarked(stage, "rfactor"));
  Formula& old = *stage.formula;
  const int rank = old.axes.size();
  if (dimension < -rank - 1 || dimension > rank)
    return AxisError(axis, absl::StrCat("cannot make it dimension ", dimension, " of ", rank + 1));
  if (dimension < 0) dimension += rank + 1;
  const Expr bounds = axis.range().min + axis.range().extent;
  if (!IsPure(bounds) || absl::c_any_of(old.AllAxes(), [&](const Axis& other) {
        return Mentions(bounds, other.var());
      }))
    return AxisError(
        axis, "cannot rfactor it: its bounds vary; split it, and take the part that is fixed");
  if (const absl::Status laws = CheckReducerLaws(*old.reduce, old.values); !laws.ok())
    return AxisError(axis, absl::StrCat("cannot rfactor it: ", ReasonOf(laws)));

  std::vector<Expr> shape = stage.operation->outputs[0].shape();
  shape.insert(shape.begin() + dimension, tenon::Max(axis.range().extent, Index(0)));
  const Axes axes = AxesOver(shape);
  VarMap spatial = {{axis.var(), axis.range().min + axes[dimension].var()}};
  for (int d = 0; d < rank; ++d) spatial[old.axes[d].var()] = axes[d < dimension ? d : d + 1].var();
  LoopNest::Point point = stage.nest.ReductionFromLoops();
  VarMap values = spatial;
  for (const auto& [root, value] : point.values) values[root] = Substitute(value, spatial);
  Axes others = stage.nest.loops();
  std::erase_if(others,
                [&](const Axis& loop) { return !loop.is_reduction() || loop.var() == axis.var(); });

  Formula partial = old;
  partial.reduce->where = And(point.guard, old.reduce->where);
  partial.reduce->init = old.reduce->identity;
  partial = Rebound(partial, values, others);
  partial.axes = axes;
  OperationRef factored = NewOperation(stage.operation->name + "_rf", std::move(partial));

  std::vector<Expr> indices = ValuesOf(old.axes);
  indices.insert(indices.begin() + dimension, axis.var() - axis.range().min);
  old.values = ElementsOf(factored, indices);
  old.reduce->axes = axis;
  old.reduce->where = BoolConstant(true);
  stage.nest.ReplaceReduction(axis);
  if (absl::c_any_of(old.values, [](const Expr& value) { return value.type().is_float(); }))
    plan.reassociated = stage.operation->name;
  return factored;
}

}  // namespace tenon::te
