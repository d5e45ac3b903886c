#include "tenon/transforms/autoschedule/cpu/blocking.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/ir/dot_product.h"
#include "tenon/transforms/autoschedule/common/sizes.h"

namespace tenon::autoschedule {
namespace {

// A typical core, in cycles.
constexpr double kOperationsPerCycle = 2;
constexpr double kLoadsPerCycle = 2;
constexpr double kLatency = 4;
// The cores that have so large an L2 also have a wider path to it.
constexpr int64_t kLargeL2Bytes = 2 << 20;
constexpr double kL2BytesPerCycle = 18;
constexpr double kLargeL2BytesPerCycle = 24;
// Loads are never quite free, so of two tiles that keep up the squarer one wins.
constexpr double kLoadOverhead = 0.08;
// The time to pack one vector, in multiply-adds of a vector.
constexpr double kPackCost = 12;
constexpr int kMaxVectors = 6;
constexpr int kLeastColumnTiles = 4;
// Symbolic sizes are often multiples of these.
constexpr int kUsualRows = 16;
constexpr int kUsualVectors = 4;
constexpr int kMaxSimulatedTasks = 256;
// More ways to cut than this gain nothing that is worth the search.
constexpr int kMaxCuts = 16;

double CyclesPerStep(const ContractionShape& shape, const RegisterTile& tile,
                     const CpuDescription& cpu) {
  const double loads = tile.rows + tile.vectors;
  const bool fits_l1 =
      1.0 * shape.depth * shape.columns * shape.element_bytes <= cpu.l1_bytes / 2.0;
  const double bytes = fits_l1 ? 0 : (tile.rows + tile.columns()) * shape.element_bytes;
  return std::max(
             {tile.rows * tile.vectors / kOperationsPerCycle, loads / kLoadsPerCycle, kLatency,
              bytes / (cpu.l2_bytes >= kLargeL2Bytes ? kLargeL2BytesPerCycle : kL2BytesPerCycle)}) +
         kLoadOverhead * loads;
}

double Padding(int64_t size, int64_t tile) { return 1.0 * Ceil(size, tile) * tile / size; }

// When the last thread finishes, in multiply-adds for each step of the reduction,
// if each takes the next task as soon as it is free.
double Makespan(int64_t batches, const RegisterTile& tile, const Blocking& sizes, int threads) {
  const int64_t down = Ceil(tile.down, sizes.row_tiles);
  const int64_t across = Ceil(tile.across, sizes.column_tiles);
  const double tasks = 1.0 * batches * down * across;
  const int64_t simulated = std::min<double>(tasks, kMaxSimulatedTasks);
  std::vector<double> free_at(std::min<int64_t>(threads, simulated));
  for (int64_t task = 0; task < simulated; ++task) {
    const double rows =
        tile.rows * std::min(sizes.row_tiles, tile.down - task / across % down * sizes.row_tiles);
    const double columns =
        tile.columns() *
        std::min(sizes.column_tiles, tile.across - task % across * sizes.column_tiles);
    *absl::c_min_element(free_at) += (rows * columns + kPackCost * (rows + columns)) / tile.lanes;
  }
  return *absl::c_max_element(free_at) * tasks / simulated;
}

}  // namespace

RegisterTile ChooseTile(const ContractionShape& shape, const CpuDescription& cpu,
                        const Tuning& tuning) {
  const int64_t lanes = std::min<int64_t>(std::max(cpu.vector_bytes / shape.element_bytes, 1),
                                          std::bit_ceil<uint64_t>(shape.columns));
  const int64_t widest = std::min<int64_t>(Ceil(shape.columns, lanes), kMaxVectors);
  std::optional<RegisterTile> best;
  for (int64_t vectors = 1; vectors <= widest; ++vectors) {
    if (tuning.tile_vectors > 0 && vectors != std::min<int64_t>(tuning.tile_vectors, widest))
      continue;
    // Besides the accumulators: one row of B, and a broadcast of A.
    const int64_t free = cpu.vector_registers - vectors - 1 - shape.needs_temporary;
    const int64_t tallest = std::min({free / vectors, shape.rows, int64_t{tuning.max_tile_rows}});
    for (int64_t rows = 1; rows <= std::max<int64_t>(tallest, 1); ++rows) {
      RegisterTile tile{rows, vectors, lanes, shape.row_groups * Ceil(shape.rows, rows),
                        shape.column_groups * Ceil(shape.columns, vectors * lanes)};
      tile.cycles = CyclesPerStep(shape, tile, cpu) * tile.down * tile.across;
      if (shape.guesses_rows) tile.cycles *= Padding(kUsualRows, rows);
      if (shape.guesses_columns) tile.cycles *= Padding(kUsualVectors, vectors);
      if (!best || tile.cycles < best->cycles) best = tile;
    }
  }
  return *best;
}

RegisterTile ChooseMatrixTile(const ContractionShape& shape) {
  constexpr int64_t kSide = ByteProducts::kTileSide;
  const int64_t rows = shape.rows > kSide ? 2 * kSide : kSide;
  const int64_t vectors = shape.columns > kSide ? 2 : 1;
  return {rows, vectors, kSide, shape.row_groups * Ceil(shape.rows, rows),
          shape.column_groups * Ceil(shape.columns, vectors * kSide)};
}

Blocking ChooseBlocking(const ContractionShape& shape, const RegisterTile& tile,
                        const CpuDescription& cpu, const Tuning& tuning) {
  const int64_t budget = cpu.l2_bytes * tuning.panel_percent / 100;
  const int64_t step_bytes = tile.columns() * shape.element_bytes;
  // Where B is narrow, more of its depth fits.
  const int64_t deepest = std::max(std::min<int64_t>(tuning.depth, budget / step_bytes),
                                   budget / step_bytes / tile.across);
  // A second pass over C costs more than somewhat narrow blocks do.
  const int64_t fits_l1 = cpu.l1_bytes / 2 / (tile.rows * shape.element_bytes);
  const bool is_whole =
      shape.depth <= std::min<int64_t>(std::max(int64_t{2} * tuning.depth, fits_l1),
                                       budget / step_bytes / kLeastColumnTiles);
  Blocking best{is_whole ? shape.depth : Evenly(shape.depth, deepest)};
  const int64_t least_across =
      Ceil(tile.across, std::max<int64_t>(budget / (best.depth * step_bytes), 1));
  double best_time = std::numeric_limits<double>::infinity();
  const int cuts = std::min(cpu.threads, kMaxCuts);
  // A guess may be far too large, so the tasks should also suit a fraction of it.
  RegisterTile fewer = tile;
  if (shape.guesses_rows) fewer.down = Ceil(tile.down, kFractionOfGuess);
  if (shape.guesses_columns) fewer.across = Ceil(tile.across, kFractionOfGuess);
  for (int64_t across = least_across; across < least_across + int64_t{2} * cuts; ++across) {
    for (int64_t down = 1; down <= cuts; ++down) {
      const Blocking sizes{best.depth, Ceil(tile.down, down), Ceil(tile.across, across)};
      const double time =
          Makespan(shape.batches, tile, sizes, cpu.threads) *
          Makespan(shape.least_batches.value_or(shape.batches), fewer, sizes, cpu.threads);
      if (time < best_time) std::tie(best_time, best) = std::pair(time, sizes);
    }
  }
  return best;
}

}  // namespace tenon::autoschedule
