#include "tenon/transforms/autoschedule/gpu/gpu_tile.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>
#include <utility>

#include "tenon/transforms/autoschedule/common/sizes.h"

namespace tenon::autoschedule {
namespace {

// About as many as a large GPU runs side by side.
constexpr double kEnoughWorkgroups = 128;
// Multiply-adds in the time of one load: from memory, and from shared memory.
constexpr double kFarLoad = 12;
constexpr double kNearLoad = 1;
constexpr int64_t kMostSteps = 16;
constexpr int64_t kMatrixRowBytes = 64;

int64_t TunedOr(int tuned, int64_t usual) {
  return tuned > 0 ? std::bit_floor<unsigned>(tuned) : usual;
}

double Workgroups(const ContractionShape& shape, int64_t height, int64_t width) {
  return 1.0 * shape.batches * Ceil(shape.rows, height) * Ceil(shape.columns, width);
}

// For each step of the reduction.
double TimeOf(const ContractionShape& shape, int64_t height, int64_t width, double near_loads) {
  return std::max(Workgroups(shape, height, width), kEnoughWorkgroups) *
         (height * width + kFarLoad * (height + width) + kNearLoad * near_loads);
}

// Each load is a gather, but one that all threads make alike. So the threads stand in a row.
GpuTile TileForSoftware(const ContractionShape& shape, const GpuSetting& setting) {
  const int64_t columns = TunedOr(setting.tuning.thread_columns, kGpuLanes);
  const int64_t across =
      setting.Threads(std::min<int64_t>(std::bit_ceil<uint64_t>(Ceil(shape.columns, columns)), 16));
  return {{1, across}, Evenly(shape.rows, TunedOr(setting.tuning.thread_rows, 16)), columns};
}

}  // namespace

GpuTile ChooseGpuTile(const ContractionShape& shape, const GpuSetting& setting) {
  if (!setting.UsesSharedMemory()) return TileForSoftware(shape, setting);
  const Tuning& tuning = setting.tuning;
  const int64_t columns = TunedOr(tuning.thread_columns, kGpuLanes);
  GpuTile best{{1, 1}, 1, columns};
  double least = std::numeric_limits<double>::infinity();
  for (int64_t across = 4; across <= 32; across *= 2) {
    for (int64_t down = 1;
         down * across <= setting.Threads(256) && down <= setting.gpu.max_workgroup_size[1];
         down *= 2) {
      for (const int64_t rows : {16, 8, 4, 2, 1}) {
        const GpuTile tile{{down, across}, TunedOr(tuning.thread_rows, rows), columns};
        // A small team leaves a part of its core idle.
        const double idleness = std::max(1.0, 64.0 / tile.team.size());
        const double time = idleness * TimeOf(shape, tile.height(), tile.width(),
                                              tile.team.size() * (tile.rows + columns));
        if (time < least && tile.height() <= 128) std::tie(least, best) = std::pair(time, tile);
      }
    }
  }
  const int64_t group = std::max(4 / shape.element_bytes, 1);
  const int64_t step_bytes =
      (best.height() + best.width()) * shape.element_bytes + 2 * kRowPaddingBytes;
  best.steps = std::min<int64_t>(TunedOr(tuning.staged_steps, kMostSteps * group),
                                 std::bit_ceil<uint64_t>(std::max(shape.depth, group)));
  best.is_doubled = tuning.double_buffering >= 0 && shape.depth > best.steps;
  while (best.steps >= group &&
         best.steps * step_bytes * (best.is_doubled ? 2 : 1) > setting.gpu.max_shared_bytes)
    best.steps /= 2;
  if (best.steps < group) best.steps = 0;
  return best;
}

std::optional<GpuTile> ChooseMatrixTile(const ContractionShape& shape, const MatrixShape& matrix,
                                        const GpuSetting& setting) {
  const int64_t bytes = matrix.operand.bytes();
  const int64_t steps =
      std::max(matrix.k, TunedOr(setting.tuning.staged_steps, kMatrixRowBytes / bytes));
  std::optional<GpuTile> best;
  double least = std::numeric_limits<double>::infinity();
  for (int64_t height = matrix.m; height <= 8 * matrix.m; height *= 2) {
    for (int64_t width = matrix.n; width <= 8 * matrix.n; width *= 2) {
      const int64_t fragments = height / matrix.m * (width / matrix.n);
      const int64_t threads = std::min(setting.Threads(4 * setting.gpu.subgroup_size),
                                       fragments * setting.gpu.subgroup_size);
      // Either way round, since each operand keeps its own layout.
      const auto staged = [&](int64_t side) {
        return side * steps * bytes + std::max(side, steps) * kRowPaddingBytes;
      };
      const int64_t operands = staged(height) + staged(width);
      const int64_t spare = setting.gpu.max_shared_bytes - height * width * 4;
      const double time = TimeOf(shape, height, width, 0);
      if (time >= least || operands > spare || threads < setting.gpu.subgroup_size) continue;
      least = time;
      // Not doubled: the subgroups take over the product only straight after a barrier.
      best = {{1, threads}, height, width, steps};
    }
  }
  return best;
}

}  // namespace tenon::autoschedule
