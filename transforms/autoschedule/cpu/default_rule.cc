#include "tenon/transforms/autoschedule/cpu/default_rule.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/reshaping.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/common/vector_plan.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon::autoschedule {
namespace {

// The most reduction steps to unroll. Unrolling saves a window's loop overhead, and costs code.
constexpr int kMaxUnrolledWindow = 32;
// The same for a reduction that is vectorized, whose rows are unrolled too.
constexpr int kMaxUnrolledSteps = 4;
// The most unrolled accesses of under 32 bits a lane. In a tail, each may become a branch for each
// lane, which is slow to compile.
constexpr int kMaxNarrowAccesses = 160;
// The rows that a reduction down columns reads side by side. More would save passes over the
// results, but are more streams for the hardware to prefetch.
constexpr int kStreamedRows = 8;
// The elements of a row in one task: enough to hide the division by which a task finds its place.
constexpr int kElementsPerTask = 1024;
// A transposition whose vectors are shorter than a cache line leaves prefetching to the hardware,
// which needs longer runs. Its tiles are this many times as wide.
constexpr int kPartialLineScale = 4;

// Whether the buffer is too large for the caches, and so is streamed from memory. A temporary does
// not count, because lowering may shrink it to one tile.
bool IsLargeArgument(const Schedule& schedule, const Buffer& buffer, const CpuDescription& cpu) {
  return GuessBytes(buffer, schedule.typical_sizes()) > 1.0 * cpu.l2_bytes * cpu.threads &&
         IsArgument(schedule.func(), buffer);
}

// The loop over the fused tiles that the block is a stage of, or null. It counts only if a tile
// spends long enough in maths functions to hide the prefetching of the next tile.
const For* ComputeBoundTileLoop(const SimpleBlock& block) {
  const size_t start = NestStart(block.path);
  const std::vector<const For*> tiles = LoopsOn(std::span(block.path).first(start));
  return !tiles.empty() &&
                 2 * EstimateMathsCalls(tiles.back()->body) >= EstimateWork(block.path[start])
             ? tiles.back()
             : nullptr;
}

// Whether the outermost loop goes through the same elements again, as steps in time do. They then
// come from the last cache, with which the hardware keeps up.
bool IsRevisited(const SimpleBlock& block, const Access& access) {
  const std::vector<const For*> outside =
      LoopsOn(std::span(block.path).first(NestStart(block.path)));
  return !outside.empty() && !IsInt(outside[0]->extent, 1) && !VariesWith(access, outside[0]->var);
}

bool IsPrefetchedAt(const For& loop, const Buffer& buffer) {
  return absl::c_any_of(loop.directives.prefetches,
                        [&](const PrefetchHint& hint) { return hint.data == buffer->data; });
}

// Gives each thread a part of a reduction that has too few results to share out.
absl::Status ReduceInParts(Schedule& schedule, const Nest& nest, const CpuConfig& config) {
  const NestLoop loop = nest.DependentLoops().front();
  const int64_t unit = nest.DependentLoops().size() == 1 ? kShortLoop : 1;
  const int64_t size = RoundUp(CeilDiv(loop.extent, config.Tasks()), unit);
  if (size >= loop.extent)
    return Refusal("the outermost loop of the reduction is too short to split");
  // A symbolic loop may be far shorter than one part, and must not pay for the rest of it.
  const Tail tail = loop.is_constant ? Tail::kGuard : Tail::kShorten;
  const Var parts = TENON_TRY(schedule.Split(loop.var, size, tail)).first;
  const std::string partial = TENON_TRY(schedule.RFactor(parts, 0));
  std::vector<Var> order = TENON_TRY(LoopsInside(schedule, partial, Var()));
  // The loop over the parts goes outermost. It is the first index of the partial results.
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(schedule.func(), partial));
  absl::c_stable_partition(order,
                           [&](const Var& var) { return Mentions(block.store.indices[0], var); });
  TENON_TRY(schedule.Reorder(order));
  TENON_TRY(ScheduleInside(schedule, partial, order[0], config));
  TENON_TRY(schedule.Parallel(order[0]));
  return ScheduleInside(schedule, nest.BlockName(), Var(), config);
}

// Applies a VectorPlan. A strip is one vector's worth of iterations of the vectorized loop.
class Vectorization {
 public:
  Vectorization(Schedule& schedule, const Nest& nest, VectorPlan plan, const CpuConfig& config)
      : schedule_(schedule),
        nest_(nest),
        plan_(std::move(plan)),
        config_(config),
        outer_(VarsOfLoops(nest.IndependentLoops())),
        steps_(VarsOfLoops(nest.DependentLoops())) {}

  absl::Status Run() {
    // The hardware prefetches several long rows best if each advances by one cache line at a time.
    if (plan_.vector.is_independent && ReducesDownLongColumns() &&
        plan_.vector.extent * nest_.widest_bytes > 2 * core::kPageBytes)
      plan_.width = std::min<int64_t>(plan_.width, kLineBytes / nest_.widest_bytes);
    std::tie(strips_, lane_) = TENON_TRY(schedule_.Split(plan_.vector.var, plan_.width));
    for (const auto& [loop, count] : plan_.unrolled)
      rows_.push_back(TENON_TRY(SplitOuter(loop.var, count, Tail::kGuard)));
    TENON_TRY(plan_.vector.is_independent ? VectorizeSpatialLoop() : VectorizeReductionLoop());
    TENON_TRY(schedule_.Vectorize(lane_));
    return config_.may_use_threads ? Parallelize(schedule_, outer_, config_.Tasks())
                                   : absl::OkStatus();
  }

 private:
  // Splits one of the outer loops, and returns the inner part.
  absl::StatusOr<Var> SplitOuter(const Var& loop, int64_t factor, Tail tail) {
    const auto place = absl::c_find(outer_, loop);
    const auto [outer, inner] = TENON_TRY(schedule_.Split(loop, factor, tail));
    *place = last_split_ = outer;
    return inner;
  }

  absl::Status ReorderAndUnroll() {
    TENON_TRY(schedule_.Reorder(Concat({outer_, middle_, steps_, rows_, {lane_}})));
    for (const Var& row : rows_) TENON_TRY(schedule_.Unroll(row));
    return absl::OkStatus();
  }

  // Each lane keeps a partial result, and those are combined after the loop.
  absl::Status VectorizeReductionLoop() {
    *absl::c_find(steps_, plan_.vector.var) = strips_;
    TENON_TRY(ReorderAndUnroll());
    const std::vector<std::string> added =
        TENON_TRY(schedule_.SplitAccumulator(nest_.BlockName(), lane_));
    TENON_TRY(ExpandTiles(schedule_, added, rows_.size() + 1));
    TENON_TRY(UnrollShortSteps());
    return Prefetch(strips_);
  }

  // A few innermost steps, such as those through a block of packed weights, are unrolled so that
  // their shifts become constants and they share their loads.
  absl::Status UnrollShortSteps() {
    int64_t copies = 1;
    for (const Var& step : std::views::reverse(steps_) | std::views::take(steps_.size() - 1)) {
      const NestLoop loop = TENON_TRY(MeasureLoop(schedule_, step));
      copies *= std::max<int64_t>(loop.extent, 1);
      if (!loop.is_constant || copies > kMaxUnrolledSteps || HasTail()) break;
      TENON_TRY(schedule_.Unroll(step));
    }
    return absl::OkStatus();
  }

  bool HasTail() const {
    return !plan_.vector.is_constant || plan_.vector.extent % plan_.width != 0;
  }

  // Each lane computes a result of its own.
  absl::Status VectorizeSpatialLoop() {
    std::erase(outer_, plan_.vector.var);
    outer_.push_back(strips_);
    const bool streams_rows = ReducesDownLongColumns();
    if (plan_.transposes) TENON_TRY(TileTransposition());
    if (streams_rows) TENON_TRY(StreamRowsInGroups());
    if (middle_.empty()) TENON_TRY(GroupStripsIntoTasks());
    TENON_TRY(ReorderAndUnroll());
    const Var at = middle_.empty() ? outer_.back() : middle_.back();
    if (nest_.block && !steps_.empty()) {
      // Accumulates in registers. That is refused for a scan or an in-place stencil, which then
      // accumulates in memory.
      // A row shorter than the vector is padded, since blending would delay each step.
      const auto copies = schedule_.CacheWritePacked(nest_.BlockName(), at,
                                                     /*pad=*/plan_.vector.extent < plan_.width);
      if (copies.ok()) TENON_TRY(ExpandTiles(schedule_, *copies, rows_.size() + 1));
      TENON_TRY(UnrollWindow());
    }
    return streams_rows ? absl::OkStatus() : Prefetch(at);
  }

  bool MovesWholeLines() const { return plan_.width * nest_.widest_bytes >= kLineBytes; }

  // A transposition too large for L2 goes square by square, to use each cache line before it is
  // evicted.
  absl::Status TileTransposition() {
    const int64_t side =
        config_.tuning.transposed_tile * (MovesWholeLines() ? 1 : kPartialLineScale);
    if (nest_.BytesOf(nest_.Write()) <= config_.cpu.l2_bytes || plan_.vector.extent <= side)
      return absl::OkStatus();
    const Var rows = last_split_;
    for (const auto& [loop, step] :
         {std::pair(rows, plan_.unrolled.back().count), {strips_, plan_.width}})
      middle_.push_back(TENON_TRY(SplitOuter(loop, CeilDiv(side, step), Tail::kShorten)));
    return absl::OkStatus();
  }

  // A symbolic number of rows may be too few for the threads, so the strips of a row must be tasks
  // too. They go in groups, because the division by which a task finds its place is too slow to do
  // for each strip.
  absl::Status GroupStripsIntoTasks() {
    std::vector<NestLoop> rows = nest_.IndependentLoops();
    std::erase_if(rows, [&](const NestLoop& loop) { return loop.var == plan_.vector.var; });
    const bool are_symbolic =
        std::erase_if(rows, [](const NestLoop& loop) { return !loop.is_constant; }) > 0;
    const int64_t strips =
        kElementsPerTask / plan_.width / std::max<int64_t>(TripCount(nest_.DependentLoops()), 1);
    if (config_.may_use_threads && are_symbolic && TripCount(rows) < config_.Tasks() && strips > 1)
      middle_ = {TENON_TRY(SplitOuter(strips_, strips, Tail::kShorten))};
    return absl::OkStatus();
  }

  bool ReducesDownLongColumns() const {
    if (steps_.empty() || plan_.vector.extent <= 2 * plan_.width) return false;
    const NestLoop down = nest_.DependentLoops().back();
    return down.extent > kMaxUnrolledWindow &&
           absl::c_any_of(nest_.accesses, [&](const Access& access) {
             return VariesWith(access, plan_.vector.var) && VariesWith(access, down.var) &&
                    !IsDense(access, down.var) &&
                    std::min(nest_.BytesOf(access), GuessBytes(access.buffer, nest_.sizes)) >
                        config_.cpu.l2_bytes;
           });
  }

  // A reduction down long columns reads a few rows at a time, which the hardware can prefetch. Each
  // task takes only as many columns as keep its results in L1.
  absl::Status StreamRowsInGroups() {
    const int64_t strips = CeilDiv(plan_.vector.extent, plan_.width);
    const int64_t others = TripCount(nest_.IndependentLoops()) / plan_.vector.extent;
    const int64_t tasks =
        config_.may_use_threads ? CeilDiv(config_.cpu.threads, std::max<int64_t>(others, 1)) : 1;
    const int64_t fitting = config_.cpu.l1_bytes / 2 / (plan_.width * nest_.widest_bytes);
    const Var own = TENON_TRY(SplitOuter(
        strips_, EvenPartSize(strips, std::min(fitting, CeilDiv(strips, tasks))), Tail::kShorten));
    const auto [groups, row] = TENON_TRY(schedule_.Split(steps_.back(), kStreamedRows));
    steps_.back() = groups;
    middle_ = std::exchange(steps_, {row});
    middle_.push_back(own);
    return absl::OkStatus();
  }

  // Unrolls the innermost steps while they are as few as a filter's window has.
  absl::Status UnrollWindow() {
    int64_t size = 1;
    int64_t narrow = absl::c_count_if(nest_.accesses, [](const Access& access) {
      return access.buffer && access.buffer->dtype.bytes() < 4;
    });
    for (const auto& [loop, count] : plan_.unrolled) narrow *= count;
    for (const Access& access : nest_.accesses) {
      if (VariesWith(access, plan_.vector.var) && !IsDense(access, plan_.vector.var))
        return absl::OkStatus();
    }
    for (const Var& step : std::views::reverse(steps_)) {
      const NestLoop loop = TENON_TRY(MeasureLoop(schedule_, step));
      size *= std::max<int64_t>(loop.extent, 1);
      if (!loop.is_constant || size > kMaxUnrolledWindow ||
          (HasTail() && size * narrow > kMaxNarrowAccesses))
        break;
      TENON_TRY(schedule_.Unroll(step));
    }
    return absl::OkStatus();
  }

  // Prefetches large arguments, because the hardware's prefetcher stops at the end of each page,
  // and between the stages of a fused tile.
  absl::Status Prefetch(const Var& strips) {
    // Unrolled rows are left to the hardware, which keeps up with several streams at once. Fetching
    // all of them early would crowd L1.
    if (plan_.transposes ? middle_.size() < 2 || !MovesWholeLines() : !rows_.empty())
      return absl::OkStatus();
    if (!nest_.block) return absl::OkStatus();
    std::vector<Buffer> done;
    for (const Access& access : nest_.accesses) {
      if (!access.buffer || absl::c_linear_search(done, access.buffer)) continue;
      const bool is_transposed = plan_.transposes && !access.is_write &&
                                 StrideOf(access, plan_.unrolled.back().loop.var) == Stride::kUnit;
      const int64_t bytes = plan_.width * access.buffer->dtype.bytes() *
                            (plan_.transposes ? plan_.unrolled.back().count : 1);
      if (config_.tuning.prefetch_bytes < bytes || bytes < kLineBytes / 2 ||
          (!is_transposed && StrideOf(access, plan_.vector.var) != Stride::kUnit) ||
          !IsLargeArgument(schedule_, access.buffer, config_.cpu) ||
          IsRevisited(*nest_.block, access))
        continue;
      done.push_back(access.buffer);
      const std::string& block = nest_.BlockName();
      const For* tiles = ComputeBoundTileLoop(*nest_.block);
      const bool is_a_few_rows = !plan_.transposes &&
                                 nest_.BytesOf(access) <= config_.cpu.l2_bytes / 4.0 &&
                                 plan_.vector.extent == GuessSize(access.buffer->shape.back());
      if (tiles == nullptr || !is_a_few_rows) {
        TENON_TRY(schedule_.Prefetch(block, access.buffer, strips,
                                     config_.tuning.prefetch_bytes / bytes));
      } else if (!IsPrefetchedAt(*tiles, access.buffer)) {
        TENON_TRY(schedule_.Prefetch(block, access.buffer, tiles->var, 1));
      }
    }
    return absl::OkStatus();
  }

  Schedule& schedule_;
  const Nest& nest_;
  VectorPlan plan_;
  const CpuConfig& config_;
  Var strips_;
  Var last_split_;  // The outer part of the loop that SplitOuter last split.
  // The loops, from the outside in.
  std::vector<Var> outer_;   // Independent, and so available for tasks.
  std::vector<Var> middle_;  // Within one task or one cache tile.
  std::vector<Var> steps_;   // The loops that carry a dependence.
  std::vector<Var> rows_;    // Unrolled.
  Var lane_;
};

}  // namespace

absl::Status ScheduleByDefault(Schedule& schedule, const Nest& nest, CpuConfig config) {
  if (const std::optional<Nest> fused = WithShortLoopFused(schedule, nest, config))
    return ScheduleByDefault(schedule, *fused, config);
  const VectorPlan plan = TENON_TRY(PlanVectors(nest, config, schedule.strict_fp()));
  config.may_use_threads &= IsWorthThreads(nest.Iterations());
  const int64_t tasks =
      TripCount(nest.IndependentLoops()) / (plan.vector.is_independent ? 2 * plan.width : 1);
  if (config.may_use_threads && tasks < config.cpu.threads && !nest.DependentLoops().empty() &&
      MayReorderReduction(nest, schedule.strict_fp()) &&
      schedule.TryRule(
          "reduction in parts", {nest.BlockName()},
          [&](Schedule& trial) { return ReduceInParts(trial, nest, config); }))
    return absl::OkStatus();
  return Vectorization(schedule, nest, plan, config).Run();
}

absl::Status ScheduleInside(Schedule& schedule, const std::string& block, const Var& at,
                            CpuConfig config) {
  const std::vector<Var> loops = TENON_TRY(LoopsInside(schedule, block, at));
  if (loops.empty()) return absl::OkStatus();
  const Nest nest = TENON_TRY(Nest::At(schedule, loops[0]));
  config.may_use_threads = false;
  schedule.TryRule("default", {block},
                   [&](Schedule& trial) { return ScheduleByDefault(trial, nest, config); });
  return absl::OkStatus();
}

absl::Status ParallelizeInPlace(Schedule& schedule, const Nest& nest, const CpuConfig& config) {
  const auto is_independent = [](const NestLoop& loop) { return loop.is_independent; };
  const auto first = absl::c_find_if(nest.loops, is_independent);
  if (first == nest.loops.end()) return Refusal("each of its loops carries a dependence");
  std::vector<NestLoop> loops(first, std::find_if_not(first, nest.loops.end(), is_independent));
  // A long loop is shared out in pieces. Each is a plain loop again, which can be vectorized, and
  // from which what does not change can be hoisted.
  const int64_t outer_tasks = TripCount(std::span(loops).first(loops.size() - 1));
  if (NestLoop& last = loops.back();
      outer_tasks < config.Tasks() && last.extent >= kElementsPerTask &&
      !Contains<For>(
          nest.body,
          [](const For& loop) { return !AsInt(loop.extent) || AsInt(loop.extent) > kShortLoop; })) {
    const int64_t piece =
        RoundUp(CeilDiv(last.extent, CeilDiv(config.Tasks(), std::max<int64_t>(outer_tasks, 1))),
                kShortLoop);
    last.var = TENON_TRY(schedule.Split(last.var, piece, Tail::kShorten)).first;
  }
  return Parallelize(schedule, VarsOfLoops(loops), config.Tasks());
}

}  // namespace tenon::autoschedule
