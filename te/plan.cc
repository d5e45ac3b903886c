#include "tenon/te/plan.h"

#include <variant>

#include "tenon/support/lists.h"

namespace tenon::te {

std::vector<Tensor> StagePlan::Inputs() const {
  if (const auto* external = std::get_if<ExternBody>(&operation->kind)) return external->inputs;
  if (const auto* rows = std::get_if<Overwriting>(&operation->kind)) return rows->Inputs();
  if (const auto* scan = std::get_if<Recurrence>(&operation->kind))
    return Joined(scan->inits, scan->updates);
  std::vector<Expr> exprs = formula ? formula->Expressions() : std::vector<Expr>();
  if (store_predicate) exprs.push_back(store_predicate);
  return TensorsIn(exprs);
}

StagePlan& Plan::Of(const OperationRef& operation) {
  const auto [position, is_new] = positions_.try_emplace(operation.get(), stages_.size());
  if (!is_new) return stages_[position->second];
  StagePlan& stage = stages_.emplace_back();
  stage.operation = operation;
  if (const auto* formula = std::get_if<Formula>(&operation->kind)) {
    stage.formula = *formula;
    stage.nest = LoopNest(formula->AllAxes());
  } else if (const auto* scan = std::get_if<Recurrence>(&operation->kind)) {
    stage.nest = LoopNest(scan->time);
  }
  return stage;
}

}  // namespace tenon::te
