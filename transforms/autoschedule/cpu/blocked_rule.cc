#include "tenon/transforms/autoschedule/cpu/blocked_rule.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/narrow_products.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/partial_sums.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/cpu/blocking.h"
#include "tenon/transforms/autoschedule/cpu/default_rule.h"
#include "tenon/transforms/autoschedule/cpu/epilogue_rule.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {
namespace {

// A tile is this many vectors wide. Each is unpacked in registers of its own, which leaves about
// half of them for the sums of its rows.
constexpr int64_t kVectors = 2;
// A task takes this many rows, so that their part of A stays in L2 while the columns go by.
constexpr int64_t kRowsPerTask = 128;
// This many dot products of a tile are unrolled. They are 32 bytes, whose sums with 4-bit codes
// still fit the 16-bit lanes that a CPU with no dot product of bytes has to use.
constexpr int64_t kUnrolledSteps = 8;

ByteProducts VectorProductsOf(const CpuDescription& cpu) {
  ByteProducts bytes = ByteProducts::Of(cpu);
  bytes.has_tiles = false;
  return bytes;
}

class BlockedProduct {
 public:
  BlockedProduct(Schedule& schedule, const Nest& nest, const PartialSums& partial,
                 const PartialSums::Sides& sides, const CpuConfig& config)
      : schedule_(schedule), nest_(nest), partial_(partial), sides_(sides), config_(config) {}

  absl::Status Run() {
    const std::vector<std::string> readers = TENON_TRY(schedule_.ConsumersOf(nest_.BlockName()));
    TENON_TRY(TileOuterSum());
    TENON_TRY(AccumulateInRegisters(nest_.BlockName(), tile_j_));
    TENON_TRY(PackColumns(nest_, sides_.columns.var));
    TENON_TRY(PackRows(nest_, sides_.columns.var));
    TENON_TRY(TileInnerSum());
    TENON_TRY(PackColumns(inner_, InnerLoopFor(sides_.columns)));
    TENON_TRY(PackRows(inner_, InnerLoopFor(sides_.columns)));
    FuseEpilogue(schedule_, nest_, readers, tile_i_, config_);
    TENON_TRY(ExpandTiles(schedule_, {nest_.BlockName()}, 3));
    TENON_TRY(ExpandTiles(schedule_, {inner_.BlockName()}, expanded_));
    for (const auto& [block, buffer] : streamed_) {
      const int64_t distance = config_.tuning.prefetch_bytes / BytesOfBlockTile();
      if (distance > 0) TENON_TRY(schedule_.Prefetch(block, buffer, blocks_.var, distance));
    }
    return config_.may_use_threads ? Parallelize(schedule_, tasks_, kMaxSize) : absl::OkStatus();
  }

 private:
  bool HasManyRows() const { return sides_.rows && sides_.rows->extent > 2; }

  Var InnerLoopFor(const NestLoop& outer) const {
    return inner_.loops[partial_.PositionOf(outer.var)].var;
  }

  // The read of the inner sum that goes through the most bytes along the columns.
  const Access& Codes() const {
    return *std::ranges::max_element(inner_.accesses, {}, [&](const Access& read) {
      const bool is_weight =
          inner_.MovesWithReduction(read) && VariesWith(read, InnerLoopFor(sides_.columns));
      return is_weight ? inner_.BytesOf(read) : 0;
    });
  }

  int64_t BytesOfBlockTile() const {
    const auto is_skipped = [&](const NestLoop& loop) { return !VariesWith(Codes(), loop.var); };
    return kVectors * lanes_ * Codes().buffer->dtype.bytes() *
           std::max<int64_t>(TripCount(Without(inner_.DependentLoops(), is_skipped)), 1);
  }

  absl::Status TileOuterSum() {
    const Var all_rows =
        sides_.rows ? sides_.rows->var : TENON_TRY(schedule_.AddUnitLoop(nest_.BlockName()));
    const int64_t count = sides_.rows ? sides_.rows->extent : 1;
    const int64_t rows = EvenPartSize(count, config_.cpu.vector_registers / (2 * kVectors));
    const auto [tiles_i, i] = TENON_TRY(schedule_.Split(all_rows, rows));
    const std::vector<Var> j =
        TENON_TRY(schedule_.Split(sides_.columns.var, Factors{std::nullopt, kVectors, lanes_}));
    tasks_ = Without(VarsOfLoops(nest_.IndependentLoops()), [&](const Var& loop) {
      return loop == all_rows || loop == sides_.columns.var;
    });
    const int64_t fitting = config_.cpu.l2_bytes / 4 / (BytesOfBlockTile() * blocks_.extent);
    const auto [down, tile_i] = TENON_TRY(
        schedule_.Split(tiles_i, CeilDiv(std::min(count, kRowsPerTask), rows), Tail::kShorten));
    const auto [across, tile_j] = TENON_TRY(
        schedule_.Split(j[0],
                        ColumnTilesForOneRow(CeilDiv(sides_.columns.extent, kVectors * lanes_),
                                             fitting, config_.cpu.threads),
                        Tail::kShorten));
    tasks_ = Concat({tasks_, {down, across}});
    std::tie(tile_i_, tile_j_, row_) = std::tie(tile_i, tile_j, i);
    return schedule_.Reorder(Concat({tasks_, {tile_i_, tile_j_, blocks_.var, i, j[1], j[2]}}));
  }

  absl::Status AccumulateInRegisters(const std::string& block, const Var& at) {
    return ExpandTiles(schedule_, TENON_TRY(schedule_.CacheWritePacked(block, at, /*pad=*/true)),
                       3);
  }

  // Computes the inner sums of one tile and one block at a time. A loop that only picks a field of
  // the codes stays inside those that load them, so that each is loaded once.
  absl::Status TileInnerSum() {
    const std::string& block = inner_.BlockName();
    TENON_TRY(schedule_.ComputeAt(block, blocks_.var, /*keeps_unit_loops=*/true));
    std::vector<Var> loops = TENON_TRY(LoopsInside(schedule_, block, blocks_.var));
    if (loops.size() != inner_.loops.size()) return Refusal("the inner sum has lost a loop");
    const Var& columns = loops[partial_.PositionOf(sides_.columns.var)];
    row_ = sides_.rows ? loops[partial_.PositionOf(sides_.rows->var)]
                       : TENON_TRY(schedule_.AddUnitLoop(block));
    std::vector<Var> units;
    std::vector<Var> steps;
    int64_t length = 1;
    int64_t copies = 1;
    for (size_t n = 0; n < loops.size(); ++n) {
      const NestLoop& loop = inner_.loops[n];
      if (loop.is_independent) {
        if (loops[n] != columns && loops[n] != row_) units.push_back(loops[n]);
      } else if (VariesWith(Codes(), loop.var) || copies * loop.extent > kUnrolledSteps) {
        steps.push_back(loops[n]);
        length = loop.extent;
      } else {
        fields_.push_back(loops[n]);
        copies *= loop.extent;
      }
    }
    if (steps.empty()) return Refusal("its weights are the same throughout a block");
    if (narrow_) {
      std::tie(steps.back(), group_.emplace_back()) =
          TENON_TRY(schedule_.Split(steps.back(), narrow_->steps()));
      length = CeilDiv(length, narrow_->steps());
    }
    const int64_t unrolled =
        std::gcd(length, std::max<int64_t>((narrow_ ? kUnrolledSteps : 2) / copies, 1));
    std::tie(steps.back(), step_) = TENON_TRY(schedule_.Split(steps.back(), unrolled));
    const auto [vector, lane] = TENON_TRY(schedule_.Split(columns, lanes_));
    const std::vector<Var> expanded = Concat({{step_}, fields_, {row_, vector}, group_, {lane}});
    // Many rows are enough work for one iteration, unless the steps are to share 16-bit sums.
    const bool unrolls_steps = !HasManyRows() || (narrow_ && narrow_->steps() == 4 &&
                                                  VectorProductsOf(config_.cpu).vector_bytes == 0);
    expanded_ = expanded.size() - (unrolls_steps ? 0 : 1);
    TENON_TRY(schedule_.Reorder(Concat({units, steps, expanded})));
    return AccumulateInRegisters(block, units.back());
  }

  // The loops round a block that its reads of a buffer vary with, outermost first, but with the
  // steps of one dot product last.
  absl::StatusOr<std::vector<Var>> LoopsOfReads(const std::string& name,
                                                const Buffer& buffer) const {
    const SimpleBlock block = TENON_TRY(SimpleBlock::Find(schedule_.func(), name));
    std::vector<Var> loops = Without(Map(LoopsOn(block.path), &For::var), [&](const Var& loop) {
      return !Contains<BufferLoad>(block.store.value, [&](const BufferLoad& load) {
        return load.buffer == buffer && Mentions(load.indices, loop);
      });
    });
    absl::c_stable_partition(loops,
                             [&](const Var& loop) { return !absl::c_linear_search(group_, loop); });
    return loops;
  }

  // The copies are no wider than their buffers, since reading them takes most of a single row's
  // time.
  absl::Status PackColumns(const Nest& sum, const Var& columns) {
    const std::string& block = sum.BlockName();
    for (const Access& read : sum.accesses) {
      if (!read.buffer || !VariesWith(read, columns) || read.buffer == sum.block->store.buffer ||
          read.buffer == partial_.read.buffer)
        continue;
      std::vector<Var> layout = TENON_TRY(LoopsOfReads(block, read.buffer));
      const bool is_constant = absl::c_linear_search(sum.constants, read.buffer);
      if (!is_constant)
        layout =
            Without(layout, [&](const Var& loop) { return absl::c_linear_search(tasks_, loop); });
      const Var at = is_constant ? Var() : tasks_.back();
      const bool is_whole_byte =
          &read == &Codes() && narrow_ && narrow_->steps() == 4 && fields_.empty();
      const absl::StatusOr<std::string> copy =
          schedule_.CacheReadPacked(block, read.buffer, at, layout,
                                    is_whole_byte ? narrow_->TypeFor(read) : read.buffer->dtype);
      if (!copy.ok()) continue;
      if (is_constant) {
        streamed_.emplace_back(block, TENON_TRY(schedule_.BufferOf(*copy, Direction::kWrite, 0)));
      } else {
        TENON_TRY(ScheduleInside(schedule_, *copy, at, config_));
      }
    }
    return absl::OkStatus();
  }

  // All tasks share one copy of A, and of its scales. It has whole tiles, with the steps of each
  // dot product side by side, and takes any arithmetic on them out of the inner loops.
  absl::Status PackRows(const Nest& sum, const Var& columns) {
    for (const Access& read : sum.accesses) {
      if (!sum.MovesWithReduction(read) || VariesWith(read, columns)) continue;
      std::vector<Var> layout = TENON_TRY(LoopsOfReads(sum.BlockName(), read.buffer));
      const auto move_before = [&](const Var& moved, const Var& other) {
        const auto from = absl::c_find(layout, moved);
        const auto to = absl::c_find(layout, other);
        if (from != layout.end() && to < from) std::rotate(to, from, from + 1);
      };
      move_before(row_, blocks_.var);
      for (const Var& field : narrow_ ? fields_ : std::vector<Var>()) move_before(field, step_);
      schedule_
          .CacheReadPacked(
              sum.BlockName(), read.buffer, Var(), layout,
              narrow_ && &sum == &inner_ ? std::optional(narrow_->TypeFor(read)) : std::nullopt)
          .IgnoreError();
    }
    return absl::OkStatus();
  }

  Schedule& schedule_;
  const Nest& nest_;
  const PartialSums& partial_;
  const Nest& inner_ = partial_.nest;
  PartialSums::Sides sides_;
  CpuConfig config_;
  const NestLoop blocks_ = nest_.DependentLoops()[0];
  const int64_t lanes_ = std::max(config_.cpu.vector_bytes / std::max(nest_.widest_bytes, 4), 2);
  const std::optional<NarrowProducts> narrow_ =
      NarrowProducts::In(inner_, VectorProductsOf(config_.cpu));
  std::vector<std::pair<std::string, Buffer>> streamed_;  // The constants, each with its reader.

  // The loops, from the outside in.
  std::vector<Var> tasks_;
  Var tile_i_;
  Var tile_j_;
  Var step_;
  std::vector<Var> fields_;
  Var row_;
  std::vector<Var> group_;  // Over the steps of a dot product.
  int expanded_ = 0;        // How many of the innermost are unrolled or vectorized.
};

}  // namespace

absl::Status ScheduleBlockedProduct(Schedule& schedule, const Nest& nest,
                                    const PartialSums& partial, CpuConfig config) {
  config.may_use_threads &= IsWorthThreads(partial.nest.Iterations() / 2);
  if (MatchSigns(schedule, partial.nest, VectorProductsOf(config.cpu)).ok()) {
    const Nest outer = TENON_TRY(Nest::Around(schedule, nest.BlockName()));
    return ScheduleBlockedProduct(schedule, outer, TENON_TRY(PartialSums::Of(schedule, outer)),
                                  config);
  }
  return BlockedProduct(schedule, nest, partial, TENON_TRY(partial.ChooseSides(nest)), config)
      .Run();
}

}  // namespace tenon::autoschedule
