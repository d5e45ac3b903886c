#include "tenon/te/lower.h"

#include <optional>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/emit.h"
#include "tenon/te/graph.h"
#include "tenon/te/in_place.h"
#include "tenon/te/operation.h"
#include "tenon/te/plan.h"
#include "tenon/te/replay.h"
#include "tenon/te/state.h"
#include "tenon/te/tensor.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/normalize/script_complete.h"

namespace tenon::te {
namespace {

// A buffer among the arguments stands for the tensor that is bound to it.
std::vector<Arg> WithTensors(std::vector<Arg> args, const std::vector<Binding>& bindings) {
  for (Arg& arg : args) {
    for (const auto& [tensor, buffer] : bindings) {
      if (const auto* given = std::get_if<Buffer>(&arg); given != nullptr && *given == buffer)
        arg = tensor;
    }
  }
  return args;
}

absl::Status CheckAllAreNeeded(const Plan& plan, const std::vector<Node>& nodes) {
  if (nodes.empty())
    return ErrorAt({}, "none of the arguments is computed", "list the outputs among them");
  for (const StagePlan& stage : plan.stages()) {
    if (stage.is_scheduled &&
        absl::c_none_of(nodes, [&](const Node& node) { return node.stage == &stage; }))
      return StageError(stage.operation->name,
                        "it is scheduled, but is not an argument, and no argument needs it");
  }
  return absl::OkStatus();
}

// Catches a reduction axis that is not reduced over, another stage's index, and a Parameter that
// is no argument, while the stage is still known.
absl::Status CheckVariables(const std::vector<Node>& nodes, const PrimFunc& signature) {
  for (const Node& node : nodes) {
    const StagePlan& stage = *node.stage;
    if (!stage.formula) continue;
    absl::flat_hash_set<Var> known(signature.sizes.begin(), signature.sizes.end());
    for (const Param& param : signature.params) known.insert(param.var);
    for (const Axis& axis : stage.formula->AllAxes()) known.insert(axis.var());
    if (const std::optional<ReduceClause>& reduce = stage.formula->reduce) {
      known.insert(reduce->so_far.begin(), reduce->so_far.end());
      known.insert(reduce->next.begin(), reduce->next.end());
    }
    std::vector<Expr> exprs = stage.formula->Expressions();
    if (stage.store_predicate)
      exprs.push_back(Substitute(stage.store_predicate, stage.nest.LoopsFromRoots()));
    for (const Expr& expr : exprs) {
      ForEach<Let>(expr, [&](const Let& let) { known.insert(let.var); });
      for (const Var& var : VarsOf(expr)) {
        if (!known.contains(var))
          return StageError(
              stage.operation->name,
              absl::StrCat(
                  "it uses '", var.name(),
                  "', which is not one of its axes, an argument, or in an argument's shape"));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PrimFunc> Lower(const Schedule& schedule, const std::vector<Arg>& args,
                               const std::string& name, const std::vector<Binding>& bindings,
                               const std::vector<State>& states) {
  TENON_TRY(schedule.status());
  const std::vector<Arg> current_args = WithTensors(args, bindings);
  const PrimFunc signature = TENON_TRY(ToPrimFunc(current_args, Seq({}), name, bindings));
  std::vector<Tensor> tensors;
  for (const Arg& arg : current_args) {
    if (const auto* tensor = std::get_if<Tensor>(&arg)) tensors.push_back(*tensor);
  }
  // The states come last, so that as many readers of their old values as can come before them.
  TENON_TRY(CheckStates(states, current_args));
  for (const State& state : states) tensors.push_back(state.after);
  Plan plan = PlanOf(schedule);
  std::vector<Node> nodes = TENON_TRY(OrderStages(plan, tensors));
  TENON_TRY(CheckAllAreNeeded(plan, nodes));
  TENON_TRY(CheckVariables(nodes, signature));
  const auto [body, temporaries] = TENON_TRY(Emit(nodes, current_args, states));
  PrimFunc func = TENON_TRY(CompleteScript(
      LowerRealizes(TENON_TRY(ToPrimFunc(current_args, body, name, bindings, temporaries)))));
  SetStates(func, Map(states, [](const State& state) { return state.before.name(); }));
  if (absl::c_none_of(nodes, [](const Node& node) { return node.stage->is_scheduled; }))
    return func;
  func.directives.schedule = TENON_TRY(Replay(nodes, func));
  func.directives.reordered_reduction = plan.reassociated;
  return func;
}

absl::StatusOr<PrimFunc> Lower(const std::vector<Arg>& args, const std::string& name,
                               const std::vector<Binding>& bindings,
                               const std::vector<State>& states) {
  return Lower(Schedule(), args, name, bindings, states);
}

}  // namespace tenon::te
