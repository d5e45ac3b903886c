#include "tenon/transforms/autoschedule/cpu/default_rule.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/common/vector_plan.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon::autoschedule {
namespace {

constexpr int kMaxUnrolledWindow = 32;
// In a tail, an access of fewer than 32 bits a lane may become a branch for each lane.
constexpr int kMaxNarrowAccesses = 160;
// The rows that a reduction down columns reads side by side.
constexpr int kStreamedRows = 8;
constexpr int kShortLoop = 64;
constexpr int kRunElements = 1024;
constexpr int kPageBytes = 4096;
// A transposition of parts of lines leaves prefetching to the hardware, which needs longer runs.
constexpr int kLongerRuns = 4;

// Whether `outer` goes on in memory where `inner`, which is too short for whole vectors, ends.
bool Continues(const Nest& nest, const NestLoop& outer, const NestLoop& inner, int lanes) {
  if (!inner.is_constant || inner.extent >= kShortLoop || inner.extent % lanes == 0 ||
      outer.extent < 2 || outer.is_independent != inner.is_independent)
    return false;
  const auto continues = [&](const Expr& position) {
    const std::optional<int64_t> step = StepOf(position, inner.var);
    return step && std::abs(*step) < kMaxSize &&
           StepOf(position, outer.var) == *step * inner.extent;
  };
  return absl::c_all_of(nest.accesses, [&](const Access& access) {
    return access.buffer && continues(OffsetOf(access.buffer, access.indices)) &&
           absl::c_all_of(access.conditions, [&](const Expr& condition) {
             const auto* test = condition.As<Binary>();
             return test != nullptr && test->a.type() == kInt64 && continues(test->a - test->b);
           });
  });
}

// Null if there are no loops to fuse.
std::optional<Nest> WithShortLoopFused(Schedule& schedule, const Nest& nest,
                                       const Setting& setting) {
  const int lanes = std::max(setting.cpu.vector_bytes / std::max(nest.widest_bytes, 4), 1);
  for (size_t n = nest.loops.size() - 1; n > 0; --n) {
    if (!Continues(nest, nest.loops[n - 1], nest.loops[n], lanes)) continue;
    const absl::StatusOr<Var> fused = schedule.Fuse({nest.loops[n - 1].var, nest.loops[n].var});
    if (fused.ok()) return *Nest::At(schedule, n == 1 ? *fused : nest.loops[0].var);
  }
  return std::nullopt;
}

// A temporary may be cut down to a tile, so only an argument is known to.
bool ComesFromMemory(const PrimFunc& func, const Buffer& buffer, const CpuDescription& cpu) {
  return GuessBytes(buffer) > 1.0 * cpu.l2_bytes * cpu.threads &&
         absl::c_any_of(func.params, [&](const Param& param) { return param.buffer == buffer; });
}

// The loop over the tiles that the block is a stage of, if maths functions keep a stage so busy
// that it can hide the others' waits for memory. Or null.
const For* BusyTilesOf(const SimpleBlock& block) {
  const size_t start = NestStart(block.path);
  const std::vector<const For*> tiles =
      LoopsOn(Path(block.path.begin(), block.path.begin() + start));
  return !tiles.empty() &&
                 2 * EstimateMathsCalls(tiles.back()->body) >= EstimateWork(block.path[start])
             ? tiles.back()
             : nullptr;
}

bool IsPrefetchedAt(const For& loop, const Buffer& buffer) {
  return absl::c_any_of(loop.directives.prefetches,
                        [&](const PrefetchHint& hint) { return hint.data == buffer->data; });
}

// Gives each thread a part of a reduction that has too few results to share out.
absl::Status ReduceInParts(Schedule& schedule, const Nest& nest, const Setting& setting) {
  const NestLoop loop = nest.DependentLoops().front();
  const int64_t unit = nest.DependentLoops().size() == 1 ? kShortLoop : 1;
  const int64_t size = Ceil(Ceil(loop.extent, setting.Tasks()), unit) * unit;
  if (size >= loop.extent) return absl::InvalidArgumentError("the reduction is short");
  const Var parts = TENON_TRY(schedule.Split(loop.var, size)).first;
  const std::string partial = TENON_TRY(schedule.RFactor(parts, 0));
  const std::vector<Var> loops = TENON_TRY(LoopsInside(schedule, partial, Var()));
  // The part is the first axis of the partial results.
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(schedule.func(), partial));
  std::vector<Var> order = loops;
  absl::c_stable_partition(order,
                           [&](const Var& var) { return Mentions(block.store.indices[0], var); });
  TENON_TRY(schedule.Reorder(order));
  TENON_TRY(ScheduleInside(schedule, partial, order[0], setting));
  TENON_TRY(schedule.Parallel(order[0]));
  return ScheduleInside(schedule, nest.block->block().name, Var(), setting);
}

class Vectorization {
 public:
  Vectorization(Schedule& schedule, const Nest& nest, VectorPlan plan, const Setting& setting)
      : schedule_(schedule),
        nest_(nest),
        plan_(std::move(plan)),
        setting_(setting),
        outer_(VarsOfLoops(nest.IndependentLoops())),
        steps_(VarsOfLoops(nest.DependentLoops())) {}

  absl::Status Run() {
    // Hardware that prefetches many rows at once wants each to advance a line at a time.
    if (plan_.vector.is_independent && GoesDownLongColumns() &&
        plan_.vector.extent * nest_.widest_bytes > 2 * kPageBytes)
      plan_.width = std::min<int64_t>(plan_.width, kLineBytes / nest_.widest_bytes);
    std::tie(strips_, lane_) = TENON_TRY(schedule_.Split(plan_.vector.var, plan_.width));
    for (const auto& [loop, count] : plan_.unrolled)
      rows_.push_back(TENON_TRY(Cut(loop.var, count, Tail::kGuard)));
    TENON_TRY(plan_.vector.is_independent ? Across() : Along());
    TENON_TRY(schedule_.Vectorize(lane_));
    return setting_.may_use_threads ? Parallelize(schedule_, outer_, setting_.Tasks())
                                    : absl::OkStatus();
  }

 private:
  // Splits one of the outer loops, and returns the inner part.
  absl::StatusOr<Var> Cut(const Var& loop, int64_t factor, Tail tail) {
    const auto place = absl::c_find(outer_, loop);
    const auto [outer, inner] = TENON_TRY(schedule_.Split(loop, factor, tail));
    *place = cut_ = outer;
    return inner;
  }

  absl::Status Arrange() {
    TENON_TRY(schedule_.Reorder(Joined({outer_, middle_, steps_, rows_, {lane_}})));
    for (const Var& row : rows_) TENON_TRY(schedule_.Unroll(row));
    return absl::OkStatus();
  }

  absl::Status ExpandCopies(const std::vector<std::string>& blocks) {
    for (const std::string& block : blocks)
      TENON_TRY(ExpandTile(schedule_, block, rows_.size() + 1));
    return absl::OkStatus();
  }

  // The lanes are steps of a reduction.
  absl::Status Along() {
    *absl::c_find(steps_, plan_.vector.var) = strips_;
    TENON_TRY(Arrange());
    TENON_TRY(
        ExpandCopies(TENON_TRY(schedule_.SplitAccumulator(nest_.block->block().name, lane_))));
    return Prefetch(strips_);
  }

  // The lanes are results.
  absl::Status Across() {
    std::erase(outer_, plan_.vector.var);
    outer_.push_back(strips_);
    const bool streams_rows = GoesDownLongColumns();
    if (plan_.transposes) TENON_TRY(GoBySquares());
    if (streams_rows) TENON_TRY(GoByRows());
    if (middle_.empty()) TENON_TRY(GoByRuns());
    TENON_TRY(Arrange());
    const Var at = middle_.empty() ? outer_.back() : middle_.back();
    if (nest_.block && !steps_.empty()) {
      // Refused for a scan or a stencil in place, which then works in memory.
      const auto copies = schedule_.CacheWritePacked(nest_.block->block().name, at, /*pad=*/false);
      if (copies.ok()) TENON_TRY(ExpandCopies(*copies));
      TENON_TRY(UnrollWindow());
    }
    return streams_rows ? absl::OkStatus() : Prefetch(at);
  }

  bool MovesWholeLines() const { return plan_.width * nest_.widest_bytes >= kLineBytes; }

  absl::Status GoBySquares() {
    const int64_t side = setting_.tuning.transposed_tile * (MovesWholeLines() ? 1 : kLongerRuns);
    if (nest_.BytesOf(nest_.Write()) <= setting_.cpu.l2_bytes || plan_.vector.extent <= side)
      return absl::OkStatus();
    const Var rows = cut_;
    for (const auto& [loop, step] :
         {std::pair(rows, plan_.unrolled.back().count), {strips_, plan_.width}})
      middle_.push_back(TENON_TRY(Cut(loop, Ceil(side, step), Tail::kShorten)));
    return absl::OkStatus();
  }

  // Symbolic rows may be few, so their strips are tasks too. A task divides to find its place,
  // which is too slow to do for each strip.
  absl::Status GoByRuns() {
    std::vector<NestLoop> rows = nest_.IndependentLoops();
    std::erase_if(rows, [&](const NestLoop& loop) { return loop.var == plan_.vector.var; });
    const bool are_symbolic =
        std::erase_if(rows, [](const NestLoop& loop) { return !loop.is_constant; }) > 0;
    const int64_t strips =
        kRunElements / plan_.width / std::max<int64_t>(Product(nest_.DependentLoops()), 1);
    if (setting_.may_use_threads && are_symbolic && Product(rows) < setting_.Tasks() && strips > 1)
      middle_ = {TENON_TRY(Cut(strips_, strips, Tail::kShorten))};
    return absl::OkStatus();
  }

  bool GoesDownLongColumns() const {
    if (steps_.empty() || plan_.vector.extent <= 2 * plan_.width) return false;
    const NestLoop down = nest_.DependentLoops().back();
    return down.extent > kMaxUnrolledWindow &&
           absl::c_any_of(nest_.accesses, [&](const Access& access) {
             return VariesWith(access, plan_.vector.var) && VariesWith(access, down.var) &&
                    !IsDense(access, down.var) && nest_.BytesOf(access) > setting_.cpu.l2_bytes;
           });
  }

  // A few rows at a time, which the hardware can prefetch. The results stay in L1.
  absl::Status GoByRows() {
    const int64_t strips = Ceil(plan_.vector.extent, plan_.width);
    const int64_t others = Product(nest_.IndependentLoops()) / plan_.vector.extent;
    const int64_t tasks =
        setting_.may_use_threads ? Ceil(setting_.cpu.threads, std::max<int64_t>(others, 1)) : 1;
    const int64_t fitting = setting_.cpu.l1_bytes / 2 / (plan_.width * nest_.widest_bytes);
    const Var own = TENON_TRY(
        Cut(strips_, Evenly(strips, std::min(fitting, Ceil(strips, tasks))), Tail::kShorten));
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
      const NestLoop loop = TENON_TRY(Measure(schedule_, step));
      size *= std::max<int64_t>(loop.extent, 1);
      if (!loop.is_constant || size > kMaxUnrolledWindow || size * narrow > kMaxNarrowAccesses)
        break;
      TENON_TRY(schedule_.Unroll(step));
    }
    return absl::OkStatus();
  }

  // The hardware stops at the end of each page, and between the stages of a fused tile.
  absl::Status Prefetch(const Var& strips) {
    // It does keep up with several rows at once, whose early lines would crowd L1.
    if (plan_.transposes ? middle_.size() < 2 || !MovesWholeLines() : !rows_.empty())
      return absl::OkStatus();
    std::vector<Buffer> done;
    for (const Access& access : nest_.accesses) {
      if (!nest_.block || !access.buffer || absl::c_linear_search(done, access.buffer)) continue;
      const bool is_transposed = plan_.transposes && !access.is_write &&
                                 StrideOf(access, plan_.unrolled.back().loop.var) == Stride::kUnit;
      const int64_t bytes = plan_.width * access.buffer->dtype.bytes() *
                            (plan_.transposes ? plan_.unrolled.back().count : 1);
      if (setting_.tuning.prefetch_bytes < bytes || bytes < kLineBytes / 2 ||
          (!is_transposed && StrideOf(access, plan_.vector.var) != Stride::kUnit) ||
          !ComesFromMemory(schedule_.func(), access.buffer, setting_.cpu))
        continue;
      done.push_back(access.buffer);
      const std::string& block = nest_.block->block().name;
      const For* tiles = BusyTilesOf(*nest_.block);
      const bool is_a_few_rows = !plan_.transposes &&
                                 nest_.BytesOf(access) <= setting_.cpu.l2_bytes / 4.0 &&
                                 plan_.vector.extent == GuessSize(access.buffer->shape.back());
      if (tiles == nullptr || !is_a_few_rows) {
        TENON_TRY(schedule_.Prefetch(block, access.buffer, strips,
                                     setting_.tuning.prefetch_bytes / bytes));
      } else if (!IsPrefetchedAt(*tiles, access.buffer)) {
        TENON_TRY(schedule_.Prefetch(block, access.buffer, tiles->var, 1));
      }
    }
    return absl::OkStatus();
  }

  Schedule& schedule_;
  const Nest& nest_;
  VectorPlan plan_;
  const Setting& setting_;
  Var strips_;
  Var cut_;  // The outer part of the loop that was last cut.
  // The loops, from the outside in.
  std::vector<Var> outer_;
  std::vector<Var> middle_;
  std::vector<Var> steps_;
  std::vector<Var> rows_;
  Var lane_;
};

}  // namespace

absl::Status ScheduleByDefault(Schedule& schedule, const Nest& nest, Setting setting) {
  if (const std::optional<Nest> fused = WithShortLoopFused(schedule, nest, setting))
    return ScheduleByDefault(schedule, *fused, setting);
  const std::optional<VectorPlan> plan = PlanVectors(nest, setting, schedule.strict_fp());
  if (!plan)
    return absl::InvalidArgumentError(
        "each loop is too short for a vector, or carries a dependence that is no reduction");
  setting.may_use_threads &= IsWorthThreads(nest.Iterations());
  const int64_t tasks =
      Product(nest.IndependentLoops()) / (plan->vector.is_independent ? 2 * plan->width : 1);
  if (setting.may_use_threads && tasks < setting.cpu.threads && !nest.DependentLoops().empty() &&
      MayReorderReduction(nest, schedule.strict_fp()) &&
      schedule.TryRule(
          "reduction in parts", {nest.block->block().name},
          [&](Schedule& trial) { return ReduceInParts(trial, nest, setting); }))
    return absl::OkStatus();
  return Vectorization(schedule, nest, *plan, setting).Run();
}

absl::Status ScheduleInside(Schedule& schedule, const std::string& block, const Var& at,
                            Setting setting) {
  const std::vector<Var> loops = TENON_TRY(LoopsInside(schedule, block, at));
  if (loops.empty()) return absl::OkStatus();
  const Nest nest = TENON_TRY(Nest::At(schedule, loops[0]));
  setting.may_use_threads = false;
  schedule.TryRule("default", {block},
                   [&](Schedule& trial) { return ScheduleByDefault(trial, nest, setting); });
  return absl::OkStatus();
}

absl::Status ParallelizeInPlace(Schedule& schedule, const Nest& nest, const Setting& setting) {
  const auto is_independent = [](const NestLoop& loop) { return loop.is_independent; };
  const auto first = absl::c_find_if(nest.loops, is_independent);
  if (first == nest.loops.end()) return absl::InvalidArgumentError("no loop is independent");
  return Parallelize(
      schedule, VarsOfLoops({first, std::find_if_not(first, nest.loops.end(), is_independent)}),
      setting.Tasks());
}

}  // namespace tenon::autoschedule
