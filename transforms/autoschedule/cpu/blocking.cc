#include "tenon/transforms/autoschedule/cpu/blocking.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/analysis/cost/trend.h"
#include "tenon/ir/dot_product.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/common/stage_group.h"

namespace tenon::autoschedule {
namespace {

// Cores with at least this much L2 also have more bandwidth to it.
constexpr int64_t kLargeL2Bytes = 2 << 20;
constexpr double kLargeL2BytesPerCycle = 24;
// Loads are never quite free, so of two tiles that keep up the squarer one wins.
constexpr double kLoadOverhead = 0.08;
// Before AVX-512 a broadcast is an instruction of its own, which competes with the multiply-adds.
// A tile of one vector's width then falls well short of the load ports' rate.
constexpr double kBroadcastsPerCycle = 1.4;
// The time to pack one vector, in multiply-adds of a vector.
constexpr double kPackCost = 12;
// The cycles to copy one vector into or out of a tile's layout, by how the source is laid out.
constexpr double kCopyCost = 2;
constexpr double kTransposeCost = 8;
constexpr double kCostPerScatteredLane = 1.5;
// A wider tile leaves registers for too few rows to reuse each vector of B.
constexpr int kMaxVectors = 6;
// Running the whole reduction at once makes B's block narrower, but no narrower than this.
constexpr int kLeastColumnTiles = 4;
// Symbolic sizes are often multiples of these, so a tile that divides them wastes least.
constexpr int kUsualRows = 16;
constexpr int kUsualVectors = 4;
// These two bound the time of the search for a blocking: the tasks that Makespan simulates before
// it extrapolates, and the most parts that it tries along the rows.
constexpr int kMaxSimulatedTasks = 256;
constexpr int kMaxCuts = 16;

double CyclesPerStep(const ContractionShape& shape, const RegisterTile& tile,
                     const CpuDescription& cpu) {
  const double loads = tile.rows + tile.vectors;
  const bool fits_l1 =
      1.0 * shape.depth * shape.columns * shape.element_bytes <= cpu.l1_bytes / 2.0;
  const double bytes = fits_l1 ? 0 : (tile.rows + tile.columns()) * shape.element_bytes;
  const double bandwidth =
      cpu.l2_bytes >= kLargeL2Bytes ? kLargeL2BytesPerCycle : core::kL2BytesPerCycle;
  const double load_rate = cpu.vector_registers <= core::kFewRegisters
                               ? kBroadcastsPerCycle
                               : core::kPerCycle[core::kLoad];
  return std::max({tile.rows * tile.vectors / core::kMultiplyAddsPerCycle, loads / load_rate,
                   core::kFloatLatency, bytes / bandwidth}) +
         kLoadOverhead * loads;
}

// The time of the whole contraction: its steps, packing B, and storing C.
double TotalCycles(const Nest& nest, const Roles& roles, const RegisterTile& tile) {
  const auto copy_cost = [&](const Access& access) {
    if (IsDense(access, roles.j.var)) return kCopyCost;
    const bool transposes = absl::c_any_of(nest.loops, [&](const NestLoop& loop) {
      return StrideOf(access, loop.var) == Stride::kUnit;
    });
    return transposes ? kTransposeCost : kCostPerScatteredLane * tile.lanes;
  };
  const double vectors = 1.0 * tile.tiles_across * tile.vectors;
  double step = tile.cycles;
  if (!CanPrepackB(nest, roles)) {
    for (const Access* read : roles.b) step += vectors * copy_cost(*read);
  }
  // Transposing C takes as many shuffles for six rows as for eight.
  const double rows =
      IsDense(nest.Write(), roles.j.var) ? tile.rows : std::bit_ceil<uint64_t>(tile.rows);
  return roles.shape.batches *
         (step * roles.shape.depth + vectors * tile.tiles_down * rows * copy_cost(nest.Write()));
}

// Whether tiles would run along a symbolic loop, though another further in could take its place.
// The outer one is often a batch of 1, which would leave most of each tile empty.
bool TilesALikelyBatch(const Nest& nest, const Roles& roles) {
  const auto could_be_replaced = [&](const NestLoop& tiled,
                                     const std::vector<const Access*>& shared) {
    return MayRunOnce(tiled, nest.loops) && absl::c_any_of(roles.batch, [&](const NestLoop& other) {
             return !other.is_constant && !MayRunOnce(other, nest.loops) &&
                    absl::c_none_of(
                        shared, [&](const Access* read) { return VariesWith(*read, other.var); });
           });
  };
  return could_be_replaced(roles.i, roles.b) || could_be_replaced(roles.j, roles.a);
}

// The factor by which padding `size` to whole tiles adds to the work.
double Padding(int64_t size, int64_t tile) { return 1.0 * RoundUp(size, tile) / size; }

// The factor by which uneven shares add to the time. Threads can also share the rows, but each then
// has to bring in the same part of B.
double Imbalance(const ContractionShape& shape, const RegisterTile& tile, int threads) {
  double least = threads;
  for (int64_t down = 1; down <= std::min<int64_t>(tile.tiles_down, threads); ++down) {
    const int64_t tasks =
        std::min<double>(1.0 * shape.batches * tile.tiles_across * down, kMaxSize);
    least = std::min(least, Padding(tasks, threads) * Padding(tile.tiles_down, down) *
                                (1 + kPackCost * (down - 1) / (tile.tiles_down * tile.rows)));
  }
  return least;
}

// When the last thread finishes, in multiply-adds for each step of the reduction,
// if each takes the next task as soon as it is free.
double Makespan(int64_t batches, const RegisterTile& tile, const Blocking& sizes, int threads) {
  const int64_t down = CeilDiv(tile.tiles_down, sizes.row_tiles);
  const int64_t across = CeilDiv(tile.tiles_across, sizes.column_tiles);
  const double tasks = 1.0 * batches * down * across;
  const int64_t simulated = std::min<double>(tasks, kMaxSimulatedTasks);
  std::vector<double> free_at(std::min<int64_t>(threads, simulated));
  for (int64_t task = 0; task < simulated; ++task) {
    const double rows =
        tile.rows *
        std::min(sizes.row_tiles, tile.tiles_down - task / across % down * sizes.row_tiles);
    const double columns =
        tile.columns() *
        std::min(sizes.column_tiles, tile.tiles_across - task % across * sizes.column_tiles);
    *absl::c_min_element(free_at) += (rows * columns + kPackCost * (rows + columns)) / tile.lanes;
  }
  return *absl::c_max_element(free_at) * tasks / simulated;
}

}  // namespace

RegisterTile ChooseTile(const ContractionShape& shape, const CpuDescription& cpu,
                        const Tuning& tuning) {
  const int64_t lanes = std::min<int64_t>(std::max(cpu.vector_bytes / shape.element_bytes, 1),
                                          std::bit_ceil<uint64_t>(shape.columns));
  const int64_t widest = std::min<int64_t>(CeilDiv(shape.columns, lanes), kMaxVectors);
  std::optional<RegisterTile> best;
  for (int64_t vectors = 1; vectors <= widest; ++vectors) {
    if (tuning.tile_vectors > 0 && vectors != std::min<int64_t>(tuning.tile_vectors, widest))
      continue;
    // Besides the accumulators: one row of B, and a broadcast of A.
    const int64_t free = cpu.vector_registers - vectors - 1 - shape.needs_temporary;
    const int64_t tallest = std::min({free / vectors, shape.rows, int64_t{tuning.max_tile_rows}});
    for (int64_t rows = 1; rows <= std::max<int64_t>(tallest, 1); ++rows) {
      RegisterTile tile{rows, vectors, lanes, shape.row_groups * CeilDiv(shape.rows, rows),
                        shape.column_groups * CeilDiv(shape.columns, vectors * lanes)};
      tile.cycles = CyclesPerStep(shape, tile, cpu) * tile.tiles_down * tile.tiles_across;
      tile.cycles *= Imbalance(shape, tile, std::min(cpu.threads, kMaxSimulatedTasks));
      if (shape.guesses_rows) tile.cycles *= Padding(kUsualRows, rows);
      if (shape.guesses_columns) tile.cycles *= Padding(kUsualVectors, vectors);
      if (!best || tile.cycles < best->cycles) best = tile;
    }
  }
  return *best;
}

RegisterTile ChooseAmxTile(const ContractionShape& shape) {
  constexpr int64_t kSide = ByteProducts::kTileSide;
  const int64_t rows = shape.rows > kSide ? 2 * kSide : kSide;
  const int64_t vectors = shape.columns > kSide ? 2 : 1;
  return {rows, vectors, kSide, shape.row_groups * CeilDiv(shape.rows, rows),
          shape.column_groups * CeilDiv(shape.columns, vectors * kSide)};
}

bool CanPrepackB(const Nest& nest, const Roles& roles) {
  return absl::c_all_of(roles.b, [&](const Access* read) {
    const DataType type = read->buffer->dtype;
    return absl::c_linear_search(nest.constants, read->buffer) &&
           (type.is_integer() || type.bytes() >= 4) &&
           nest.BytesOf(*read) <= GuessBytes(read->buffer);
  });
}

absl::StatusOr<Roles> ChooseRoles(const Nest& nest, const CpuConfig& config) {
  const std::vector<Roles> candidates = TENON_TRY(PossibleRoles(nest));
  const Roles* best = nullptr;
  double least = 0;
  for (const Roles& roles : candidates) {
    const double cycles =
        TilesALikelyBatch(nest, roles)
            ? std::numeric_limits<double>::infinity()
            : TotalCycles(nest, roles, ChooseTile(roles.shape, config.cpu, config.tuning));
    // A tie goes to the later candidate, whose loops are further in and so usually nearer in
    // memory.
    if (best == nullptr || cycles <= least) std::tie(least, best) = std::pair(cycles, &roles);
  }
  return *best;
}

Blocking ChooseBlocking(const ContractionShape& shape, const RegisterTile& tile,
                        const CpuDescription& cpu, const Tuning& tuning) {
  const int64_t budget = cpu.l2_bytes * tuning.panel_percent / 100;
  const int64_t step_bytes = tile.columns() * shape.element_bytes;
  // Where B has few columns, a block of it can be deeper than Tuning::depth and still fit.
  const int64_t deepest = std::max(std::min<int64_t>(tuning.depth, budget / step_bytes),
                                   budget / step_bytes / tile.tiles_across);
  // Splitting the reduction takes a second pass over C, which costs more than a narrower block
  // does.
  const int64_t fits_l1 = cpu.l1_bytes / 2 / (tile.rows * shape.element_bytes);
  const bool is_whole =
      shape.depth <= std::min<int64_t>(std::max(int64_t{2} * tuning.depth, fits_l1),
                                       budget / step_bytes / kLeastColumnTiles);
  Blocking best{is_whole ? shape.depth : EvenPartSize(shape.depth, deepest)};
  const int64_t least_across =
      CeilDiv(tile.tiles_across, std::max<int64_t>(budget / (best.depth * step_bytes), 1));
  double best_time = std::numeric_limits<double>::infinity();
  const int cuts = std::min(cpu.threads, kMaxCuts);
  // A guess may be far too large, so the tasks should also suit a fraction of it.
  RegisterTile fewer = tile;
  if (shape.guesses_rows) fewer.tiles_down = CeilDiv(tile.tiles_down, kGuessOverestimate);
  if (shape.guesses_columns) fewer.tiles_across = CeilDiv(tile.tiles_across, kGuessOverestimate);
  for (int64_t across = least_across; across < least_across + int64_t{2} * cuts; ++across) {
    for (int64_t down = 1; down <= cuts; ++down) {
      const Blocking sizes{best.depth, CeilDiv(tile.tiles_down, down),
                           CeilDiv(tile.tiles_across, across)};
      const double time =
          Makespan(shape.batches, tile, sizes, cpu.threads) *
          Makespan(shape.least_batches.value_or(shape.batches), fewer, sizes, cpu.threads);
      if (time < best_time) std::tie(best_time, best) = std::pair(time, sizes);
    }
  }
  return best;
}

int64_t ColumnTilesForOneRow(int64_t tiles, int64_t most, int threads) {
  constexpr int64_t kLeastTasksEach = 4;
  constexpr double kMaxUnevenness = 1.03;
  int64_t each = std::max<int64_t>(std::min(most, tiles / (kLeastTasksEach * threads)), 1);
  while (each > 1 && Padding(tiles, each * threads) > kMaxUnevenness) --each;
  return each;
}

std::pair<RegisterTile, Blocking> ChooseForAnyRows(const ContractionShape& shape,
                                                   const CpuDescription& cpu,
                                                   const Tuning& tuning) {
  ContractionShape many = shape;
  many.rows = TypicalSizes::kGuess;
  many.guesses_rows = true;
  many.row_groups = many.batches = 1;
  many.least_batches.reset();
  RegisterTile tile = ChooseTile(many, cpu, tuning);
  Blocking blocking = ChooseBlocking(many, tile, cpu, tuning);
  blocking.column_tiles =
      ColumnTilesForOneRow(tile.tiles_across, blocking.column_tiles, cpu.threads);
  tile.rows = std::min(tile.rows, shape.rows);
  tile.tiles_down = shape.row_groups * CeilDiv(shape.rows, tile.rows);
  return {tile, blocking};
}

}  // namespace tenon::autoschedule
