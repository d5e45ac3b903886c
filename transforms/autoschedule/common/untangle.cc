#include "tenon/transforms/autoschedule/common/untangle.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/reshaping.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

// Distribution costs a second pass over the data, which a shorter loop's vectors do not repay.
constexpr int kShortestVector = 8;

// The loops that hold several statements. Inner ones come before the loops round them.
std::vector<Var> ImperfectLoopsUnder(const Stmt& nest) {
  std::vector<Var> loops;
  ForEach<For>(nest, [&](const For& loop) {
    if (loop.body.As<Sequence>()) loops.insert(loops.begin(), loop.var);
  });
  return loops;
}

Stmt LoopOver(const Schedule& schedule, const Var& loop) {
  return PathToLoop(schedule.func(), loop)->back();
}

void PrivatizeScratch(Schedule& schedule, const Var& nest) {
  for (const Var& loop : ImperfectLoopsUnder(LoopOver(schedule, nest))) {
    std::vector<Buffer> scratch;
    for (const Access& access : FindAccesses(LoopOver(schedule, loop).As<For>()->body)) {
      const bool is_scratch = access.is_write && access.buffer && !VariesWith(access, loop);
      if (is_scratch && !absl::c_linear_search(scratch, access.buffer))
        scratch.push_back(access.buffer);
    }
    for (const Buffer& buffer : scratch) schedule.Privatize(buffer, loop).IgnoreError();
  }
}

// Distributes each innermost loop in which a reduction stands beside other statements, since the
// reduction cannot be vectorized there.
void SeparateReductions(Schedule& schedule, const Var& nest) {
  for (const Var& var : ImperfectLoopsUnder(LoopOver(schedule, nest))) {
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

// Moves innermost the loop along which all that the innermost one strides through is contiguous.
void FollowMemoryOrder(Schedule& schedule, const Var& outermost) {
  if (!LoopOver(schedule, outermost).As<For>()->body.As<For>()) return;
  const Nest nest = *Nest::At(schedule, outermost);
  if (Contains<For>(nest.body) || IsContraction(nest)) return;
  const Var& last = nest.loops.back().var;
  for (const NestLoop& loop : nest.loops) {
    const std::vector<Access> strided = Without(nest.accesses, [&](const Access& access) {
      return !access.buffer || !VariesWith(access, last) || !VariesWith(access, loop.var);
    });
    if (loop.var == last || loop.extent < kShortestVector || strided.empty() ||
        !absl::c_all_of(
            strided,
            [&](const Access& access) {
              return StrideOf(access, loop.var) == Stride::kUnit && !IsDense(access, last);
            }))
      continue;
    std::vector<Var> order = VarsOfLoops(nest.loops);
    std::erase(order, loop.var);
    return schedule.Reorder(Concat({order, {loop.var}})).IgnoreError();
  }
}

// Whether a reduction reads neighbouring elements for neighbouring results.
bool ReducesDownColumns(const Nest& nest) {
  return nest.block && absl::c_any_of(nest.IndependentLoops(), [&](const NestLoop& loop) {
           return loop.extent >= kShortestVector &&
                  absl::c_any_of(nest.accesses, [&](const Access& read) {
                    return nest.MovesWithReduction(read) &&
                           StrideOf(read, loop.var) == Stride::kUnit;
                  });
         });
}

// Whether the nest is a long run of small contractions. Whether those repay a pass of their own is
// left to the cost model.
bool IsNarrow(const Nest& nest) {
  const std::vector<NestLoop> loops = nest.IndependentLoops();
  const int64_t longest = std::ranges::max(loops, {}, &NestLoop::extent).extent;
  return TripCount(loops) < longest * 2 * kShortestVector &&
         longest > TripCount(nest.DependentLoops());
}

// Scores the perfect nests in `stmt`: 2 for a contraction, and 1 for a reduction down columns.
int ScoreReductions(const Schedule& schedule, const Stmt& stmt, bool is_for_cpu) {
  if (const auto* loop = stmt.As<For>()) {
    const absl::StatusOr<Nest> nest = Nest::At(schedule, loop->var);
    if (nest.ok() && IsContraction(*nest) && !(is_for_cpu && IsNarrow(*nest))) return 2;
    if (nest.ok() && !is_for_cpu && ReducesDownColumns(*nest)) return 1;
  }
  int score = 0;
  for (const Stmt& child : ChildrenOf(stmt)) score += ScoreReductions(schedule, child, is_for_cpu);
  return score;
}

// Distributes every loop that allows it, and keeps the result if that raises the score. Returns
// whether it did.
bool IsolateReductions(Schedule& schedule, const Var& nest, bool is_for_cpu) {
  const Stmt before = LoopOver(schedule, nest);
  Schedule trial = schedule;
  const absl::StatusOr<std::vector<Var>> outermost = DistributeAll(trial, nest);
  if (!outermost.ok()) return false;
  int gained = -ScoreReductions(schedule, before, is_for_cpu);
  for (const Var& loop : *outermost)
    gained += ScoreReductions(trial, LoopOver(trial, loop), is_for_cpu);
  if (gained > 0) schedule = std::move(trial);
  return gained > 0;
}

}  // namespace

void Untangle(Schedule& schedule, const std::vector<Var>& nests, bool is_for_cpu) {
  for (const Var& nest : nests) {
    if (ImperfectLoopsUnder(LoopOver(schedule, nest)).empty()) continue;
    PrivatizeScratch(schedule, nest);
    if (!IsolateReductions(schedule, nest, is_for_cpu) && !is_for_cpu)
      SeparateReductions(schedule, nest);
  }
  if (!is_for_cpu) return;
  for (const Var& nest : NestsIn(schedule, Var())) FollowMemoryOrder(schedule, nest);
}

}  // namespace tenon::autoschedule
