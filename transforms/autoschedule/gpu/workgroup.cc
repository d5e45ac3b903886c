#include "tenon/transforms/autoschedule/gpu/workgroup.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "absl/algorithm/container.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/scopes.h"

namespace tenon::autoschedule {
namespace {

// Unrolling a thread's rounds lets their loads overlap, and costs code and registers.
constexpr int kMaxUnrolledRounds = 8;
constexpr int kMaxUnrolledScalarRounds = 16;

// How many neighbouring iterations a thread should take: enough for a whole vector load of each
// global buffer, but at most `spare`.
int64_t LanesFor(const Nest& nest, const NestLoop& loop, int64_t spare) {
  int64_t lanes = 1;
  for (const Access& access : nest.accesses) {
    if (!access.buffer || WantsShared(access.buffer) || !IsDense(access, loop.var)) continue;
    // An index such as i // 2 has no whole step, and needs more iterations to fill a load.
    lanes = std::max<int64_t>(lanes, StepOf(access, loop.var) ? kGpuLanes : 2 * kGpuLanes);
  }
  while (lanes > 1 && (!loop.is_constant || loop.extent % lanes != 0 || lanes > spare)) lanes /= 2;
  return lanes;
}

// Vectorizes the last loop by `lanes`, and fuses what remains of the loops into one.
absl::StatusOr<Var> VectorizeAndFuse(Schedule& schedule, const std::vector<NestLoop>& loops,
                                     int64_t lanes) {
  std::vector<Var> vars = VarsOfLoops(loops);
  if (lanes > 1) {
    const auto [vectors, lane] = TENON_TRY(schedule.Split(vars.back(), lanes));
    TENON_TRY(schedule.Vectorize(lane));
    vars.back() = vectors;
  }
  return FuseAll(schedule, vars);
}

// Where a copy transposes narrow elements, each thread takes a square of them. It then loads whole
// words, and the driver joins its stores into words again. Returns the loop over the squares, or
// null.
absl::StatusOr<Var> CopyInSquares(Schedule& schedule, const Nest& nest,
                                  const std::vector<NestLoop>& points, int64_t each) {
  const Access write = nest.Write();
  const auto down = absl::c_find_if(
      points, [&](const NestLoop& loop) { return StrideOf(write, loop.var) == Stride::kUnit; });
  const int64_t rows = std::min<int64_t>(std::bit_floor<uint64_t>(each / kGpuLanes), kGpuLanes);
  if (write.buffer->dtype.bits >= 32 || down >= points.end() - 1 || rows < 2 ||
      !down->is_constant || down->extent % rows != 0 ||
      LanesFor(nest, points.back(), each) != kGpuLanes)
    return Var();
  const auto [squares_down, row] = TENON_TRY(schedule.Split(down->var, rows));
  const auto [squares_across, lane] = TENON_TRY(schedule.Split(points.back().var, kGpuLanes));
  // Neighbouring threads go along the rows that they write, which are short, to spread over the
  // banks.
  std::vector<Var> squares = VarsOfLoops(points);
  std::erase(squares, down->var);
  squares.back() = squares_across;
  squares.push_back(squares_down);
  TENON_TRY(schedule.Reorder(Concat({squares, {row, lane}})));
  TENON_TRY(ExpandTiles(schedule, {nest.BlockName()}, 2));
  return schedule.Fuse(squares);
}

}  // namespace

absl::Status UnrollIfShort(Schedule& schedule, const Var& loop) {
  const NestLoop rounds = TENON_TRY(MeasureLoop(schedule, loop));
  const bool is_scalar =
      !Contains<For>(TENON_TRY(PathToLoop(schedule.func(), loop)).back().As<For>()->body,
                     [](const For& inner) { return inner.kind != LoopKind::kThreadBound; });
  return rounds.is_constant &&
                 rounds.extent <= (is_scalar ? kMaxUnrolledScalarRounds : kMaxUnrolledRounds)
             ? schedule.Unroll(loop)
             : absl::OkStatus();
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

absl::Status BindCyclically(Schedule& schedule, const Var& loop, const WorkgroupSize& threads) {
  const std::vector<Var> parts =
      TENON_TRY(schedule.Split(loop, Factors{std::nullopt, threads.y, threads.x}));
  if (threads.y > 1) TENON_TRY(schedule.Bind(parts[1], kThreadY));
  TENON_TRY(schedule.Bind(parts[2], kThreadX));
  return UnrollIfShort(schedule, parts[0]);
}

absl::Status BindReduction(Schedule& schedule, const Nest& nest, const std::vector<NestLoop>& steps,
                           int64_t threads) {
  const Var all = TENON_TRY(
      VectorizeAndFuse(schedule, steps, LanesFor(nest, steps.back(), TripCount(steps) / threads)));
  const auto [rounds, thread] = TENON_TRY(schedule.Split(all, threads));
  TENON_TRY(schedule.Reorder({thread, rounds}));
  TENON_TRY(schedule.Bind(thread, kThreadX));
  return UnrollIfShort(schedule, rounds);
}

absl::Status RunCooperatively(Schedule& schedule, const std::string& block, const Var& at,
                              const WorkgroupSize& threads, bool short_rows) {
  const std::vector<Var> loops = TENON_TRY(LoopsInside(schedule, block, at));
  if (loops.empty()) return absl::OkStatus();
  const Nest nest = TENON_TRY(Nest::At(schedule, loops[0]));
  std::vector<Access> global = nest.accesses;
  std::erase_if(global,
                [](const Access& access) { return !access.buffer || WantsShared(access.buffer); });
  const std::vector<NestLoop> points = ContiguousLast(nest.IndependentLoops(), global);
  const std::vector<NestLoop> steps = ContiguousLast(nest.DependentLoops(), nest.accesses);
  TENON_TRY(schedule.Reorder(Concat({VarsOfLoops(points), VarsOfLoops(steps)})));
  if (points.empty() || (!steps.empty() && !short_rows && TripCount(points) < threads.size() / 2)) {
    if (!points.empty() && threads.y > 1) {
      const Var rows = TENON_TRY(FuseAll(schedule, VarsOfLoops(points)));
      TENON_TRY(schedule.Bind(TENON_TRY(schedule.Split(rows, threads.y)).second, kThreadY));
    }
    return BindReduction(schedule, nest, steps, threads.x);
  }
  const int64_t each = steps.empty() ? TripCount(points) / threads.size() : 1;
  if (const Var squares = TENON_TRY(CopyInSquares(schedule, nest, points, each)))
    return BindCyclically(schedule, squares, threads);
  const int64_t lanes = LanesFor(nest, points.back(), each);
  const Var fused = TENON_TRY(VectorizeAndFuse(schedule, points, lanes));
  if (!steps.empty()) schedule.CacheWritePacked(block, fused, /*pad=*/false).IgnoreError();
  return BindCyclically(schedule, fused, threads);
}

void InlineEpilogue(Schedule& schedule, const std::vector<std::string>& readers) {
  if (readers.size() != 1) return;
  schedule.TryRule("epilogue", readers, [&](Schedule& trial) -> absl::Status {
    TENON_TRY(Nest::Around(trial, readers[0]));
    return trial.ReverseComputeInline(readers[0]);
  });
}

absl::StatusOr<Buffer> MakeShared(Schedule& schedule, const std::string& block) {
  TENON_TRY(schedule.SetScope(block, TENON_TRY(schedule.BufferOf(block, Direction::kWrite, 0)),
                              "shared"));
  return schedule.BufferOf(block, Direction::kWrite, 0);
}

}  // namespace tenon::autoschedule
