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

// The shared memory that is left for threads to combine their partial results in.
constexpr int64_t kReservedBytes = 2048;
// One workgroup reduces a whole row. A longer row is better split among several.
constexpr int64_t kLongestRow = 1 << 16;
// Each workgroup reads a contraction's other operand whole, so that must be in the cache.
constexpr double kMaxOperandBytes = 1 << 20;
// More rows in a workgroup reuse that operand more often, but take more shared memory.
constexpr int64_t kRowsForContractions = 16;

absl::Status FuseInWorkgroups(Schedule& schedule, const StageGroup& group,
                              const GpuConfig& config) {
  const std::vector<const Nest*> nests = group.Nests();
  int64_t longest = 0;
  int contractions = 0;
  for (const Nest* nest : nests) {
    const std::string& block = nest->BlockName();
    if (const absl::StatusOr<std::vector<Roles>> roles = PossibleRoles(*nest); roles.ok()) {
      const ContractionShape& shape = roles->front().shape;
      if (4.0 * shape.depth * std::min(shape.rows, shape.columns) > kMaxOperandBytes)
        return Refusal("the operands of '", block, "' are too large for each workgroup to read");
      ++contractions;
    } else if (!nest->DependentLoops().empty()) {
      if (!ReducesAlongMemory(*nest))
        return Refusal("'", block, "' is not a long reduction along contiguous memory");
      if (!MayReorderReduction(*nest, schedule.strict_fp()))
        return Refusal("the steps of '", block, "' must run in order");
      longest = std::max(longest, TripCount(nest->DependentLoops()));
    }
  }
  if (longest == 0) return Refusal("no stage of the chain is a reduction along rows");
  if (longest > kLongestRow) return Refusal("a row is too long for one workgroup");
  if (contractions == 1) return Refusal("its one contraction is faster in tiles of its own");
  WorkgroupSize threads = ThreadsForReduction(longest, config);
  std::vector<int64_t> tile(group.loops().size(), 1);
  tile.back() = contractions > 0 ? kRowsForContractions : threads.y;
  const auto fits = [&] {
    return group.TemporaryBytes(tile) <= config.gpu.max_shared_bytes - kReservedBytes;
  };
  while (tile.back() > 1 && (!fits() || tile.back() > group.loops().back().extent))
    tile.back() /= 2;
  if (!fits()) return Refusal("the temporaries of one row do not fit in shared memory");
  if (contractions > 0 && tile.back() < 2)
    return Refusal("a workgroup would have just one row, which is too few for a contraction");
  threads.y = std::min(threads.y, tile.back());

  const Var workgroup =
      TENON_TRY(FuseAll(schedule, TENON_TRY(FuseGroup(schedule, group, tile, Tail::kGuard))));
  for (const Nest* producer : std::span(nests).subspan(1))
    TENON_TRY(MakeShared(schedule, producer->BlockName()));
  TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
  for (const Nest* member : nests) {
    const std::string& block = member->BlockName();
    const std::vector<Var> loops = TENON_TRY(LoopsInside(schedule, block, workgroup));
    const auto as_contraction = [&](Schedule& trial) -> absl::Status {
      return ScheduleContractionInWorkgroup(trial, TENON_TRY(Nest::At(trial, loops[0])), threads);
    };
    if (loops.empty() || !schedule.TryRule("contraction", {block}, as_contraction))
      TENON_TRY(RunCooperatively(schedule, block, workgroup, threads));
  }
  return absl::OkStatus();
}

}  // namespace

void FuseRows(Schedule& schedule, const std::vector<Var>& nests, const GpuConfig& config) {
  if (!config.UsesSharedMemory() || config.tuning.fusion_percent == 0) return;
  FuseChains(schedule, nests, [&](Schedule& trial, const StageGroup& group) {
    return FuseInWorkgroups(trial, group, config);
  });
}

}  // namespace tenon::autoschedule
