#include "tenon/transforms/autoschedule/gpu_rule.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/try.h"

namespace tenon::autoschedule {
namespace {

constexpr int64_t kThreads = 128;
// A reduction shorter than this does not repay the barriers.
constexpr int64_t kLongReduction = 2 * kThreads;
// Fewer threads than this leave a GPU mostly idle.
constexpr int64_t kEnoughThreads = 1 << 14;
// A software device has a few cores, and its barriers are slow.
constexpr int64_t kEnoughSoftwareThreads = 64;

constexpr ThreadAxis kWorkgroups{ThreadLevel::kWorkgroup, 0};
constexpr ThreadAxis kThreadsOfWorkgroup{ThreadLevel::kThread, 0};

double PointsOf(const std::vector<NestLoop>& loops) {
  return absl::c_accumulate(
      loops, 1.0, [](double product, const NestLoop& loop) { return product * loop.extent; });
}

int64_t ThreadsFor(double points, const GpuDescription& gpu) {
  const int64_t most = std::min({kThreads, gpu.max_invocations, gpu.max_workgroup_size[0]});
  return static_cast<int64_t>(std::clamp<double>(points, 1, most));
}

// Puts last the loop along which the most accesses are contiguous, so that neighbouring threads
// touch neighbouring memory.
std::vector<NestLoop> ContiguousLast(std::vector<NestLoop> loops, const Nest& nest) {
  const auto contiguous = [&](const NestLoop& loop) {
    return absl::c_count_if(nest.accesses, [&](const Access& access) {
      return StrideOf(access, loop.var) == Stride::kUnit;
    });
  };
  absl::c_stable_sort(
      loops, [&](const NestLoop& a, const NestLoop& b) { return contiguous(a) < contiguous(b); });
  return loops;
}

absl::StatusOr<Var> FuseAll(Schedule& schedule, const std::vector<NestLoop>& loops) {
  return loops.size() == 1 ? loops.front().var : schedule.Fuse(VarsOfLoops(loops));
}

}  // namespace

absl::Status ScheduleThreadPerPoint(Schedule& schedule, const Nest& nest,
                                    const GpuDescription& gpu) {
  std::vector<NestLoop> points = ContiguousLast(nest.Loops(true), nest);
  std::vector<Var> order = VarsOfLoops(points);
  absl::c_copy(VarsOfLoops(nest.Loops(false)), std::back_inserter(order));
  if (!schedule.Reorder(order).ok())
    points = {nest.loops.begin(), absl::c_find_if(nest.loops, [](const NestLoop& loop) {
                return !loop.is_independent;
              })};
  // An inner loop's bounds may depend on an outer one.
  absl::StatusOr<Var> fused = absl::InvalidArgumentError("no loop is independent");
  for (; !points.empty(); points.pop_back()) {
    fused = FuseAll(schedule, points);
    if (fused.ok()) break;
  }
  const bool is_constant =
      absl::c_all_of(points, [](const NestLoop& loop) { return loop.is_constant; });
  const auto [workgroup, thread] = TENON_TRY(schedule.Split(TENON_TRY(fused), ThreadsFor(is_constant ? PointsOf(points) : kThreads, gpu)));
  // Accumulates in a register. It is refused for a scan, which then works in memory.
  if (nest.block && points.size() < nest.loops.size() && points.size() == nest.Loops(true).size()) {
    schedule.CacheWritePacked(nest.block->block().name, thread, /*pad=*/false).IgnoreError();
  }
  TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
  return schedule.Bind(thread, kThreadsOfWorkgroup);
}

absl::Status ScheduleWorkgroupPerPoint(Schedule& schedule, const Nest& nest,
                                       const GpuDescription& gpu) {
  const std::vector<NestLoop> points = nest.Loops(true);
  const std::vector<NestLoop> steps = ContiguousLast(nest.Loops(false), nest);
  const auto moves_result = [&](const NestLoop& loop) {
    return nest.block->IndexMentions(loop.var);
  };
  if (!nest.block || PointsOf(steps) < kLongReduction || absl::c_any_of(steps, moves_result) ||
      PointsOf(points) >= (gpu.is_software ? kEnoughSoftwareThreads : kEnoughThreads)) {
    return absl::InvalidArgumentError("it is no long reduction with few results");
  }
  std::vector<Var> order = VarsOfLoops(points);
  absl::c_copy(VarsOfLoops(steps), std::back_inserter(order));
  TENON_TRY(schedule.Reorder(order));
  const auto [rounds, thread] =
      TENON_TRY(schedule.Split(TENON_TRY(FuseAll(schedule, steps)), ThreadsFor(kThreads, gpu)));
  TENON_TRY(schedule.Reorder({thread, rounds}));
  if (!points.empty()) TENON_TRY(schedule.Bind(TENON_TRY(FuseAll(schedule, points)), kWorkgroups));
  return schedule.Bind(thread, kThreadsOfWorkgroup);
}

}  // namespace tenon::autoschedule
