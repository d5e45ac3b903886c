#include "tenon/transforms/autoschedule/gpu/gpu_tile.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>
#include <utility>

#include "tenon/transforms/autoschedule/common/sizes.h"

namespace tenon::autoschedule {
namespace {

// About as many workgroups as a large GPU runs side by side. Fewer take just as long.
constexpr double kEnoughWorkgroups = 128;
// The time of one load, in multiply-adds.
constexpr double kGlobalLoadCost = 12;
constexpr double kSharedLoadCost = 1;
// The bytes of a row that are staged at a time for cooperative matrices. More means fewer barriers,
// but takes more shared memory.
constexpr int64_t kMatrixRowBytes = 64;
// How much longer matrices take if they must wait for each load. A second buffer may mean a smaller
// tile.
constexpr double kSingleBufferCost = 1.25;

int64_t TunedOr(int tuned, int64_t usual) {
  return tuned > 0 ? std::bit_floor<unsigned>(tuned) : usual;
}

// The time for one step of the reduction in all workgroups, in multiply-adds.
double TimeOf(const ContractionShape& shape, int64_t height, int64_t width, double shared_loads) {
  const double workgroups =
      1.0 * shape.batches * CeilDiv(shape.rows, height) * CeilDiv(shape.columns, width);
  return std::max(workgroups, kEnoughWorkgroups) *
         (height * width + kGlobalLoadCost * (height + width) + kSharedLoadCost * shared_loads);
}

// A software device runs threads as the lanes of a vector, so a load is a gather unless all of them
// use the same address. The threads form a single row, which makes that true of the loads of A.
GpuTile TileForSoftware(const ContractionShape& shape, const GpuConfig& config) {
  const int64_t columns = TunedOr(config.tuning.thread_columns, kGpuLanes);
  const int64_t across = config.Threads(
      std::min<int64_t>(std::bit_ceil<uint64_t>(CeilDiv(shape.columns, columns)), 16));
  return {{1, across}, EvenPartSize(shape.rows, TunedOr(config.tuning.thread_rows, 16)), columns};
}

}  // namespace

int64_t StagedBytesPerStep(const GpuTile& tile, const ContractionShape& shape) {
  return (tile.height() + tile.width()) * shape.element_bytes + 2 * kRowPaddingBytes;
}

GpuTile ChooseGpuTile(const ContractionShape& shape, const GpuConfig& config) {
  if (!config.UsesSharedMemory()) return TileForSoftware(shape, config);
  const Tuning& tuning = config.tuning;
  const int64_t columns = TunedOr(tuning.thread_columns, kGpuLanes);
  GpuTile best{{1, 1}, 1, columns};
  double least = std::numeric_limits<double>::infinity();
  for (int64_t across = 4; across <= 32; across *= 2) {
    for (int64_t down = 1;
         down * across <= config.Threads(256) && down <= config.gpu.max_workgroup_size[1];
         down *= 2) {
      for (const int64_t rows : {16, 8, 4, 2, 1}) {
        const GpuTile tile{{down, across}, TunedOr(tuning.thread_rows, rows), columns};
        // A workgroup of fewer than 64 threads leaves a part of its core idle.
        const double idleness = std::max(1.0, 64.0 / tile.threads.size());
        const double time = idleness * TimeOf(shape, tile.height(), tile.width(),
                                              tile.threads.size() * (tile.rows + columns));
        if (time < least && tile.height() <= 128) std::tie(least, best) = std::pair(time, tile);
      }
    }
  }
  const int64_t group = std::max(4 / shape.element_bytes, 1);
  const int64_t step_bytes = StagedBytesPerStep(best, shape);
  best.steps = std::min<int64_t>(TunedOr(tuning.staged_steps, kMostSteps * group),
                                 std::bit_ceil<uint64_t>(std::max(shape.depth, group)));
  best.is_double_buffered = tuning.double_buffering >= 0 && shape.depth > best.steps;
  while (best.steps >= group &&
         best.steps * step_bytes * (best.is_double_buffered ? 2 : 1) > config.gpu.max_shared_bytes)
    best.steps /= 2;
  if (best.steps < group) best.steps = 0;
  return best;
}

GpuTile ChooseTileInWorkgroup(const ContractionShape& shape, int64_t threads, int operands) {
  constexpr int64_t kMostAcross = 32;
  constexpr int64_t kMostRows = 8;
  const auto covering = [](int64_t count, int64_t each, int64_t most) {
    return std::min<int64_t>(std::bit_ceil<uint64_t>(CeilDiv(count, each)), most);
  };
  const int64_t across = covering(shape.columns, kGpuLanes, std::min(kMostAcross, threads));
  // A taller tile would have its operands' temporaries grow with it.
  const int64_t down = covering(shape.rows, 1, threads / across);
  GpuTile tile{{down, across}, covering(shape.rows, down, kMostRows), kGpuLanes};
  // Each further read of an operand may be staged beside the first.
  const int64_t fitting =
      kStagingBytesInWorkgroup / (StagedBytesPerStep(tile, shape) * (operands - 1));
  // Half as many steps in two buffers need no more barriers, but fewer steps than that do.
  tile.is_double_buffered = fitting >= kMostSteps;
  tile.steps = std::min<int64_t>(
      std::bit_floor<uint64_t>(fitting / (tile.is_double_buffered ? 2 : 1)), kMostSteps);
  return tile;
}

std::optional<GpuTile> ChooseMatrixTile(const ContractionShape& shape, const MatrixShape& matrix,
                                        const GpuConfig& config) {
  const int64_t bytes = matrix.operand.bytes();
  const int64_t steps =
      std::max(matrix.k, TunedOr(config.tuning.staged_steps, kMatrixRowBytes / bytes));
  std::optional<GpuTile> best;
  double least = std::numeric_limits<double>::infinity();
  for (int64_t height = matrix.m; height <= 8 * matrix.m; height *= 2) {
    for (int64_t width = matrix.n; width <= 8 * matrix.n; width *= 2) {
      const int64_t fragments = height / matrix.m * (width / matrix.n);
      const int64_t threads = std::min(config.Threads(4 * config.gpu.subgroup_size),
                                       fragments * config.gpu.subgroup_size);
      const int64_t operands = (height + width) * (steps * bytes + kRowPaddingBytes);
      const int64_t spare = config.gpu.max_shared_bytes - height * width * 4;
      const bool is_double_buffered =
          config.tuning.double_buffering >= 0 && shape.depth > steps && 2 * operands <= spare;
      const double time =
          TimeOf(shape, height, width, 0) * (is_double_buffered ? 1 : kSingleBufferCost);
      if (time >= least || operands > spare || threads < config.gpu.subgroup_size) continue;
      least = time;
      best = {{1, threads}, height, width, steps, is_double_buffered};
    }
  }
  return best;
}

}  // namespace tenon::autoschedule
