

#include "tenon/transforms/autoschedule/blocking.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace tenon::autoschedule {
namespace {

// The time to pack one vector, in multiply-adds of a vector.
constexpr double kPackCost = 6;

int64_t Ceil(int64_t a, int64_t b) { return (a + b - 1) / b; }

// The size of equal parts, none above `most`.
int64_t Evenly(int64_t total, int64_t most) {
  return Ceil(total, Ceil(total, std::max<int64_t>(most, 1)));
}

}  // namespace

Blocking ChooseBlocking(const ContractionShape& shape, const CpuDescription& cpu) {
  Blocking best;
  best.lanes = std::max(cpu.vector_bytes / shape.element_bytes, 1);
  // Besides the accumulators: one row of B, a broadcast of A, and a temporary.
  const int64_t vectors = Evenly(Ceil(shape.columns, best.lanes), cpu.vector_registers / 8);
  best.columns = vectors * best.lanes;
  best.rows =
      Evenly(shape.rows, std::min<int64_t>((cpu.vector_registers - vectors - 2) / vectors, 12));
  best.depth = Evenly(shape.depth,
                      cpu.l1_bytes * 3 / 4 / ((best.rows + best.columns) * shape.element_bytes));

  const int64_t row_tiles = Ceil(shape.rows, best.rows);
  const int64_t column_tiles = Ceil(shape.columns, best.columns);
  const int64_t most_column_tiles =
      std::max<int64_t>(cpu.l2_bytes / 2 / (best.depth * best.columns * shape.element_bytes), 1);
  const int64_t least_across = Ceil(column_tiles, most_column_tiles);
  double best_time = std::numeric_limits<double>::infinity();
  for (int64_t across = least_across; across < least_across + cpu.threads; ++across) {
    for (int64_t down = 1; down <= cpu.threads; ++down) {
      const int64_t height = Ceil(row_tiles, down);
      const int64_t width = Ceil(column_tiles, across);
      const double tasks =
          1.0 * shape.batches * Ceil(row_tiles, height) * Ceil(column_tiles, width);
      const double packed = 1.0 * height * best.rows / best.lanes + 1.0 * width * vectors;
      const double time = std::ceil(tasks / cpu.threads) *
                          (1.0 * height * best.rows * width * vectors + kPackCost * packed);
      if (time < best_time)
        std::tie(best_time, best.row_tiles, best.column_tiles) = std::tuple(time, height, width);
    }
  }
  return best;
}

}  // namespace tenon::autoschedule
