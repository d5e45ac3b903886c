#include "tenon/transforms/autoschedule/gpu/short_rows_rule.h"

#include <cstddef>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

bool ReducesShortRows(const Nest& nest) {
  const std::vector<NestLoop> steps = nest.DependentLoops();
  return nest.block && steps.size() == 1 && steps[0].is_constant &&
         steps[0].extent < kLongReduction && nest.loops.back().var == steps[0].var &&
         nest.loops.size() > 1 &&
         absl::c_all_of(nest.accesses,
                        [&](const Access& read) {
                          return !nest.MovesWithReduction(read) ||
                                 StrideOf(read, steps[0].var) == Stride::kUnit;
                        }) &&
         !IsContraction(nest);
}

absl::Status FuseReadersOfRow(Schedule& schedule, const Nest& nest) {
  const Var& row = nest.loops.end()[-2].var;
  const Var alone = TENON_TRY(schedule.AddUnitLoop(nest.loops.back().var));
  std::vector<std::string> fused = {nest.BlockName()};
  for (size_t n = 0; n < fused.size(); ++n) {
    for (const std::string& block : TENON_TRY(schedule.ConsumersOf(std::string(fused[n])))) {
      const absl::StatusOr<Nest> reader = Nest::Around(schedule, block);
      if (absl::c_linear_search(fused, block) || !reader.ok() ||
          reader->Iterations() > nest.Iterations() ||
          reader->Iterations() * kLongReduction <= nest.Iterations() ||
          !schedule.ReverseComputeAt(block, row, /*keeps_unit_loops=*/true).ok())
        continue;
      fused.push_back(block);
      if (const std::vector<Var> loops = TENON_TRY(LoopsInside(schedule, block, row));
          ReducesShortRows(*reader) && loops.size() == reader->loops.size())
        schedule.CacheWritePacked(block, loops.end()[-2], /*pad=*/false).IgnoreError();
    }
    if (n == 0 && fused.size() == 1) return Refusal("no later stage works along the same rows");
  }
  return schedule.CacheWritePacked(nest.BlockName(), alone, /*pad=*/false).status();
}

}  // namespace

void FuseShortRows(Schedule& schedule, const GpuConfig& config) {
  if (!config.UsesSharedMemory() || config.tuning.fusion_percent == 0) return;
  for (const Var& outermost : NestsIn(schedule, Var())) {
    if (!PathToLoop(schedule.func(), outermost).ok()) continue;
    const Nest nest = *Nest::At(schedule, outermost);
    if (ReducesShortRows(nest))
      schedule.TryRule("short rows", {nest.BlockName()},
                       [&](Schedule& trial) { return FuseReadersOfRow(trial, nest); });
  }
}

}  // namespace tenon::autoschedule
