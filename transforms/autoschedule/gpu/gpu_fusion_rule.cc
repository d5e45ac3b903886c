#include "tenon/transforms/autoschedule/gpu/gpu_fusion_rule.h"

#include <algorithm>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/stage_group.h"
#include "tenon/transforms/autoschedule/common/vector_plan.h"
#include "tenon/transforms/autoschedule/gpu/gpu_contraction_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"
#include "tenon/transforms/autoschedule/gpu/workgroup.h"

namespace tenon::autoschedule {
namespace {

// Left for the threads to combine their parts in.
constexpr int64_t kReservedBytes = 2048;
// With longer rows, a few workgroups would keep the device waiting.
constexpr int64_t kLongestRow = 1 << 16;
// Each workgroup reads a contraction's other operand whole, so that must be in the cache.
constexpr double kMaxOperandBytes = 1 << 20;
constexpr int64_t kRowsForContractions = 16;

absl::Status FuseInWorkgroups(Schedule& schedule, const StageGroup& group,
                              const GpuSetting& setting) {
  const std::vector<const Nest*> nests = group.Nests();
  absl::Status refusal = absl::InvalidArgumentError("it is no chain along rows");
  int64_t longest = 0;
  int contractions = 0;
  for (const Nest* nest : nests) {
    const std::vector<Roles> candidates = PossibleRoles(*nest);
    if (!candidates.empty()) {
      const ContractionShape& shape = candidates[0].shape;
      if (4.0 * shape.depth * std::min(shape.rows, shape.columns) > kMaxOperandBytes)
        return refusal;
      ++contractions;
    } else if (!nest->DependentLoops().empty()) {
      if (!ReducesAlongMemory(*nest) || !MayReorderReduction(*nest, schedule.strict_fp()))
        return refusal;
      longest = std::max(longest, Product(nest->DependentLoops()));
    }
  }
  // A lone contraction is better off with its own tiles.
  if (longest == 0 || longest > kLongestRow || contractions == 1) return refusal;
  Team team = TeamForRows(longest, setting);
  std::vector<int64_t> tile(group.loops().size(), 1);
  tile.back() = contractions > 0 ? kRowsForContractions : team.down;
  const auto fits = [&] {
    return group.TemporaryBytes(tile) <= setting.gpu.max_shared_bytes - kReservedBytes;
  };
  while (tile.back() > 1 && (!fits() || tile.back() > group.loops().back().extent))
    tile.back() /= 2;
  if (!fits() || (contractions > 0 && tile.back() < 2)) return refusal;
  team.down = std::min(team.down, tile.back());

  const Var workgroup =
      TENON_TRY(FuseAll(schedule, TENON_TRY(FuseGroup(schedule, group, tile, Tail::kGuard))));
  for (const Nest* producer : std::span(nests).subspan(1))
    TENON_TRY(MakeShared(schedule, producer->block->block().name));
  TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
  for (const Nest* member : nests) {
    const std::string& block = member->block->block().name;
    const std::vector<Var> loops = TENON_TRY(LoopsInside(schedule, block, workgroup));
    const auto as_contraction = [&](Schedule& trial) -> absl::Status {
      return ScheduleContractionInWorkgroup(trial, TENON_TRY(Nest::At(trial, loops[0])), team);
    };
    if (loops.empty() || !schedule.TryRule("contraction", {block}, as_contraction))
      TENON_TRY(ShareInWorkgroup(schedule, block, workgroup, team));
  }
  return absl::OkStatus();
}

}  // namespace

void FuseRows(Schedule& schedule, const std::vector<Var>& nests, const GpuSetting& setting) {
  if (!setting.UsesSharedMemory() || setting.tuning.fusion_percent == 0) return;
  OfferGroups(schedule, nests, [&](Schedule& trial, const StageGroup& group) {
    return FuseInWorkgroups(trial, group, setting);
  });
}

}  // namespace tenon::autoschedule
