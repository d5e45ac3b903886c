#include "tenon/transforms/autoschedule/common/reshaping.h"

#include <cstdint>
#include <ranges>

#include "absl/algorithm/container.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/shifts.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon::autoschedule {
namespace {

// Each iteration gets a copy of the code, and 2^24 elements is as long as such transforms get.
constexpr int64_t kMaxShifts = 24;

}  // namespace

absl::StatusOr<std::vector<Var>> DistributeAll(Schedule& schedule, const Var& outermost) {
  std::vector<Var> loops;
  ForEach<For>(TENON_TRY(PathToLoop(schedule.func(), outermost)).back(),
               [&](const For& loop) { loops.push_back(loop.var); });
  std::vector<Var> nests = {outermost};
  absl::Status status = Refusal("none of its loops holds several statements");
  for (const Var& loop : std::views::reverse(loops)) {
    if (!TENON_TRY(PathToLoop(schedule.func(), loop)).back().As<For>()->body.As<Sequence>())
      continue;
    const absl::StatusOr<std::vector<Var>> parts = schedule.Distribute(loop);
    if (!status.ok()) status = parts.status();
    if (parts.ok() && loop == outermost) nests = *parts;
  }
  TENON_TRY(status);
  return nests;
}

absl::Status MakeRectangular(Schedule& schedule, const Nest& nest) {
  for (const Var& loop : nest.SlantedLoops()) TENON_TRY(schedule.Extend(loop));
  return absl::OkStatus();
}

absl::StatusOr<Var> MoveOverlapsOut(Schedule& schedule, const Nest& nest) {
  std::vector<Var> moved;
  for (const Expr& index : nest.Write().indices) {
    std::vector<NestLoop> loops = Without(
        nest.DependentLoops(), [&](const NestLoop& loop) { return !Mentions(index, loop.var); });
    absl::c_stable_sort(loops,
                        [](const NestLoop& a, const NestLoop& b) { return a.extent < b.extent; });
    for (size_t n = 0; n + 1 < loops.size(); ++n) {
      if (!absl::c_linear_search(moved, loops[n].var)) moved.push_back(loops[n].var);
    }
  }
  const std::vector<Var> others = Without(
      VarsOfLoops(nest.loops), [&](const Var& loop) { return absl::c_linear_search(moved, loop); });
  if (moved.empty() || others.empty()) return Refusal("no index of its store has several loops");
  TENON_TRY(schedule.Reorder(Concat({moved, others})));
  return others.front();
}

absl::StatusOr<std::vector<Var>> SpellOutShifts(Schedule& schedule, const Nest& nest) {
  for (const NestLoop& loop : nest.loops) {
    if (!loop.is_constant || loop.extent < 2 || loop.extent > kMaxShifts ||
        !ShiftsBy(nest.body, loop.var))
      continue;
    std::vector<Var> pieces = TENON_TRY(schedule.Partition(loop.var, Factors(loop.extent, 1)));
    return loop.var == nest.loops[0].var ? pieces : std::vector{nest.loops[0].var};
  }
  return Refusal("no short loop's variable shifts an index");
}

}  // namespace tenon::autoschedule
