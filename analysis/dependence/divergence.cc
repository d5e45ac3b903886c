#include "tenon/analysis/dependence/divergence.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {

Divergence::Divergence(const Stmt& kernel) {
  ForEach<For>(kernel, [&](const For& loop) {
    if (!AxisOf(loop)) return;
    // Loops past the last bit share it, which errs on the safe side.
    const Axes axis = Axes{1} << std::min<size_t>(axes_.size(), 63);
    axes_[loop.var] = axis;
    if (IsBoundTo(ThreadLevel::kWorkgroup, loop)) workgroups_ |= axis;
  });
  while (std::exchange(changed_, false)) Visit(kernel, 0, 0);
}

Axes Divergence::Find(const Table& table, const Var& var) {
  const auto found = table.find(var);
  return found == table.end() ? 0 : found->second;
}

Axes Divergence::AxesOfLoops(const std::vector<Var>& loops) const {
  Axes axes = 0;
  for (const Var& loop : loops) axes |= AxisOfLoop(loop);
  return axes;
}

Axes Divergence::Of(const Expr& expr) const { return expr ? OfAll(Stmt(Evaluate{expr})) : 0; }

Axes Divergence::OfAll(const Stmt& simple) const {
  Axes axes = 0;
  for (const Var& var : VarsUsedBy(simple)) axes |= Find(varies_, var);
  return axes;
}

void Divergence::Spread(const Var& var, Axes axes) {
  Axes& known = varies_[var];
  changed_ |= (axes & ~known) != 0;
  known |= axes;
}

void Divergence::Visit(const Stmt& stmt, Axes control, Axes around) {
  // A thread that skips a load has no value for it.
  const auto of_value = [&](const Expr& value) {
    return Of(value) | (IsPure(value) ? 0 : control);
  };
  if (const auto* loop = stmt.As<For>()) {
    Spread(loop->var, AxisOfLoop(loop->var) | of_value(loop->min));
    control |= Of(loop->min) | Of(loop->extent);
    around |= AxisOfLoop(loop->var);
  } else if (const auto* branch = stmt.As<If>()) {
    control |= Of(branch->condition);
  } else if (const auto* repeat = stmt.As<While>()) {
    control |= Of(repeat->condition);
  } else if (const auto* allocate = stmt.As<Allocate>()) {
    owners_[allocate->buffer->data] = IsShared(allocate->buffer) ? around & workgroups_ : around;
  } else if (stmt.As<BufferStore>() || stmt.As<FlatStore>() || stmt.As<LetStmt>() ||
             stmt.As<Evaluate>()) {
    if (const auto* let = stmt.As<LetStmt>())
      Spread(let->var, MatchAtomic(let->value) ? around : of_value(let->value));
    for (const Var& data : EffectsOf(stmt).writes)
      Spread(data, (OfAll(stmt) | control) & OwnersOf(data));
  }
  for (const Stmt& child : ChildrenOf(stmt)) Visit(child, control, around);
}

}  // namespace tenon
