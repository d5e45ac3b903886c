#include "tenon/transforms/autoschedule/default_rule.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <ranges>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/reduction.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/try.h"
#include "tenon/transforms/schedule/loop_primitives.h"

namespace tenon::autoschedule {
namespace {

// Independent vectors of accumulators, which hide the latency of an addition.
constexpr int kAccumulators = 4;
constexpr int kMaxAccumulatedLanes = 64;
constexpr int kMaxScatteredLanes = 8;
// Enough to use whole cache lines, and few enough rows for the TLB.
constexpr int kCrossTile = 16;
constexpr int kMaxUnrolledWindow = 32;
constexpr int kTasksPerThread = 8;

// Roughly the time of one iteration, if this loop is the vector.
double VectorCost(const Nest& nest, const NestLoop& loop, int lanes) {
  double cost = 0;
  for (const Access& access : nest.accesses) {
    const bool is_scattered = StrideOf(access, loop.var) == Stride::kOther;
    cost += !is_scattered ? 1 : access.is_write ? 2 * lanes : lanes;
  }
  // Partial results have to be combined at the end.
  const double combining = loop.is_independent ? 0 : 2.0 * lanes / loop.extent;
  return cost / std::min<int64_t>(loop.extent, lanes) + combining;
}

const NestLoop* ChooseVectorLoop(const Nest& nest, int lanes, bool strict_fp) {
  const auto moves_result = [&](const NestLoop& loop) {
    return nest.block->IndexMentions(loop.var);
  };
  const bool reduces = nest.block && IsReorderableReduction(nest.block->path.back(), strict_fp) &&
                       absl::c_none_of(nest.Loops(false), moves_result);
  const NestLoop* best = nullptr;
  for (const NestLoop& loop : nest.loops) {
    if (loop.extent < 2 || (!loop.is_independent && !reduces)) continue;
    if (best == nullptr || VectorCost(nest, loop, lanes) <= VectorCost(nest, *best, lanes))
      best = &loop;
  }
  return best;
}

bool IsScattered(const Nest& nest, const NestLoop& vector) {
  return absl::c_any_of(nest.accesses,
                        [&](const Access& a) { return StrideOf(a, vector.var) == Stride::kOther; });
}

// Each lane of a scattered access is an instruction of its own, so wide vectors only swell the
// code.
int64_t WidthOf(const Nest& nest, const NestLoop& vector, int lanes, bool accumulates) {
  if (IsScattered(nest, vector)) return std::min(lanes, kMaxScatteredLanes);
  return accumulates ? std::max(lanes, std::min(lanes * kAccumulators, kMaxAccumulatedLanes))
                     : lanes;
}

// The loop along which a scattered access is contiguous, as in a transpose. Or null.
const NestLoop* FindCrossLoop(const Nest& nest, const NestLoop& vector) {
  for (const Access& access : nest.accesses) {
    for (const NestLoop& loop : nest.loops) {
      const bool crosses = StrideOf(access, vector.var) == Stride::kOther &&
                           StrideOf(access, loop.var) == Stride::kUnit;
      if (crosses && loop.is_independent && loop.extent > kCrossTile) return &loop;
    }
  }
  return nullptr;
}

// Unrolls the innermost of `loops` while they are as small as a filter's window.
absl::Status UnrollWindow(Schedule& schedule, const std::vector<NestLoop>& loops) {
  int64_t size = 1;
  for (const NestLoop& loop : std::views::reverse(loops)) {
    size *= std::max<int64_t>(loop.extent, 1);
    if (!loop.is_constant || size > kMaxUnrolledWindow) break;
    TENON_TRY(schedule.Unroll(loop.var));
  }
  return absl::OkStatus();
}

// Each returns the independent loops, which it leaves outermost.

absl::StatusOr<std::vector<Var>> VectorizeAcross(Schedule& schedule, const Nest& nest,
                                                 const NestLoop& vector, int lanes) {
  const std::vector<NestLoop> dependent = nest.Loops(false);

  const int64_t width = std::min<int64_t>(WidthOf(nest, vector, lanes, !dependent.empty()),
                                          std::bit_ceil<uint64_t>(vector.extent));
  const auto [strips, lane] = TENON_TRY(schedule.Split(vector.var, width));
  std::vector<Var> outer = VarsOfLoops(nest.Loops(true));
  *absl::c_find(outer, vector.var) = strips;
  if (const NestLoop* cross = FindCrossLoop(nest, vector)) {
    const auto [tiles, inside] = TENON_TRY(schedule.Split(cross->var, kCrossTile, Tail::kShorten));
    *absl::c_find(outer, cross->var) = tiles;
    outer.push_back(inside);
  }
  std::vector<Var> order = outer;
  for (const NestLoop& loop : dependent) order.push_back(loop.var);
  order.push_back(lane);
  TENON_TRY(schedule.Reorder(order));
  if (nest.block && !dependent.empty()) {
    // Refused for a scan or a stencil in place, which then works in memory.
    const auto copies =
        schedule.CacheWritePacked(nest.block->block().name, outer.back(), /*pad=*/false);
    for (const std::string& copy : copies.value_or(std::vector<std::string>()))
      TENON_TRY(VectorizeInnermost(schedule, copy, width));
    if (!IsScattered(nest, vector)) TENON_TRY(UnrollWindow(schedule, dependent));
  }
  TENON_TRY(schedule.Vectorize(lane));
  return outer;
}

absl::StatusOr<std::vector<Var>> VectorizeAlong(Schedule& schedule, const Nest& nest,
                                                const NestLoop& vector, int lanes) {
  const int64_t width = std::min<int64_t>(WidthOf(nest, vector, lanes, true),
                                          std::bit_floor<uint64_t>(vector.extent));
  const auto [strips, lane] = TENON_TRY(schedule.Split(vector.var, width));
  std::vector<Var> outer = VarsOfLoops(nest.Loops(true));
  std::vector<Var> order = outer;
  for (const NestLoop& loop : nest.Loops(false))
    order.push_back(loop.var == vector.var ? strips : loop.var);
  order.push_back(lane);
  TENON_TRY(schedule.Reorder(order));
  for (const std::string& block :
       TENON_TRY(schedule.SplitAccumulator(nest.block->block().name, lane))) {
    TENON_TRY(VectorizeInnermost(schedule, block, width));
  }
  TENON_TRY(schedule.Vectorize(lane));
  return outer;
}

}  // namespace

absl::Status ScheduleByDefault(Schedule& schedule, const Nest& nest, const CpuDescription& cpu,
                               bool may_use_threads) {
  const int lanes = std::max(cpu.vector_bytes / nest.widest_bytes, 2);
  const NestLoop* vector = ChooseVectorLoop(nest, lanes, schedule.strict_fp());
  if (vector == nullptr) return absl::InvalidArgumentError("no loop can be a vector");
  const std::vector<Var> outer = TENON_TRY(vector->is_independent ? VectorizeAcross(schedule, nest, *vector, lanes)
                                                                  : VectorizeAlong(schedule, nest, *vector, lanes));
  if (!may_use_threads || !IsWorthThreads(nest.Iterations())) return absl::OkStatus();
  return Parallelize(schedule, outer, int64_t{kTasksPerThread} * cpu.threads);
}

absl::Status ParallelizeInPlace(Schedule& schedule, const Nest& nest, const CpuDescription& cpu) {
  const auto is_independent = [](const NestLoop& loop) { return loop.is_independent; };
  const auto first = absl::c_find_if(nest.loops, is_independent);
  if (first == nest.loops.end()) return absl::InvalidArgumentError("no loop is independent");
  return Parallelize(
      schedule, VarsOfLoops({first, std::find_if_not(first, nest.loops.end(), is_independent)}),
      int64_t{kTasksPerThread} * cpu.threads);
}

}  // namespace tenon::autoschedule
