#include "tenon/transforms/autoschedule/common/untangle.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

constexpr int kShortestVector = 8;

// Innermost first.
std::vector<Var> LoopsUnder(const Stmt& nest, bool only_imperfect) {
  std::vector<Var> loops;
  ForEach<For>(nest, [&](const For& loop) {
    if (!only_imperfect || loop.body.As<Sequence>()) loops.insert(loops.begin(), loop.var);
  });
  return loops;
}

Stmt LoopOver(const Schedule& schedule, const Var& loop) {
  return PathToLoop(schedule.func(), loop)->back();
}

void PrivatizeScratch(Schedule& schedule, const Var& nest) {
  for (const Var& loop : LoopsUnder(LoopOver(schedule, nest), /*only_imperfect=*/true)) {
    std::vector<Buffer> scratch;
    for (const Access& access : FindAccesses(LoopOver(schedule, loop).As<For>()->body)) {
      const bool is_scratch = access.is_write && access.buffer && !VariesWith(access, loop);
      if (is_scratch && !absl::c_linear_search(scratch, access.buffer))
        scratch.push_back(access.buffer);
    }
    for (const Buffer& buffer : scratch) schedule.Privatize(buffer, loop).IgnoreError();
  }
}

// A reduction that shares its loop with other work cannot be vectorized.
void SeparateReductions(Schedule& schedule, const Var& nest) {
  for (const Var& var : LoopsUnder(LoopOver(schedule, nest), /*only_imperfect=*/true)) {
    const Stmt loop = LoopOver(schedule, var);
    const Stmt& body = loop.As<For>()->body;
    const auto reduces = [&](const Stmt& part) {
      return ReducesToOneElement(Edit<For>(loop, [&](For& alone) { alone.body = part; }),
                                 schedule.strict_fp());
    };
    if (!Contains<For>(body) && GuessSize(loop.As<For>()->extent) >= kShortestVector &&
        absl::c_any_of(StatementsOf(body), reduces))
      schedule.Distribute(var).IgnoreError();
  }
}

// Whether a reduction reads neighbouring elements for neighbouring results.
bool GoesDownColumns(const Nest& nest) {
  return nest.block && absl::c_any_of(nest.IndependentLoops(), [&](const NestLoop& loop) {
           return loop.extent >= kShortestVector &&
                  absl::c_any_of(nest.accesses, [&](const Access& read) {
                    return nest.MovesWithReduction(read) &&
                           StrideOf(read, loop.var) == Stride::kUnit;
                  });
         });
}

// Scores the reductions that have their outer loops to themselves, a contraction highest.
int FreedomOf(const Schedule& schedule, const Stmt& stmt) {
  int count = 0;
  if (const auto* loop = stmt.As<For>()) {
    const absl::StatusOr<Nest> nest = Nest::At(schedule, loop->var);
    if (nest.ok() && IsContraction(*nest)) return 2;
    if (nest.ok() && GoesDownColumns(*nest)) return 1;
  }
  for (const Stmt& child : ChildrenOf(stmt)) count += FreedomOf(schedule, child);
  return count;
}

// Returns whether it has changed anything.
bool FreeReductions(Schedule& schedule, const Var& nest) {
  const Stmt before = LoopOver(schedule, nest);
  Schedule trial = schedule;
  std::vector<Var> outermost = {nest};
  for (const Var& loop : LoopsUnder(before, /*only_imperfect=*/false)) {
    if (!LoopOver(trial, loop).As<For>()->body.As<Sequence>()) continue;
    const absl::StatusOr<std::vector<Var>> parts = trial.Distribute(loop);
    if (parts.ok() && loop == nest) outermost = *parts;
  }
  int gained = -FreedomOf(schedule, before);
  for (const Var& loop : outermost) gained += FreedomOf(trial, LoopOver(trial, loop));
  if (gained > 0) schedule = std::move(trial);
  return gained > 0;
}

}  // namespace

void Untangle(Schedule& schedule, const std::vector<Var>& nests) {
  for (const Var& nest : nests) {
    if (LoopsUnder(LoopOver(schedule, nest), /*only_imperfect=*/true).empty()) continue;
    PrivatizeScratch(schedule, nest);
    if (!FreeReductions(schedule, nest)) SeparateReductions(schedule, nest);
  }
}

}  // namespace tenon::autoschedule
