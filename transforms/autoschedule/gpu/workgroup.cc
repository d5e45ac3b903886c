#include "tenon/transforms/autoschedule/gpu/workgroup.h"

#include <algorithm>
#include <optional>

#include "absl/algorithm/container.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/gpu/gpu_setting.h"
#include "tenon/transforms/schedule/common/scopes.h"

namespace tenon::autoschedule {
namespace {

constexpr int kMaxUnrolledRounds = 8;

// How many neighbouring iterations a thread should take: enough for a whole load of each array.
int64_t LanesFor(const Nest& nest, const NestLoop& loop, int64_t spare) {
  int64_t lanes = 1;
  for (const Access& access : nest.accesses) {
    if (!access.buffer || WantsShared(access.buffer) || !IsDense(access, loop.var)) continue;
    // Where it packs several into an element, the step is no whole number.
    lanes = std::max<int64_t>(lanes, StepOf(access, loop.var) ? kGpuLanes : 2 * kGpuLanes);
  }
  while (lanes > 1 && (!loop.is_constant || loop.extent % lanes != 0 || lanes > spare)) lanes /= 2;
  return lanes;
}

// Fuses the loops, less `lanes` iterations of the last, which become a vector.
absl::StatusOr<Var> FuseRoundVectors(Schedule& schedule, const std::vector<NestLoop>& loops,
                                     int64_t lanes) {
  std::vector<Var> vars = VarsOfLoops(loops);
  if (lanes > 1) {
    const auto [vectors, lane] = TENON_TRY(schedule.Split(vars.back(), lanes));
    TENON_TRY(schedule.Vectorize(lane));
    vars.back() = vectors;
  }
  return FuseAll(schedule, vars);
}

absl::Status UnrollIfShort(Schedule& schedule, const Var& rounds) {
  const NestLoop loop = TENON_TRY(Measure(schedule, rounds));
  return loop.is_constant && loop.extent <= kMaxUnrolledRounds ? schedule.Unroll(rounds)
                                                               : absl::OkStatus();
}

}  // namespace

absl::StatusOr<Var> FuseAll(Schedule& schedule, const std::vector<Var>& loops) {
  return loops.size() == 1 ? loops.front() : schedule.Fuse(loops);
}

std::vector<NestLoop> ContiguousLast(std::vector<NestLoop> loops,
                                     const std::vector<Access>& accesses) {
  const auto contiguous = [&](const NestLoop& loop) {
    return absl::c_count_if(accesses, [&](const Access& access) {
      return StrideOf(access, loop.var) == Stride::kUnit;
    });
  };
  absl::c_stable_sort(
      loops, [&](const NestLoop& a, const NestLoop& b) { return contiguous(a) < contiguous(b); });
  return loops;
}

absl::StatusOr<Var> DealOut(Schedule& schedule, const Var& loop, const Team& team) {
  const std::vector<Var> parts =
      TENON_TRY(schedule.Split(loop, Factors{std::nullopt, team.down, team.across}));
  if (team.down > 1) TENON_TRY(schedule.Bind(parts[1], kThreadsDown));
  TENON_TRY(schedule.Bind(parts[2], kThreadsAcross));
  TENON_TRY(UnrollIfShort(schedule, parts[0]));
  return parts[2];
}

absl::Status ReduceAcross(Schedule& schedule, const Nest& nest, const std::vector<NestLoop>& steps,
                          int64_t threads) {
  const Var all = TENON_TRY(
      FuseRoundVectors(schedule, steps, LanesFor(nest, steps.back(), Product(steps) / threads)));
  const auto [rounds, thread] = TENON_TRY(schedule.Split(all, threads));
  TENON_TRY(schedule.Reorder({thread, rounds}));
  TENON_TRY(schedule.Bind(thread, kThreadsAcross));
  return UnrollIfShort(schedule, rounds);
}

absl::Status ShareInWorkgroup(Schedule& schedule, const std::string& block, const Var& at,
                              const Team& team) {
  const std::vector<Var> loops = TENON_TRY(LoopsInside(schedule, block, at));
  if (loops.empty()) return absl::OkStatus();
  const Nest nest = TENON_TRY(Nest::At(schedule, loops[0]));
  std::vector<Access> far = nest.accesses;
  std::erase_if(far,
                [](const Access& access) { return !access.buffer || WantsShared(access.buffer); });
  const std::vector<NestLoop> points = ContiguousLast(nest.IndependentLoops(), far);
  const std::vector<NestLoop> steps = ContiguousLast(nest.DependentLoops(), nest.accesses);
  std::vector<Var> order = VarsOfLoops(points);
  absl::c_copy(VarsOfLoops(steps), std::back_inserter(order));
  TENON_TRY(schedule.Reorder(order));
  if (points.empty() || (!steps.empty() && Product(points) < team.size() / 2)) {
    if (!points.empty() && team.down > 1) {
      const Var rows = TENON_TRY(FuseAll(schedule, VarsOfLoops(points)));
      TENON_TRY(schedule.Bind(TENON_TRY(schedule.Split(rows, team.down)).second, kThreadsDown));
    }
    return ReduceAcross(schedule, nest, steps, team.across);
  }
  const int64_t lanes =
      steps.empty() ? LanesFor(nest, points.back(), Product(points) / team.size()) : 1;
  return DealOut(schedule, TENON_TRY(FuseRoundVectors(schedule, points, lanes)), team).status();
}

absl::StatusOr<Buffer> MakeShared(Schedule& schedule, const std::string& block) {
  TENON_TRY(schedule.SetScope(block, TENON_TRY(schedule.BufferOf(block, Direction::kWrite, 0)),
                              "shared"));
  return schedule.BufferOf(block, Direction::kWrite, 0);
}

}  // namespace tenon::autoschedule
