#include "tenon/transforms/autoschedule/blocking.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

namespace tenon::autoschedule {
namespace {

// The time to pack one vector, in multiply-adds of a vector.
constexpr double kPackCost = 12;
constexpr int kMaxSimulatedTasks = 256;
// More ways to cut than this gain nothing that is worth the search.
constexpr int kMaxCuts = 16;

int64_t Ceil(int64_t a, int64_t b) { return (a + b - 1) / b; }

// The size of equal parts, none above `most`.
int64_t Evenly(int64_t total, int64_t most) {
  return Ceil(total, Ceil(total, std::max<int64_t>(most, 1)));
}

// When the last thread finishes, in multiply-adds for each step of the reduction,
// if each takes the next task as soon as it is free.
double Makespan(const ContractionShape& shape, const Blocking& sizes, int threads) {
  const int64_t row_tiles = Ceil(shape.rows, sizes.rows);
  const int64_t column_tiles = Ceil(shape.columns, sizes.columns);
  const int64_t down = Ceil(row_tiles, sizes.row_tiles);
  const int64_t across = Ceil(column_tiles, sizes.column_tiles);
  const double tasks = 1.0 * shape.batches * down * across;
  const int64_t simulated = std::min<double>(tasks, kMaxSimulatedTasks);
  std::vector<double> free_at(std::min<int64_t>(threads, simulated));
  for (int64_t task = 0; task < simulated; ++task) {
    const double rows =
        sizes.rows * std::min(sizes.row_tiles, row_tiles - task / across % down * sizes.row_tiles);
    const double columns =
        sizes.columns *
        std::min(sizes.column_tiles, column_tiles - task % across * sizes.column_tiles);
    *absl::c_min_element(free_at) += (rows * columns + kPackCost * (rows + columns)) / sizes.lanes;
  }
  return *absl::c_max_element(free_at) * tasks / simulated;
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
  const int cuts = std::min(cpu.threads, kMaxCuts);
  for (int64_t across = least_across; across < least_across + cuts; ++across) {
    for (int64_t down = 1; down <= cuts; ++down) {
      Blocking sizes = best;
      sizes.row_tiles = Ceil(row_tiles, down);
      sizes.column_tiles = Ceil(column_tiles, across);
      const double time = Makespan(shape, sizes, cpu.threads);
      if (time < best_time) std::tie(best_time, best) = std::pair(time, sizes);
    }
  }
  return best;
}

}  // namespace tenon::autoschedule
