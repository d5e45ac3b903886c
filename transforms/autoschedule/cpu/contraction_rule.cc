#include "tenon/transforms/autoschedule/cpu/contraction_rule.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/narrow_products.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/cpu/blocking.h"
#include "tenon/transforms/autoschedule/cpu/default_rule.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/decision.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon::autoschedule {
namespace {

// With so few tiles to use it, an operand is read where it is.
constexpr int kFewTiles = 2;
// The rows of B that are then streamed from memory together.
constexpr int kStreamedRows = 16;
// Rows this close together are as good as packed.
constexpr int kCloseBytes = 512;
constexpr int64_t kPageBytes = 4096;
// Of L1, whose ways are a page each, B and the results need this many.
constexpr int kBusyWays = 4;
constexpr int kMaxDotProductRows = 8;
constexpr int kMaxWindow = 4;
constexpr int64_t kTileDepth = int64_t{4} * ByteProducts::kTileSide;

// Whether the operands go into the arithmetic of a step as they are loaded.
bool IsBare(const Nest& nest, const std::vector<const Access*>& reads, const NestLoop& across) {
  bool is_bare = true;
  const auto look = [&](const Expr& expr) {
    if (expr.As<BufferLoad>() || Mentions(expr, across.var)) return;
    ForEach<BufferLoad>(expr, [&](const BufferLoad& load) {
      for (const Access* read : reads) is_bare &= load.buffer != read->buffer;
    });
  };
  ForEachExpr(nest.block->store.value, look);
  return is_bare;
}

// A few rows against a long operand do not repay transposing that.
bool IsBetterAsDotProducts(const Roles& roles) {
  const NestLoop& k = roles.k.back();
  const auto runs_along_k = [&](const Access* read) { return IsDense(*read, k.var); };
  const ContractionShape& shape = roles.shape;
  return std::min(shape.rows * shape.row_groups, shape.columns * shape.column_groups) <=
             kMaxDotProductRows &&
         k.extent >= 8 * roles.tile.lanes && absl::c_all_of(roles.a, runs_along_k) &&
         absl::c_all_of(roles.b, runs_along_k);
}

// Tiles are left out where they would be mostly padding.
ByteProducts BytesFor(const Roles& roles, const Setting& setting) {
  ByteProducts bytes = ByteProducts::Of(setting.cpu);
  constexpr int kSide = ByteProducts::kTileSide;
  bytes.has_tiles &= roles.shape.rows >= kSide / 2 && roles.shape.columns >= kSide &&
                     roles.k.back().extent >= kTileDepth;
  return bytes;
}

class Contraction {
 public:
  Contraction(Schedule& schedule, const Nest& nest, Roles roles, const Setting& setting)
      : schedule_(schedule),
        nest_(nest),
        block_(nest.block->block().name),
        roles_(std::move(roles)),
        setting_(setting),
        narrow_(roles_.k.back().extent > 1 ? NarrowProducts::In(nest, BytesFor(roles_, setting))
                                           : std::nullopt) {
    if (UsesTiles()) roles_.tile = ChooseMatrixTile(roles_.shape);
    // A group of narrow steps takes the room of one.
    const int steps = narrow_ ? narrow_->steps() : 1;
    ContractionShape shape = roles_.shape;
    shape.depth = Ceil(shape.depth, steps);
    sizes_ = ChooseBlocking(shape, roles_.tile, setting.cpu, setting.tuning);
    sizes_.depth *= steps;
  }

  absl::Status Run() {
    const bool is_b_constant = HasConstantColumns(nest_, roles_);
    const bool packs_b = is_b_constant || PacksB();
    if (!packs_b && !IsBNear()) sizes_.depth = std::min<int64_t>(sizes_.depth, kStreamedRows);
    if (UsesTiles()) schedule_.Record({std::string(kMatrixUnitRule), {block_}});
    TENON_TRY(Tile());
    const std::vector<std::string> readers = TENON_TRY(schedule_.ConsumersOf(block_));
    TENON_TRY(AccumulateInRegisters());
    if (packs_b) {
      for (const Access* read : roles_.b) {
        if (!is_b_constant || !PackBAhead(*read)) TENON_TRY(PackB(*read));
      }
    }
    if (PacksA()) {
      for (const Access* read : roles_.a) TENON_TRY(PackA(*read));
    }
    const bool is_absorbed =
        readers.size() == 1 && schedule_.TryRule("epilogue", readers, [&](Schedule& trial) {
          return Absorb(trial, readers[0]);
        });
    if (!is_absorbed || !outer_k_.empty()) TENON_TRY(PrefetchResults());
    TENON_TRY(ExpandTile(schedule_, block_, ExpandedLoops() + group_.size()));
    TENON_TRY(UnrollDepth());
    TENON_TRY(PrefetchConstants());
    return setting_.may_use_threads ? Parallelize(schedule_, tasks_, kMaxSize) : absl::OkStatus();
  }

 private:
  bool UsesTiles() const { return narrow_ && narrow_->in_tiles; }
  // How many of a tile's loops are unrolled or vectorized. The matrix unit takes the one over rows.
  int ExpandedLoops() const { return UsesTiles() ? 2 : 3; }

  bool IsTransposed() const { return StrideOf(nest_.Write(), roles_.j.var) != Stride::kUnit; }

  // Whether a tile finds its part of B in the cache without a copy.
  bool IsBNear() const {
    return absl::c_all_of(roles_.b, [&](const Access* read) {
      const int64_t step = StepOf(*read, roles_.k.back().var).value_or(kMaxSize);
      return step <= kCloseBytes / read->buffer->dtype.bytes() ||
             nest_.BytesOf(*read) / roles_.shape.batches <= setting_.cpu.l1_bytes;
    });
  }

  bool PacksB() const {
    const bool is_usable = !narrow_ && absl::c_all_of(roles_.b, [&](const Access* read) {
      return StrideOf(*read, roles_.j.var) == Stride::kUnit;
    });
    if (!is_usable) return true;
    if (setting_.tuning.pack_columns != 0) return setting_.tuning.pack_columns > 0;
    return roles_.tile.down > kFewTiles && (!IsBare(nest_, roles_.b, roles_.i) || !IsBNear());
  }

  bool PacksA() const {
    if (narrow_ || !IsBare(nest_, roles_.a, roles_.j)) return true;
    if (setting_.tuning.pack_rows != 0) return setting_.tuning.pack_rows > 0;
    return sizes_.column_tiles > kFewTiles && absl::c_any_of(roles_.a, [&](const Access* read) {
             const int bytes = read->buffer->dtype.bytes();
             const int64_t row_step = StepOf(*read, roles_.i.var).value_or(0) % kPageBytes * bytes;
             // Rows at the same place in their pages compete for the few ways of a set in L1.
             return StepOf(*read, roles_.k.back().var).value_or(kMaxSize) > kCloseBytes / bytes ||
                    roles_.tile.rows * std::gcd(row_step, kPageBytes) >
                        setting_.cpu.l1_bytes - kBusyWays * kPageBytes;
           });
  }

  absl::Status Tile() {
    const RegisterTile& tile = roles_.tile;
    const auto [tiles_i, i] = TENON_TRY(schedule_.Split(roles_.i.var, tile.rows));
    const std::vector<Var> j =
        TENON_TRY(schedule_.Split(roles_.j.var, Factors{std::nullopt, tile.vectors, tile.lanes}));
    std::tie(i_, vector_, lane_) = std::tie(i, j[1], j[2]);
    TENON_TRY(SplitReduction());
    std::vector<Var> down = VarsOfLoops(roles_.more_i);
    std::vector<Var> across = VarsOfLoops(roles_.more_j);
    down.push_back(tiles_i);
    across.push_back(j[0]);
    tasks_ = VarsOfLoops(roles_.batch);
    TENON_TRY(schedule_.Reorder(
        Joined({tasks_, down, across, outer_k_, inner_k_, {i_, vector_}, group_, {lane_}})));
    // A symbolic number of tasks would put a division into every index.
    const bool takes_all_rows = down.size() == 1 && !roles_.i.is_constant &&
                                sizes_.row_tiles >= tile.down && !IsTransposed();
    tile_i_ = takes_all_rows ? tiles_i : TENON_TRY(ShareAmongTasks(down, sizes_.row_tiles));
    tile_j_ = TENON_TRY(ShareAmongTasks(across, sizes_.column_tiles));
    return schedule_.Reorder(Joined({tasks_, outer_k_, {tile_i_, tile_j_}}));
  }

  // Returns the loop over a task's own tiles.
  absl::StatusOr<Var> ShareAmongTasks(const std::vector<Var>& tiles, int64_t each) {
    const Var all = tiles.size() == 1 ? tiles[0] : TENON_TRY(schedule_.Fuse(tiles));
    const auto [task, own] = TENON_TRY(schedule_.Split(all, each, Tail::kShorten));
    tasks_.push_back(task);
    return own;
  }

  // Takes whole loops from the inside while they fit, and part of the next. Their order stays.
  absl::Status SplitReduction() {
    const std::vector<NestLoop>& k = roles_.k;
    size_t first = k.size();
    while (first > 0 && k[first - 1].is_constant && k[first - 1].starts_at_zero &&
           Product(std::span(k).subspan(first - 1)) <= sizes_.depth)
      --first;
    outer_k_ = VarsOfLoops({k.begin(), k.begin() + first});
    inner_k_ = VarsOfLoops({k.begin() + first, k.end()});
    if (first > 0) {
      int64_t factor = sizes_.depth / Product(std::span(k).subspan(first));
      // Whole vectors, for the copies.
      const int64_t unit = UsesTiles() ? kTileDepth : roles_.tile.lanes;
      if (inner_k_.empty()) factor = Ceil(factor, unit) * unit;
      const auto [outer, inner] =
          TENON_TRY(schedule_.Split(outer_k_.back(), factor, Tail::kShorten));
      outer_k_.back() = outer;
      inner_k_.insert(inner_k_.begin(), inner);
    }
    if (!narrow_) return absl::OkStatus();
    const auto [groups, step] = TENON_TRY(schedule_.Split(inner_k_.back(), narrow_->steps()));
    inner_k_.back() = groups;
    group_ = {step};
    return absl::OkStatus();
  }

  // The innermost loop in whose iteration a part of C gets its final value.
  const Var& Finishing() const { return outer_k_.empty() ? tile_i_ : tasks_.back(); }

  absl::Status AccumulateInRegisters() {
    if (IsTransposed()) {
      for (const std::string& copy :
           TENON_TRY(schedule_.CacheWritePacked(block_, Finishing(), /*pad=*/false)))
        TENON_TRY(ScheduleInside(schedule_, copy, Finishing(), setting_));
    }
    absl::StatusOr<std::vector<std::string>> copies =
        schedule_.CacheWritePacked(block_, tile_j_, /*pad=*/true);
    if (!copies.ok()) {
      // The T.init reads the old results, or the reduction may have no first block to run it in.
      const std::string init = TENON_TRY(
          schedule_.DecomposeReduction(block_, outer_k_.empty() ? tile_j_ : outer_k_.front()));
      TENON_TRY(ScheduleInside(schedule_, init, Finishing(), setting_));
      copies = schedule_.CacheWritePacked(block_, tile_j_, /*pad=*/true);
    }
    for (const std::string& copy : TENON_TRY(copies))
      TENON_TRY(ExpandTile(schedule_, copy, ExpandedLoops()));
    return absl::OkStatus();
  }

  absl::Status PrefetchResults() {
    const Access write = nest_.Write();
    if (IsTransposed() || setting_.tuning.prefetch_bytes <= 0 || sizes_.depth <= kStreamedRows ||
        nest_.BytesOf(write) <= setting_.cpu.l2_bytes)
      return absl::OkStatus();
    return schedule_.Prefetch(block_, write.buffer, tile_j_, 1);
  }

  std::vector<Var> InnerReductionLoopsOf(const Access& read) const {
    std::vector<Var> loops;
    for (size_t n = 0; n < inner_k_.size(); ++n) {
      if (VariesWith(read, roles_.k[roles_.k.size() - inner_k_.size() + n].var))
        loops.push_back(inner_k_[n]);
    }
    return loops;
  }

  // Null if an earlier copy has taken this read along.
  std::optional<std::string> Pack(const Access& read, const Var& at, std::vector<Var> layout) {
    if (VariesWith(read, roles_.k.back().var)) layout = Joined({layout, group_});
    absl::StatusOr<std::string> copy =
        schedule_.CacheReadPacked(block_, read.buffer, at, layout,
                                  narrow_ ? std::optional(narrow_->TypeFor(read)) : std::nullopt);
    return copy.ok() ? std::optional(*std::move(copy)) : std::nullopt;
  }

  // The panels of all tasks. The copy runs once, and so needs no schedule.
  bool PackBAhead(const Access& read) {
    const absl::StatusOr<SimpleBlock> block = SimpleBlock::Find(schedule_.func(), block_);
    if (!block.ok()) return false;
    std::vector<Var> layout;
    for (const For* loop : LoopsOn(block->path)) {
      bool varies = false;
      ForEach<BufferLoad>(block->store.value, [&](const BufferLoad& load, const Expr& expr) {
        varies |= load.buffer == read.buffer && Mentions(expr, loop->var);
      });
      if (varies && !absl::c_linear_search(group_, loop->var)) layout.push_back(loop->var);
    }
    const std::optional<std::string> copy = Pack(read, Var(), layout);
    if (copy && nest_.BytesOf(read) > setting_.cpu.l1_bytes) streamed_.push_back(*copy);
    return copy.has_value();
  }

  // Panels of [k][j], in the order that the tile reads them.
  absl::Status PackB(const Access& read) {
    const Var& at = outer_k_.empty() ? tasks_.back() : outer_k_.back();
    const std::vector<Var> steps = InnerReductionLoopsOf(read);
    const std::vector<Var> layout = Joined({{tile_j_}, steps, {vector_, lane_}});
    const std::optional<std::string> copy = Pack(read, at, layout);
    if (!copy) return absl::OkStatus();
    // Along whole rows of the source. A refusal only keeps the panel order.
    std::vector<Var> loops = TENON_TRY(LoopsInside(schedule_, *copy, at));
    loops.resize(steps.size() + 2);
    IsDense(read, roles_.j.var) ? std::rotate(loops.begin(), loops.begin() + 1, loops.end() - 1)
                                : std::rotate(loops.begin() + 1, loops.end() - 1, loops.end());
    if (!schedule_.Reorder(loops).ok() || !IsDense(read, roles_.j.var) || steps.empty() ||
        nest_.BytesOf(read) <= setting_.cpu.l2_bytes)
      return ScheduleInside(schedule_, *copy, at, setting_);
    // A task has only a piece of each row, so what comes next is further down.
    Setting plain = setting_;
    const int64_t rows_ahead =
        std::exchange(plain.tuning.prefetch_bytes, 0) /
        (sizes_.column_tiles * roles_.tile.columns() * read.buffer->dtype.bytes());
    if (rows_ahead > 0)
      TENON_TRY(schedule_.Prefetch(*copy, read.buffer, loops[steps.size() - 1], rows_ahead));
    return ScheduleInside(schedule_, *copy, at, plain);
  }

  // Its elements are broadcast one by one, so the panel can keep the source's layout.
  absl::Status PackA(const Access& read) {
    std::vector<Var> layout = InnerReductionLoopsOf(read);
    layout.insert(IsDense(read, roles_.i.var) && !UsesTiles() ? layout.end() : layout.begin(), i_);
    const std::optional<std::string> copy = Pack(read, tile_i_, layout);
    return copy ? ScheduleInside(schedule_, *copy, tile_i_, setting_) : absl::OkStatus();
  }

  // Runs an elementwise reader on each part of C while that is in the cache.
  absl::Status Absorb(Schedule& schedule, const std::string& reader) const {
    const Nest nest = TENON_TRY(Nest::Around(schedule, reader));
    if (!nest.DependentLoops().empty() || setting_.tuning.fusion_percent == 0 ||
        nest.Iterations() > Product(nest_.IndependentLoops()))
      return absl::InvalidArgumentError("it is not elementwise on the contraction's result");
    TENON_TRY(schedule.ReverseComputeAt(reader, Finishing()));
    return ScheduleInside(schedule, reader, Finishing(), setting_);
  }

  // Only where no steps are left over, for which the tile would be compiled again.
  absl::Status UnrollDepth() {
    const NestLoop k = TENON_TRY(Measure(schedule_, inner_k_.back()));
    const int64_t factor = k.extent <= kMaxWindow ? k.extent : setting_.tuning.depth_unroll;
    // The next step's operands are loaded early, and a window's stay from one step to the next.
    const RegisterTile& tile = roles_.tile;
    const int64_t registers =
        (tile.rows + 2) * tile.vectors + (k.extent <= kMaxWindow ? tile.rows : 0);
    if (factor < 2 || roles_.shape.needs_temporary || !k.is_constant || k.extent % factor != 0 ||
        registers > setting_.cpu.vector_registers)
      return absl::OkStatus();
    const auto [steps, step] = TENON_TRY(schedule_.Split(k.var, factor));
    inner_k_.back() = steps;
    unrolled_steps_ = factor;
    return schedule_.Unroll(step);
  }

  // No copy has just brought them into the cache.
  absl::Status PrefetchConstants() {
    const int64_t distance = setting_.tuning.prefetch_bytes /
                             (unrolled_steps_ * roles_.tile.columns() * roles_.shape.element_bytes);
    if (distance <= 0 || UsesTiles()) return absl::OkStatus();
    for (const std::string& copy : streamed_) {
      const Buffer panels = TENON_TRY(schedule_.BufferOf(copy, Direction::kWrite, 0));
      TENON_TRY(schedule_.Prefetch(block_, panels, inner_k_.back(), distance));
    }
    return absl::OkStatus();
  }

  Schedule& schedule_;
  const Nest& nest_;
  std::string block_;
  Roles roles_;
  Setting setting_;
  std::optional<NarrowProducts> narrow_;
  Blocking sizes_;
  int64_t unrolled_steps_ = 1;
  std::vector<std::string> streamed_;  // The copies of large constants.
  // The loops, from the outside in.
  std::vector<Var> tasks_;
  std::vector<Var> outer_k_;
  Var tile_i_;
  Var tile_j_;
  std::vector<Var> inner_k_;
  Var i_;
  Var vector_;
  std::vector<Var> group_;  // Over the steps of a narrow product.
  Var lane_;
};

}  // namespace

absl::Status ScheduleContraction(Schedule& schedule, const Nest& nest, Setting setting) {
  std::optional<Roles> roles = FindRoles(nest, setting);
  if (!roles) return NotAContraction(nest);
  if (!schedule.strict_fp() && IsBetterAsDotProducts(*roles))
    return absl::InvalidArgumentError("it has so few rows that dot products are faster");
  // A multiply-add in a register tile is a small fraction of an ordinary operation.
  setting.may_use_threads &= IsWorthThreads(nest.Iterations() / 8);
  if (!setting.may_use_threads) setting.cpu.threads = 1;
  const absl::StatusOr<std::string> sums = MatchSigns(schedule, nest, BytesFor(*roles, setting));
  if (!sums.ok()) return Contraction(schedule, nest, *std::move(roles), setting).Run();
  TENON_TRY(ScheduleInside(schedule, *sums, Var(), setting));
  return ScheduleContraction(schedule, TENON_TRY(Nest::Around(schedule, nest.block->block().name)),
                             setting);
}

}  // namespace tenon::autoschedule
