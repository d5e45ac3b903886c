#include "tenon/transforms/autoschedule/gpu/gpu_fusion_rule.h"

#include <algorithm>
#include <span>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/stage_group.h"
#include "tenon/transforms/autoschedule/common/vector_plan.h"
#include "tenon/transforms/autoschedule/gpu/gpu_contraction_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_tile.h"
#include "tenon/transforms/autoschedule/gpu/workgroup.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

// The shared memory that is left for threads to combine their partial results in.
constexpr int64_t kReservedBytes = 2048;
// One workgroup reduces a whole row. A longer row is better split among several.
constexpr int64_t kLongestRow = 1 << 16;
// More rows in a workgroup reuse a contraction's other operand more often, but take more shared
// memory.
constexpr int64_t kRowsForContractions = 16;
// With so few rows a contraction is slower than in tiles of its own. Up to this many multiply-adds,
// that costs less than the dispatches that are saved.
constexpr double kFewProducts = 1 << 25;
// The scores that a workgroup has at once when the softmax is online: 4 x 4 for each thread.
constexpr int64_t kOnlineRows = 32;
constexpr int64_t kOnlineColumns = 64;
constexpr int64_t kOnlineThreads = 128;

// Without narrow integers, each element in shared memory takes a word.
int LeastSharedBytes(const GpuDescription& gpu) {
  return !gpu.Has(GpuFeature::kInt16) || !gpu.Has(GpuFeature::kInt8) ? 4 : 1;
}

int64_t CountLongLoops(const std::vector<NestLoop>& loops) {
  return absl::c_count_if(
      loops, [](const NestLoop& loop) { return !loop.is_constant || loop.extent > 1; });
}

// What the rule needs to know of a chain of stages.
struct Chain {
  static absl::StatusOr<Chain> Of(const StageGroup& group, bool strict_fp) {
    Chain chain;
    for (const Nest* nest : group.Nests()) {
      const std::string& block = nest->BlockName();
      if (IsContraction(*nest)) {
        ++chain.contractions;
        chain.products += nest->Iterations();
      } else if (!nest->DependentLoops().empty()) {
        if (!ReducesAlongMemory(*nest))
          return Refusal("'", block, "' is not a long reduction along contiguous memory");
        if (!MayReorderReduction(*nest, strict_fp))
          return Refusal("the steps of '", block, "' must run in order");
        chain.longest_row = std::max(chain.longest_row, TripCount(nest->DependentLoops()));
      } else if (AsCall(nest->block->store.value, Intrinsic::kExp)) {
        chain.exponentials = nest;
      }
    }
    if (chain.longest_row == 0) return Refusal("no stage of the chain is a reduction along rows");
    if (chain.contractions == 1)
      return Refusal("its one contraction is faster in tiles of its own");
    return chain;
  }

  // What is left for the stages' temporaries.
  int64_t SpareSharedBytes(const GpuDescription& gpu) const {
    return gpu.max_shared_bytes - kReservedBytes - contractions * kStagingBytesInWorkgroup;
  }

  int64_t longest_row = 0;
  int contractions = 0;
  double products = 0;
  const Nest* exponentials = nullptr;
};

// Computes the stages for a tile at a time, with their temporaries in shared memory. Returns the
// loop over the tiles, which is not yet bound.
absl::StatusOr<Var> FuseStages(Schedule& schedule, const StageGroup& group,
                               const std::vector<int64_t>& tile) {
  Var workgroup =
      TENON_TRY(FuseAll(schedule, TENON_TRY(FuseGroup(schedule, group, tile, Tail::kGuard))));
  const std::vector<const Nest*> nests = group.Nests();
  for (const Nest* producer : std::span(nests).subspan(1))
    TENON_TRY(MakeShared(schedule, producer->BlockName()));
  return workgroup;
}

// Shares each nest that is directly inside `at` among the workgroup's threads. With `short_rows`, a
// reduction has one thread for each result.
absl::Status ShareNests(Schedule& schedule, const std::vector<std::string>& blocks, const Var& at,
                        const WorkgroupSize& threads, bool short_rows, const GpuConfig& config) {
  for (const std::string& block : blocks) {
    // A contraction may have taken the block as its epilogue.
    if (!PathToBlock(schedule.func(), block).ok()) continue;
    const std::vector<Var> loops = TENON_TRY(LoopsInside(schedule, block, at));
    const auto as_contraction = [&](Schedule& trial) -> absl::Status {
      return ScheduleContractionInWorkgroup(trial, TENON_TRY(Nest::At(trial, loops[0])), threads,
                                            config);
    };
    if (loops.empty() || !schedule.TryRule("contraction", {block}, as_contraction))
      TENON_TRY(RunCooperatively(schedule, block, at, threads, short_rows));
  }
  return absl::OkStatus();
}

absl::Status FuseWholeRows(Schedule& schedule, const StageGroup& group, const Chain& chain,
                           const GpuConfig& config) {
  if (chain.longest_row > kLongestRow) return Refusal("a row is too long for one workgroup");
  WorkgroupSize threads = ThreadsForReduction(chain.longest_row, config);
  std::vector<int64_t> tile(group.loops().size(), 1);
  const size_t position = group.PositionOfRows();
  int64_t& rows = tile[position];
  rows = chain.contractions > 0 ? kRowsForContractions : threads.y;
  const auto fits = [&] {
    return group.TemporaryBytes(tile, LeastSharedBytes(config.gpu)) <=
           chain.SpareSharedBytes(config.gpu);
  };
  while (rows > 1 && (!fits() || rows > group.loops()[position].extent)) rows /= 2;
  if (!fits()) return Refusal("the temporaries of one row do not fit in shared memory");
  if (chain.contractions > 0 && rows < 2)
    return Refusal("a workgroup would have just one row, which is too few for a contraction");
  threads.y = std::min(threads.y, rows);

  const Var workgroup = TENON_TRY(FuseStages(schedule, group, tile));
  TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
  return ShareNests(schedule, TENON_TRY(schedule.ChildrenOf(workgroup)), workgroup, threads,
                    /*short_rows=*/false, config);
}

absl::Status FuseOnline(Schedule& schedule, const StageGroup& group, const Chain& chain,
                        const GpuConfig& config) {
  if (chain.exponentials == nullptr) return Refusal("no stage of the chain is a softmax");
  // That happens with a mask that all heads share, which a shorter chain leaves out.
  if (CountLongLoops(chain.exponentials->loops) != CountLongLoops(group.loops()) + 1)
    return Refusal("a loop over the scores, besides that along a row, cannot be tiled");
  const std::vector<const Nest*> nests = group.Nests();
  // These have an element for each score, and come to hold a tile of each row.
  const auto has_scores = [&](const Nest* nest) {
    return TripCount(nest->IndependentLoops()) >= chain.exponentials->Iterations();
  };
  // Such a stage only scales or masks the scores, which costs less to do twice than to store.
  const auto is_inlined = [&](const Nest* nest) {
    return nest != chain.exponentials && nest->DependentLoops().empty() &&
           TripCount(nest->loops) >=
               group.loops()[group.PositionOfRows()].extent * chain.longest_row;
  };
  std::vector<int64_t> tile(group.loops().size(), 1);
  int64_t& rows = tile[group.PositionOfRows()];
  const auto bytes = [&] {
    double total = 0;
    for (const Nest* nest : std::span(nests).subspan(1)) {
      if (is_inlined(nest)) continue;
      const double each =
          has_scores(nest) ? kOnlineColumns + kGpuLanes
                           : 1.0 * TripCount(nest->IndependentLoops()) / TripCount(group.loops());
      total += rows * each *
               std::max(nest->block->store.buffer->dtype.bytes(), LeastSharedBytes(config.gpu));
    }
    return total;
  };
  rows = kOnlineRows;
  if (bytes() > chain.SpareSharedBytes(config.gpu)) rows /= 2;
  if (bytes() > chain.SpareSharedBytes(config.gpu))
    return Refusal("a tile of scores and its results do not fit in shared memory");

  const Var workgroup = TENON_TRY(FuseStages(schedule, group, tile));
  for (const Nest* nest : std::span(nests).subspan(1)) {
    if (is_inlined(nest)) TENON_TRY(schedule.ComputeInline(nest->BlockName()));
  }
  const Var columns =
      TENON_TRY(schedule.OnlineSoftmax(chain.exponentials->BlockName(), kOnlineColumns));
  for (const Nest* nest : std::span(nests).subspan(1)) {
    if (!has_scores(nest) || is_inlined(nest)) continue;
    const std::string& block = nest->BlockName();
    if (nest != chain.exponentials) TENON_TRY(schedule.ComputeAt(block, columns));
    // Each thread that goes along a row then has banks of its own.
    const Buffer scores = TENON_TRY(schedule.BufferOf(block, Direction::kWrite, 0));
    TENON_TRY(
        schedule.StorageAlign(block, scores, scores->shape.size() - 2, 2 * kGpuLanes, kGpuLanes));
  }
  const std::vector<std::string> inner = TENON_TRY(schedule.ChildrenOf(columns));
  for (const std::string& block : inner) TENON_TRY(MakeShared(schedule, block));
  const WorkgroupSize threads{1, config.Threads(kOnlineThreads)};
  const std::vector<std::string> outer =
      Without(TENON_TRY(schedule.ChildrenOf(workgroup)),
              [&](const std::string& block) { return absl::c_linear_search(inner, block); });
  TENON_TRY(ShareNests(schedule, inner, columns, threads, /*short_rows=*/true, config));
  TENON_TRY(ShareNests(schedule, outer, workgroup, threads, /*short_rows=*/true, config));
  return schedule.Bind(workgroup, kWorkgroups);
}

absl::Status FuseInWorkgroups(Schedule& schedule, const StageGroup& group,
                              const GpuConfig& config) {
  const Chain chain = TENON_TRY(Chain::Of(group, schedule.strict_fp()));
  if (chain.products <= kFewProducts) return FuseWholeRows(schedule, group, chain, config);
  if (!schedule.func().directives.is_model ||
      absl::c_any_of(group.Nests(), [&](const Nest* nest) { return SuitsMatrices(*nest, config); }))
    return Refusal("its contractions are large enough to be faster in tiles of their own");
  return FuseOnline(schedule, group, chain, config);
}

}  // namespace

void FuseRows(Schedule& schedule, const std::vector<Var>& nests, const GpuConfig& config) {
  if (!config.UsesSharedMemory() || config.tuning.fusion_percent == 0) return;
  FuseChains(
      schedule, nests,
      [&](Schedule& trial, const StageGroup& group) {
        return FuseInWorkgroups(trial, group, config);
      },
      /*may_skip_elementwise=*/true);
}

}  // namespace tenon::autoschedule
