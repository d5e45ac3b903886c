#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/common/vector_plan.h"

namespace tenon::autoschedule {
namespace {

constexpr int64_t kThreads = 128;
// A reduction shorter than these does not repay combining the threads' parts, or a second dispatch.
constexpr int64_t kLongReduction = 64;
constexpr int64_t kLeastPart = 256;
constexpr int64_t kStepsPerThread = 32;
constexpr int64_t kSquare = 32;
constexpr int kMaxUnrolledWindow = 32;
// The results that one thread of a contraction has, roughly.
constexpr int kResultsPerThread = 16;

absl::Status BindPoints(Schedule& schedule, const Var& points, int64_t threads) {
  const NestLoop all = TENON_TRY(Measure(schedule, points));
  const auto [workgroup, thread] = TENON_TRY(schedule.Split(
      points, all.is_constant ? std::clamp<int64_t>(all.extent, 1, threads) : threads));
  TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
  return schedule.Bind(thread, kThreadsAcross);
}

// A thread takes a vector, and the rows that read the same elements.
absl::Status ScheduleThreadPerTile(Schedule& schedule, const Nest& nest,
                                   const GpuSetting& setting) {
  Setting lanes{{.vector_bytes = kGpuLanes * nest.widest_bytes, .vector_registers = 16},
                setting.tuning};
  lanes.tuning.accumulators = 1;
  const std::optional<VectorPlan> plan = PlanVectors(nest, lanes, /*strict_fp=*/true);
  if (!plan || !plan->vector.is_independent || !plan->vector.is_constant ||
      plan->vector.extent % plan->width != 0)
    return absl::InvalidArgumentError("no loop makes whole vectors");
  std::vector<Var> outer = VarsOfLoops(nest.IndependentLoops());
  std::vector<Var> inner = VarsOfLoops(nest.DependentLoops());
  int64_t each = plan->width;
  for (const auto& [loop, count] : plan->unrolled) {
    const auto [groups, row] = TENON_TRY(schedule.Split(loop.var, count));
    *absl::c_find(outer, loop.var) = groups;
    inner.push_back(row);
    each *= count;
  }
  if (Product(nest.IndependentLoops()) / each < setting.EnoughThreads())
    return absl::InvalidArgumentError("too few threads would be left");
  const auto [vectors, lane] = TENON_TRY(schedule.Split(plan->vector.var, plan->width));
  std::erase(outer, plan->vector.var);
  outer.push_back(vectors);
  inner.push_back(lane);
  inner.insert(inner.begin(), outer.begin(), outer.end());
  TENON_TRY(schedule.Reorder(inner));
  const Var points = TENON_TRY(FuseAll(schedule, outer));
  const std::string& block = nest.block->block().name;
  const std::vector<NestLoop> steps = nest.DependentLoops();
  int expanded = plan->unrolled.size() + 1;
  if (!steps.empty()) {
    for (const std::string& copy :
         TENON_TRY(schedule.CacheWritePacked(block, points, /*pad=*/false)))
      TENON_TRY(ExpandTile(schedule, copy, expanded));
    if (Product(steps) <= kMaxUnrolledWindow) expanded += steps.size();
  }
  TENON_TRY(ExpandTile(schedule, block, expanded));
  return BindPoints(schedule, points, setting.Threads(kThreads));
}

}  // namespace

absl::Status ScheduleThreadPerPoint(Schedule& schedule, const Nest& nest,
                                    const GpuSetting& setting) {
  if (setting.tuning.thread_columns != 1 && nest.block &&
      schedule.TryRule("thread for each vector", {nest.block->block().name}, [&](Schedule& trial) {
        return ScheduleThreadPerTile(trial, nest, setting);
      }))
    return absl::OkStatus();
  std::vector<NestLoop> points = ContiguousLast(nest.IndependentLoops(), nest.accesses);
  std::vector<Var> order = VarsOfLoops(points);
  absl::c_copy(VarsOfLoops(nest.DependentLoops()), std::back_inserter(order));
  if (!schedule.Reorder(order).ok())
    points = {nest.loops.begin(), absl::c_find_if(nest.loops, [](const NestLoop& loop) {
                return !loop.is_independent;
              })};
  // An inner loop's bounds may depend on an outer one.
  absl::StatusOr<Var> fused = absl::InvalidArgumentError("no loop is independent");
  for (; !points.empty(); points.pop_back()) {
    fused = FuseAll(schedule, VarsOfLoops(points));
    if (fused.ok()) break;
  }
  // Accumulates in a register. It is refused for a scan, which then works in memory.
  if (nest.block && fused.ok() && points.size() < nest.loops.size() &&
      points.size() == nest.IndependentLoops().size())
    schedule.CacheWritePacked(nest.block->block().name, *fused, /*pad=*/false).IgnoreError();
  return BindPoints(schedule, TENON_TRY(fused), setting.Threads(kThreads));
}

Team TeamForRows(int64_t steps, const GpuSetting& setting) {
  const int64_t across =
      std::min<int64_t>(setting.Threads(2 * kThreads),
                        std::max<int64_t>(std::bit_floor<uint64_t>(steps / kStepsPerThread),
                                          std::max<int64_t>(setting.gpu.subgroup_size, 32)));
  return {
      std::clamp<int64_t>(setting.Threads(kThreads) / across, 1, setting.gpu.max_workgroup_size[1]),
      across};
}

bool ReducesAlongMemory(const Nest& nest) {
  const Access* largest = nullptr;
  for (const Access& access : nest.accesses) {
    if (access.buffer && nest.MovesWithReduction(access) &&
        (largest == nullptr || nest.BytesOf(access) > nest.BytesOf(*largest)))
      largest = &access;
  }
  return largest != nullptr && Product(nest.DependentLoops()) >= kLongReduction &&
         absl::c_any_of(nest.DependentLoops(),
                        [&](const NestLoop& loop) { return IsDense(*largest, loop.var); });
}

absl::Status ScheduleRowPerPoint(Schedule& schedule, const Nest& nest, const GpuSetting& setting) {
  const std::vector<NestLoop> points = nest.IndependentLoops();
  const std::vector<NestLoop> steps = ContiguousLast(nest.DependentLoops(), nest.accesses);
  const auto moves_result = [&](const NestLoop& loop) {
    return nest.block->IndexMentions(loop.var);
  };
  const bool has_few =
      Product(points) < (ReducesAlongMemory(nest) ? setting.EnoughThreads() : kLongReduction);
  if (!nest.block || Product(steps) < kLongReduction || absl::c_any_of(steps, moves_result) ||
      !MayReorderReduction(nest, schedule.strict_fp()) ||
      (!has_few && !(setting.UsesSharedMemory() && ReducesAlongMemory(nest))))
    return absl::InvalidArgumentError("it is no long reduction for a row of threads");
  std::vector<Var> order = VarsOfLoops(points);
  absl::c_copy(VarsOfLoops(steps), std::back_inserter(order));
  TENON_TRY(schedule.Reorder(order));
  const Team team = TeamForRows(Product(steps), setting);
  if (!points.empty()) {
    const auto [workgroup, row] =
        TENON_TRY(schedule.Split(TENON_TRY(FuseAll(schedule, VarsOfLoops(points))),
                                 std::clamp<int64_t>(Product(points), 1, team.down)));
    TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
    TENON_TRY(schedule.Bind(row, kThreadsDown));
  }
  return ReduceAcross(schedule, nest, steps, team.across);
}

absl::Status ScheduleTransposition(Schedule& schedule, const Nest& nest,
                                   const GpuSetting& setting) {
  absl::Status refusal = absl::InvalidArgumentError("it is no transposition");
  if (!nest.block || !nest.DependentLoops().empty() || !setting.UsesSharedMemory()) return refusal;
  const auto along = [&](const Access& access) {
    return absl::c_find_if(nest.loops, [&](const NestLoop& loop) {
      return loop.extent >= kSquare / 2 && StrideOf(access, loop.var) == Stride::kUnit;
    });
  };
  const auto across = along(nest.Write());
  const auto read = absl::c_find_if(nest.accesses, [&](const Access& access) {
    return access.buffer && across != nest.loops.end() && along(access) != nest.loops.end() &&
           VariesWith(access, across->var) && !IsDense(access, across->var);
  });
  if (read == nest.accesses.end()) return refusal;
  const Var down = along(*read)->var;
  std::vector<Var> order = VarsOfLoops(nest.loops);
  std::erase_if(order, [&](const Var& var) { return var == down || var == across->var; });
  const auto [squares_down, row] = TENON_TRY(schedule.Split(down, kSquare));
  const auto [squares_across, column] = TENON_TRY(schedule.Split(across->var, kSquare));
  order.insert(order.end(), {squares_down, squares_across, row, column});
  TENON_TRY(schedule.Reorder(order));
  const Var workgroup = TENON_TRY(schedule.Fuse({order.begin(), order.end() - 2}));
  const std::string& block = nest.block->block().name;
  const std::string copy =
      TENON_TRY(schedule.CacheReadPacked(block, read->buffer, workgroup, {column, row}));
  TENON_TRY(schedule.StorageAlign(copy, TENON_TRY(MakeShared(schedule, copy)), 0, 2, 1));
  TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
  const Team team{1, setting.Threads(kThreads)};
  TENON_TRY(ShareInWorkgroup(schedule, copy, workgroup, team));
  return ShareInWorkgroup(schedule, block, workgroup, team);
}

absl::StatusOr<std::string> SplitReduction(Schedule& schedule, const Nest& nest,
                                           const GpuSetting& setting) {
  const std::vector<NestLoop> steps = nest.DependentLoops();
  if (steps.empty() || !MayReorderReduction(nest, schedule.strict_fp()))
    return absl::InvalidArgumentError("it is no reduction");
  double threads = Product(nest.IndependentLoops());
  int64_t least = kLeastPart;
  if (IsContraction(nest)) {
    threads /= kResultsPerThread;
  } else if (ReducesAlongMemory(nest)) {
    threads *= 2 * kThreads;
    least *= kStepsPerThread;
  }
  const int64_t wanted = setting.tuning.reduction_parts > 0
                             ? setting.tuning.reduction_parts
                             : setting.EnoughThreads() / std::max(threads, 1.0);
  const int64_t unit = Ceil(least, std::max<int64_t>(Product(std::span(steps).subspan(1)), 1));
  const int64_t size = Ceil(Ceil(steps[0].extent, std::max<int64_t>(wanted, 1)), unit) * unit;
  if (wanted < 2 || size >= steps[0].extent || !steps[0].is_constant)
    return absl::InvalidArgumentError("it fills the device as it is");
  return schedule.RFactor(TENON_TRY(schedule.Split(steps[0].var, size)).first, 0);
}

}  // namespace tenon::autoschedule
