#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/common/vector_plan.h"
#include "tenon/transforms/autoschedule/gpu/gpu_tile.h"

namespace tenon::autoschedule {
namespace {

// The usual size of a workgroup, and the largest that every Vulkan device allows.
constexpr int64_t kThreads = 128;

// Shorter parts of a split reduction do not repay the second dispatch that combines them.
constexpr int64_t kMinStepsPerPart = 256;
// A row gets more threads only while each keeps this many steps, beside which combining is cheap.
constexpr int64_t kStepsPerThread = 32;
// The side of a transposition's tile: long enough to coalesce a row, and small in shared memory.
constexpr int64_t kTransposeTile = 32;
// The most reduction steps to unroll. Unrolling saves a window's loop overhead, and costs code.
constexpr int kMaxUnrolledWindow = 32;
// The results that one thread of a contraction has, roughly.
constexpr int kResultsPerThread = 16;

absl::Status BindPoints(Schedule& schedule, const Var& points, int64_t threads) {
  const NestLoop all = TENON_TRY(MeasureLoop(schedule, points));
  const auto [workgroup, thread] = TENON_TRY(schedule.Split(
      points, all.is_constant ? std::clamp<int64_t>(all.extent, 1, threads) : threads));
  TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
  return schedule.Bind(thread, kThreadX);
}

// A thread takes a vector, and the rows that read the same elements.
absl::Status ScheduleThreadPerVector(Schedule& schedule, const Nest& nest,
                                     const GpuConfig& config) {
  // The CPU's planner serves, given a machine with the vectors and registers of one thread.
  CpuConfig thread{{.vector_bytes = kGpuLanes * nest.widest_bytes, .vector_registers = 16},
                   config.tuning};
  thread.tuning.accumulators = 1;
  const VectorPlan plan = TENON_TRY(PlanVectors(nest, thread, /*strict_fp=*/true));
  if (!plan.vector.is_independent) return Refusal("the best loop to vectorize is a reduction");
  if (!plan.vector.is_constant || plan.vector.extent % plan.width != 0)
    return Refusal("the loop to vectorize is not known to be a multiple of ", plan.width, " long");
  std::vector<Var> outer = VarsOfLoops(nest.IndependentLoops());
  std::vector<Var> inner = VarsOfLoops(nest.DependentLoops());
  int64_t each = plan.width;
  for (const auto& [loop, count] : plan.unrolled) {
    const auto [groups, row] = TENON_TRY(schedule.Split(loop.var, count));
    *absl::c_find(outer, loop.var) = groups;
    inner.push_back(row);
    each *= count;
  }
  if (TripCount(nest.IndependentLoops()) / each < config.EnoughThreads())
    return Refusal("that would leave too few threads to fill the device");
  const auto [vectors, lane] = TENON_TRY(schedule.Split(plan.vector.var, plan.width));
  std::erase(outer, plan.vector.var);
  outer.push_back(vectors);
  TENON_TRY(schedule.Reorder(Concat({outer, inner, {lane}})));
  const Var points = TENON_TRY(FuseAll(schedule, outer));
  const std::string& block = nest.BlockName();
  const std::vector<NestLoop> steps = nest.DependentLoops();
  int expanded = plan.unrolled.size() + 1;
  if (!steps.empty()) {
    const std::vector<std::string> readers = TENON_TRY(schedule.ConsumersOf(block));
    const std::vector<std::string> copies =
        TENON_TRY(schedule.CacheWritePacked(block, points, /*pad=*/false));
    InlineEpilogue(schedule, readers);
    TENON_TRY(ExpandTiles(schedule, copies, expanded));
    if (TripCount(steps) <= kMaxUnrolledWindow) expanded += steps.size();
  }
  TENON_TRY(ExpandTiles(schedule, {block}, expanded));
  return BindPoints(schedule, points, config.Threads(kThreads));
}

}  // namespace

absl::Status ScheduleThreadPerPoint(Schedule& schedule, const Nest& nest, const GpuConfig& config) {
  if (config.tuning.thread_columns != 1 && nest.block &&
      schedule.TryRule("thread for each vector", {nest.BlockName()}, [&](Schedule& trial) {
        return ScheduleThreadPerVector(trial, nest, config);
      }))
    return absl::OkStatus();
  std::vector<NestLoop> points = ContiguousLast(nest.IndependentLoops(), nest.accesses);
  // If the loops cannot be reordered, only the independent ones that are outermost go to threads.
  if (!schedule.Reorder(Concat({VarsOfLoops(points), VarsOfLoops(nest.DependentLoops())})).ok())
    points = {nest.loops.begin(), absl::c_find_if(nest.loops, [](const NestLoop& loop) {
                return !loop.is_independent;
              })};
  // Fuses as many as it can: a loop whose bounds depend on an outer one stays inside the thread.
  absl::StatusOr<Var> fused = Refusal("it has no independent loop that can go outermost");
  for (; !points.empty(); points.pop_back()) {
    fused = FuseAll(schedule, VarsOfLoops(points));
    if (fused.ok()) break;
  }
  // Accumulates in a register. That is refused for a scan, which then accumulates in memory.
  if (nest.block && fused.ok() && points.size() < nest.loops.size() &&
      points.size() == nest.IndependentLoops().size()) {
    const std::vector<std::string> readers = TENON_TRY(schedule.ConsumersOf(nest.BlockName()));
    if (schedule.CacheWritePacked(nest.BlockName(), *fused, /*pad=*/false).ok())
      InlineEpilogue(schedule, readers);
  }
  return BindPoints(schedule, TENON_TRY(fused), config.Threads(kThreads));
}

WorkgroupSize ThreadsForReduction(int64_t steps, const GpuConfig& config) {
  const int64_t across =
      std::min<int64_t>(config.Threads(2 * kThreads),
                        std::max<int64_t>(std::bit_floor<uint64_t>(steps / kStepsPerThread),
                                          std::max<int64_t>(config.gpu.subgroup_size, 32)));
  return {
      std::clamp<int64_t>(config.Threads(kThreads) / across, 1, config.gpu.max_workgroup_size[1]),
      across};
}

bool ReducesAlongMemory(const Nest& nest) {
  const Access* largest = nullptr;
  for (const Access& access : nest.accesses) {
    if (access.buffer && nest.MovesWithReduction(access) &&
        (largest == nullptr || nest.BytesOf(access) > nest.BytesOf(*largest)))
      largest = &access;
  }
  return largest != nullptr && TripCount(nest.DependentLoops()) >= kLongReduction &&
         absl::c_any_of(nest.DependentLoops(),
                        [&](const NestLoop& loop) { return IsDense(*largest, loop.var); });
}

absl::Status ScheduleCooperativeReduction(Schedule& schedule, const Nest& nest,
                                          const GpuConfig& config) {
  const std::vector<NestLoop> points = nest.IndependentLoops();
  const std::vector<NestLoop> steps = ContiguousLast(nest.DependentLoops(), nest.accesses);
  if (!nest.block) return Refusal("its body is not a simple store of one element");
  if (steps.empty()) return Refusal("it reduces over no loop");
  if (TripCount(steps) < kLongReduction)
    return Refusal("the reduction has fewer than ", kLongReduction, " steps");
  if (!MayReorderReduction(nest, schedule.strict_fp()))
    return Refusal("its steps must run in order");
  const bool is_contiguous = ReducesAlongMemory(nest);
  const bool has_few =
      TripCount(points) < (is_contiguous ? config.EnoughThreads() : kLongReduction);
  if (!has_few && !(config.UsesSharedMemory() && is_contiguous))
    return Refusal("it has enough results to give each thread its own");
  TENON_TRY(schedule.Reorder(Concat({VarsOfLoops(points), VarsOfLoops(steps)})));
  const WorkgroupSize threads = ThreadsForReduction(TripCount(steps), config);
  if (!points.empty()) {
    const auto [workgroup, row] =
        TENON_TRY(schedule.Split(TENON_TRY(FuseAll(schedule, VarsOfLoops(points))),
                                 std::clamp<int64_t>(TripCount(points), 1, threads.y)));
    TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
    TENON_TRY(schedule.Bind(row, kThreadY));
  }
  return BindReduction(schedule, nest, steps, threads.x);
}

absl::Status ScheduleTransposition(Schedule& schedule, const Nest& nest, const GpuConfig& config) {
  if (!nest.block) return Refusal("its body is not a simple store of one element");
  if (!nest.DependentLoops().empty()) return Refusal("one of its loops carries a dependence");
  if (!config.UsesSharedMemory()) return Refusal("shared memory is not used on this device");
  const auto along = [&](const Access& access) {
    return absl::c_find_if(nest.loops, [&](const NestLoop& loop) {
      return loop.extent >= kTransposeTile / 2 && StrideOf(access, loop.var) == Stride::kUnit;
    });
  };
  const auto across = along(nest.Write());
  if (across == nest.loops.end()) return Refusal("it writes contiguously along no long loop");
  const auto read = absl::c_find_if(nest.accesses, [&](const Access& access) {
    return access.buffer && along(access) != nest.loops.end() && VariesWith(access, across->var) &&
           !IsDense(access, across->var);
  });
  if (read == nest.accesses.end()) return Refusal("no long operand is read transposed");
  const Var down = along(*read)->var;
  std::vector<Var> order = VarsOfLoops(nest.loops);
  std::erase_if(order, [&](const Var& var) { return var == down || var == across->var; });
  const auto [squares_down, row] = TENON_TRY(schedule.Split(down, kTransposeTile));
  const auto [squares_across, column] = TENON_TRY(schedule.Split(across->var, kTransposeTile));
  order.insert(order.end(), {squares_down, squares_across, row, column});
  TENON_TRY(schedule.Reorder(order));
  const Var workgroup = TENON_TRY(schedule.Fuse({order.begin(), order.end() - 2}));
  const std::string& block = nest.BlockName();
  const std::string copy =
      TENON_TRY(schedule.CacheReadPacked(block, read->buffer, workgroup, {column, row}));
  TENON_TRY(schedule.StorageAlign(copy, TENON_TRY(MakeShared(schedule, copy)), 0, 2, 1));
  TENON_TRY(schedule.Bind(workgroup, kWorkgroups));
  const WorkgroupSize threads{1, config.Threads(kThreads)};
  TENON_TRY(RunCooperatively(schedule, copy, workgroup, threads));
  return RunCooperatively(schedule, block, workgroup, threads);
}

absl::StatusOr<std::string> SplitReduction(Schedule& schedule, const Nest& nest,
                                           const GpuConfig& config) {
  const std::vector<NestLoop> steps = nest.DependentLoops();
  if (steps.empty()) return Refusal("it reduces over no loop");
  if (!MayReorderReduction(nest, schedule.strict_fp()))
    return Refusal("its steps must run in order");
  double threads = TripCount(nest.IndependentLoops());
  int64_t least = kMinStepsPerPart;
  if (IsContraction(nest)) {
    threads /= kResultsPerThread;
  } else if (ReducesAlongMemory(nest)) {
    threads *= 2 * kThreads;
    least *= kStepsPerThread;
  }
  const int64_t wanted = config.tuning.reduction_parts > 0
                             ? config.tuning.reduction_parts
                             : config.EnoughThreads() / std::max(threads, 1.0);
  if (wanted < 2) return Refusal("it has enough results to fill the device");
  // A convolution is split along its channels, since its window is too short to give equal parts.
  const NestLoop& split =
      IsContraction(nest) ? *std::ranges::max_element(steps, {}, &NestLoop::extent) : steps[0];
  if (!split.is_constant) return Refusal("the length of the reduction is symbolic");
  const int64_t unit =
      CeilDiv(least, std::max<int64_t>(TripCount(steps) / std::max<int64_t>(split.extent, 1), 1));
  int64_t size = RoundUp(CeilDiv(split.extent, wanted), unit);
  // Unless the parts are equal and made of whole stages, each step of a contraction needs a guard.
  if (const int64_t stage = std::gcd(split.extent, kMostSteps);
      IsContraction(nest) && size < split.extent)
    size = DivisorNear(split.extent / stage, std::max<int64_t>(size / stage, 1)) * stage;
  if (size >= split.extent) return Refusal("the reduction's loop is too short to split");
  return schedule.RFactor(TENON_TRY(schedule.Split(split.var, size)).first, 0);
}

}  // namespace tenon::autoschedule
