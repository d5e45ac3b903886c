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
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/narrow_products.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/cpu/blocking.h"
#include "tenon/transforms/autoschedule/cpu/default_rule.h"
#include "tenon/transforms/autoschedule/cpu/epilogue_rule.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/decision.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon::autoschedule {
namespace {

// Packing an operand costs a copy, which does not pay if no more tiles than this reuse it.
constexpr int kFewTiles = 2;
// For up to this many rows, packing takes a twentieth of the time or more.
constexpr int kMaxUnpackedRows = 256;
// The depth of a block if B is read in place from distant rows: about as many streams as the
// hardware can prefetch at once.
constexpr int kStreamedRows = 16;
// An operand whose reduction steps are at most this far apart is as fast to read as a packed one.
constexpr int kCloseBytes = 512;
// Each way of L1 holds one page. B and C need this many ways, and A's rows may have the rest.
constexpr int64_t kPageBytes = 4096;
constexpr int kBusyWays = 4;
// With no more rows or columns than this, a tile's reuse does not repay transposing an operand.
constexpr int kMaxDotProductRows = 8;
// A reduction loop this short, such as a convolution's window, is unrolled whole.
constexpr int kMaxWindow = 4;
// The steps that one AMX instruction takes: four bytes for each word of a tile's row.
constexpr int64_t kAmxDepth = int64_t{4} * ByteProducts::kTileSide;

// Whether each step uses these operands as they are loaded. If it applies a cast or other work that
// does not vary with the loop `across`, packing would do that work just once.
bool IsUsedAsLoaded(const Nest& nest, const std::vector<const Access*>& reads,
                    const NestLoop& across) {
  bool is_plain = true;
  const auto look = [&](const Expr& expr) {
    if (expr.As<BufferLoad>() || Mentions(expr, across.var)) return;
    ForEach<BufferLoad>(expr, [&](const BufferLoad& load) {
      for (const Access* read : reads) is_plain &= load.buffer != read->buffer;
    });
  };
  ForEachExpr(nest.block->store.value, look);
  return is_plain;
}

// Whether both operands are contiguous along a long reduction, and one of them has few rows.
// Vectors along k, as the default rule makes them, then save transposing the other operand.
bool IsBetterAsDotProducts(const Roles& roles, const RegisterTile& tile) {
  const NestLoop& k = roles.k.back();
  const auto runs_along_k = [&](const Access* read) { return IsDense(*read, k.var); };
  const ContractionShape& shape = roles.shape;
  return std::min(shape.rows * shape.row_groups, shape.columns * shape.column_groups) <=
             kMaxDotProductRows &&
         k.extent >= 8 * tile.lanes && absl::c_all_of(roles.a, runs_along_k) &&
         absl::c_all_of(roles.b, runs_along_k);
}

// The CPU's dot products of bytes, without AMX if its tiles would be mostly padding.
ByteProducts ByteProductsFor(const Roles& roles, const CpuConfig& config) {
  ByteProducts bytes = ByteProducts::Of(config.cpu);
  constexpr int kSide = ByteProducts::kTileSide;
  bytes.has_tiles &= config.may_use_amx && roles.shape.rows >= kSide / 2 &&
                     roles.shape.columns >= kSide && roles.k.back().extent >= kAmxDepth;
  return bytes;
}

class Contraction {
 public:
  Contraction(Schedule& schedule, const Nest& nest, Roles roles, const RegisterTile& tile,
              const CpuConfig& config)
      : schedule_(schedule),
        nest_(nest),
        block_(nest.BlockName()),
        roles_(std::move(roles)),
        config_(config),
        narrow_(roles_.k.back().extent > 1
                    ? NarrowProducts::In(nest, ByteProductsFor(roles_, config))
                    : std::nullopt),
        tile_(UsesAmx() ? ChooseAmxTile(roles_.shape) : tile) {
    // The narrow steps of one dot product together take the cache space of one 32-bit step.
    const int steps = narrow_ ? narrow_->steps() : 1;
    ContractionShape shape = roles_.shape;
    shape.depth = CeilDiv(shape.depth, steps);
    blocking_ = ChooseBlocking(shape, tile_, config.cpu, config.tuning);
    blocking_.depth *= steps;
  }

  void SetBlocking(const Blocking& blocking) { blocking_ = blocking; }

  absl::Status Run() {
    const bool is_b_constant = CanPrepackB(nest_, roles_);
    const bool packs_b = is_b_constant || PacksB();
    const bool streams_b = !packs_b && StreamsB();
    if (streams_b || (!packs_b && !IsBCacheFriendly()))
      blocking_.depth = std::min<int64_t>(blocking_.depth, kStreamedRows);

    TENON_TRY(Tile());
    const std::vector<std::string> readers = TENON_TRY(schedule_.ConsumersOf(block_));
    TENON_TRY(AccumulateInRegisters());
    if (packs_b) {
      for (const Access* read : roles_.b) {
        if (!is_b_constant || !PrepackB(*read)) TENON_TRY(PackB(*read));
      }
    }
    if (PacksA()) {
      for (const Access* read : roles_.a) TENON_TRY(PackA(*read));
    }
    if (UsesAmx()) TENON_TRY(CheckFactorsAreLoads(schedule_, block_));
    const bool has_epilogue = FuseEpilogue(schedule_, nest_, readers, EpilogueLoop(), config_);
    if (!has_epilogue || !outer_k_.empty()) TENON_TRY(PrefetchResults());
    TENON_TRY(ExpandTiles(schedule_, {block_}, ExpandedLoops() + group_.size()));
    if (!ReadPanelInParts()) {
      TENON_TRY(UnrollDepth());
      TENON_TRY(PrefetchConstants());
    }
    if (streams_b && !outer_k_.empty())
      TENON_TRY(schedule_.Prefetch(block_, roles_.b[0]->buffer, outer_k_.back(), 1));
    return config_.may_use_threads ? Parallelize(schedule_, tasks_, kMaxSize) : absl::OkStatus();
  }

  bool UsesAmx() const { return narrow_ && narrow_->uses_amx; }

 private:
  // How many of a tile's loops are unrolled or vectorized. With AMX the loop over rows stays
  // serial, because one instruction covers it.
  int ExpandedLoops() const { return UsesAmx() ? 2 : 3; }

  bool IsTransposed() const { return StrideOf(nest_.Write(), roles_.j.var) != Stride::kUnit; }

  // Whether a block of B whose rows are `step` apart serves its few tiles from L2 as well as a copy
  // would. Each tile must use whole lines, and the rows must not all fall in the same sets.
  bool StaysInL2(int64_t step, int bytes) const {
    const int64_t alignment = std::gcd(step % kPageBytes * bytes, kPageBytes);
    const bool has_few_rows =
        roles_.shape.guesses_rows || tile_.tiles_down * tile_.rows <= kMaxUnpackedRows;
    return has_few_rows && tile_.tiles_down > kFewTiles &&
           tile_.columns() * bytes >= 2 * kLineBytes && alignment >= kLineBytes &&
           alignment <= kPageBytes / 4;
  }

  // Whether B can be read in place at little cost.
  bool IsBCacheFriendly() const {
    return absl::c_all_of(roles_.b, [&](const Access* read) {
      const int64_t step = StepOf(*read, roles_.k.back().var).value_or(kMaxSize);
      const auto is_shared = [&](const NestLoop& loop) { return !VariesWith(*read, loop.var); };
      return step <= kCloseBytes / read->buffer->dtype.bytes() ||
             StaysInL2(step, read->buffer->dtype.bytes()) ||
             nest_.BytesOf(*read) / TripCount(Without(roles_.batch, is_shared)) <=
                 config_.cpu.l1_bytes;
    });
  }

  // Whether B is a large argument of short rows that are hardly used again, as a decoder's cache is
  // for one token. Tiles that each took their own part of all rows would leave the memory idle.
  bool StreamsB() const {
    const Access& read = *roles_.b[0];
    return config_.tuning.prefetch_bytes > 0 && tile_.tiles_down <= kFewTiles &&
           tile_.tiles_across > 1 && blocking_.column_tiles >= tile_.tiles_across &&
           roles_.k.size() == 1 && IsArgument(schedule_.func(), read.buffer) &&
           nest_.BytesOf(read) > config_.cpu.l2_bytes / 4.0 &&
           StepOf(read, roles_.k[0].var) == roles_.j.extent && IsBCacheFriendly();
  }

  bool PacksB() const {
    const bool is_usable = !narrow_ && absl::c_all_of(roles_.b, [&](const Access* read) {
      return StrideOf(*read, roles_.j.var) == Stride::kUnit;
    });
    if (!is_usable) return true;
    if (config_.tuning.pack_columns != 0) return config_.tuning.pack_columns > 0;
    return tile_.tiles_down > kFewTiles &&
           (!IsUsedAsLoaded(nest_, roles_.b, roles_.i) || !IsBCacheFriendly());
  }

  bool PacksA() const {
    if (narrow_ || !IsUsedAsLoaded(nest_, roles_.a, roles_.j)) return true;
    if (config_.tuning.pack_rows != 0) return config_.tuning.pack_rows > 0;
    return blocking_.column_tiles > kFewTiles && absl::c_any_of(roles_.a, [&](const Access* read) {
             const int bytes = read->buffer->dtype.bytes();
             const int64_t row_step = StepOf(*read, roles_.i.var).value_or(0) % kPageBytes * bytes;
             // Rows at the same offset in their pages map to one set of L1, and evict each other.
             return StepOf(*read, roles_.k.back().var).value_or(kMaxSize) > kCloseBytes / bytes ||
                    tile_.rows * std::gcd(row_step, kPageBytes) >
                        config_.cpu.l1_bytes - kBusyWays * kPageBytes;
           });
  }

  absl::Status Tile() {
    const auto [tiles_i, i] = TENON_TRY(schedule_.Split(roles_.i.var, tile_.rows));
    const std::vector<Var> j =
        TENON_TRY(schedule_.Split(roles_.j.var, Factors{std::nullopt, tile_.vectors, tile_.lanes}));
    std::tie(i_, vector_, lane_) = std::tie(i, j[1], j[2]);
    TENON_TRY(SplitReduction());
    const std::vector<Var> down = Concat({VarsOfLoops(roles_.more_i), {tiles_i}});
    const std::vector<Var> across = Concat({VarsOfLoops(roles_.more_j), {j[0]}});
    tasks_ = VarsOfLoops(roles_.batch);
    TENON_TRY(schedule_.Reorder(
        Concat({tasks_, down, across, outer_k_, inner_k_, {i_, vector_}, group_, {lane_}})));
    // If one task is meant to take all of a symbolic number of rows, they are not split. A symbolic
    // number of tasks would put a division into every index.
    const bool takes_all_rows = down.size() == 1 && !roles_.i.is_constant &&
                                blocking_.row_tiles >= tile_.tiles_down && !IsTransposed();
    tile_i_ = takes_all_rows ? tiles_i : TENON_TRY(ShareAmongTasks(down, blocking_.row_tiles));
    tile_j_ = TENON_TRY(ShareAmongTasks(across, blocking_.column_tiles));
    return schedule_.Reorder(Concat({tasks_, outer_k_, {tile_i_, tile_j_}}));
  }

  // Gives each task `each` iterations of the fused loops. Returns the loop over a task's own tiles.
  absl::StatusOr<Var> ShareAmongTasks(const std::vector<Var>& tiles, int64_t each) {
    // A batch of one is not fused. That would leave a remainder in the indices with no quotient
    // beside it, and the tasks could then not be proved apart.
    auto first = tiles.begin();
    for (; first + 1 != tiles.end(); ++first) {
      const NestLoop loop = TENON_TRY(MeasureLoop(schedule_, *first));
      if (!loop.is_constant || loop.extent != 1) break;
      tasks_.push_back(*first);
    }
    const Var all = TENON_TRY(FuseAll(schedule_, {first, tiles.end()}));
    const auto [task, own] = TENON_TRY(schedule_.Split(all, each, Tail::kShorten));
    tasks_.push_back(task);
    return own;
  }

  // Divides the reduction into `outer_k_`, over blocks, and `inner_k_`, within one. A block takes
  // whole loops from the inside while they fit its depth, and then part of the next.
  absl::Status SplitReduction() {
    const std::vector<NestLoop>& k = roles_.k;
    size_t first = k.size();
    while (first > 0 && k[first - 1].is_constant && k[first - 1].starts_at_zero &&
           TripCount(std::span(k).subspan(first - 1)) <= blocking_.depth)
      --first;
    outer_k_ = VarsOfLoops({k.begin(), k.begin() + first});
    inner_k_ = VarsOfLoops({k.begin() + first, k.end()});
    if (first > 0) {
      int64_t factor = blocking_.depth / TripCount(std::span(k).subspan(first));
      // A block of whole vectors lets the packing copies run without a tail.
      const int64_t unit = UsesAmx() ? kAmxDepth : tile_.lanes;
      if (inner_k_.empty()) factor = RoundUp(factor, unit);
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
  const Var& EpilogueLoop() const { return outer_k_.empty() ? tile_i_ : tasks_.back(); }

  absl::Status AccumulateInRegisters() {
    // Tiles store whole vectors along j, so a result with another layout goes through a buffer.
    if (IsTransposed()) {
      for (const std::string& copy :
           TENON_TRY(schedule_.CacheWritePacked(block_, EpilogueLoop(), /*pad=*/false)))
        TENON_TRY(ScheduleInside(schedule_, copy, EpilogueLoop(), config_));
    }
    absl::StatusOr<std::vector<std::string>> copies =
        schedule_.CacheWritePacked(block_, tile_j_, /*pad=*/true);
    if (!copies.ok()) {
      // The T.init cannot go into the tile if it reads C, or if the reduction may have no blocks.
      // It then gets a nest of its own.
      const std::string init = TENON_TRY(
          schedule_.DecomposeReduction(block_, outer_k_.empty() ? tile_j_ : outer_k_.front()));
      TENON_TRY(ScheduleInside(schedule_, init, EpilogueLoop(), config_));
      copies = schedule_.CacheWritePacked(block_, tile_j_, /*pad=*/true);
    }
    return ExpandTiles(schedule_, TENON_TRY(copies), ExpandedLoops());
  }

  absl::Status PrefetchResults() {
    const Access write = nest_.Write();
    if (IsTransposed() || config_.tuning.prefetch_bytes <= 0 || blocking_.depth <= kStreamedRows ||
        nest_.BytesOf(write) <= config_.cpu.l2_bytes)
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

  // Returns the block that copies. Callers go on after a refusal, which is expected if the copy for
  // an earlier read has already replaced this one.
  absl::StatusOr<std::string> Pack(const Access& read, const Var& at, std::vector<Var> layout) {
    if (VariesWith(read, roles_.k.back().var)) layout = Concat({layout, group_});
    return schedule_.CacheReadPacked(
        block_, read.buffer, at, layout,
        narrow_ ? std::optional(narrow_->TypeFor(read)) : std::nullopt);
  }

  // Packs a constant B for all tasks, ahead of the nest, and returns whether it could. The copy is
  // not scheduled, since it runs once and not in every call.
  bool PrepackB(const Access& read) {
    const absl::StatusOr<SimpleBlock> block = SimpleBlock::Find(schedule_.func(), block_);
    if (!block.ok()) return false;
    std::vector<Var> layout;
    for (const For* loop : LoopsOn(block->path)) {
      const auto is_varying_read = [&](const BufferLoad& load, const Expr& expr) {
        return load.buffer == read.buffer && Mentions(expr, loop->var);
      };
      const bool varies = Contains<BufferLoad>(block->store.value, is_varying_read);
      if (varies && !absl::c_linear_search(group_, loop->var)) layout.push_back(loop->var);
    }
    const absl::StatusOr<std::string> copy = Pack(read, Var(), layout);
    if (copy.ok() && nest_.BytesOf(read) > config_.cpu.l1_bytes) streamed_.push_back(*copy);
    return copy.ok();
  }

  // Packs a task's block of B as panels of [k][j], in the order that the tiles read them.
  absl::Status PackB(const Access& read) {
    const Var& at = outer_k_.empty() ? tasks_.back() : outer_k_.back();
    const std::vector<Var> steps = InnerReductionLoopsOf(read);
    const std::vector<Var> layout = Concat({{tile_j_}, steps, {vector_, lane_}});
    const absl::StatusOr<std::string> copy = Pack(read, at, layout);
    if (!copy.ok()) return absl::OkStatus();
    // Reorders the copy to read along the rows of B. If that is refused, it goes panel by panel.
    std::vector<Var> loops = TENON_TRY(LoopsInside(schedule_, *copy, at));
    loops.resize(steps.size() + 2);
    IsDense(read, roles_.j.var) ? std::rotate(loops.begin(), loops.begin() + 1, loops.end() - 1)
                                : std::rotate(loops.begin() + 1, loops.end() - 1, loops.end());
    if (!schedule_.Reorder(loops).ok() || !IsDense(read, roles_.j.var) || steps.empty() ||
        nest_.BytesOf(read) <= config_.cpu.l2_bytes)
      return ScheduleInside(schedule_, *copy, at, config_);
    // A task copies only a piece of each row, so it prefetches later rows, and the default rule
    // must not prefetch further along this one.
    CpuConfig plain = config_;
    const int64_t rows_ahead =
        std::exchange(plain.tuning.prefetch_bytes, 0) /
        (blocking_.column_tiles * tile_.columns() * read.buffer->dtype.bytes());
    if (rows_ahead > 0)
      TENON_TRY(schedule_.Prefetch(*copy, read.buffer, loops[steps.size() - 1], rows_ahead));
    return ScheduleInside(schedule_, *copy, at, plain);
  }

  // A's elements are broadcast one by one, so its panel can keep the layout of the source.
  absl::Status PackA(const Access& read) {
    std::vector<Var> layout = InnerReductionLoopsOf(read);
    layout.insert(IsDense(read, roles_.i.var) && !UsesAmx() ? layout.end() : layout.begin(), i_);
    const absl::StatusOr<std::string> copy = Pack(read, tile_i_, layout);
    return copy.ok() ? ScheduleInside(schedule_, *copy, tile_i_, config_) : absl::OkStatus();
  }

  // A single row is bound by reading its weights, and the memory serves several streams at once
  // faster than one that is prefetched. So the steps take the parts of a long panel in turns.
  bool ReadPanelInParts() {
    constexpr int kParts = 4;
    const absl::StatusOr<NestLoop> k = MeasureLoop(schedule_, inner_k_.back());
    if (streamed_.empty() || narrow_ || tile_.rows * tile_.tiles_down > 1 || !k.ok() ||
        !k->is_constant || k->extent % kParts != 0 ||
        k->extent * tile_.columns() * roles_.shape.element_bytes < kParts * kPageBytes)
      return false;
    return schedule_.TryRule("streams", {block_}, [&](Schedule& trial) -> absl::Status {
      const auto [part, step] = TENON_TRY(trial.Split(k->var, k->extent / kParts));
      TENON_TRY(trial.Reorder({step, part}));
      return trial.Unroll(part);
    });
  }

  // Unrolls the innermost reduction loop, but only by a factor that divides it: a remainder would
  // need another copy of the tile's code.
  absl::Status UnrollDepth() {
    const NestLoop k = TENON_TRY(MeasureLoop(schedule_, inner_k_.back()));
    const int64_t factor = k.extent <= kMaxWindow ? k.extent : config_.tuning.depth_unroll;
    // Besides the accumulators, the registers must hold B for this step and the next, and in a
    // window also the elements of A, which the next step uses again.
    const int64_t registers =
        (tile_.rows + 2) * tile_.vectors + (k.extent <= kMaxWindow ? tile_.rows : 0);
    if (factor < 2 || roles_.shape.needs_temporary || !k.is_constant || k.extent % factor != 0 ||
        registers > config_.cpu.vector_registers)
      return absl::OkStatus();
    const auto [steps, step] = TENON_TRY(schedule_.Split(k.var, factor));
    inner_k_.back() = steps;
    unrolled_steps_ = factor;
    return schedule_.Unroll(step);
  }

  // Packing B in a task also brings it into the cache. A constant B was packed before the call, so
  // its panels come from memory, and the tile has to prefetch them.
  absl::Status PrefetchConstants() {
    const int64_t distance = config_.tuning.prefetch_bytes /
                             (unrolled_steps_ * tile_.columns() * roles_.shape.element_bytes);
    if (distance <= 0 || UsesAmx()) return absl::OkStatus();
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
  CpuConfig config_;
  std::optional<NarrowProducts> narrow_;
  RegisterTile tile_;
  Blocking blocking_;
  int64_t unrolled_steps_ = 1;
  std::vector<std::string> streamed_;  // The blocks that prepack a B larger than L1.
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

absl::Status ScheduleContraction(Schedule& schedule, const Nest& nest, CpuConfig config) {
  // A multiply-add in a register tile is a small fraction of an ordinary operation.
  config.may_use_threads &= IsWorthThreads(nest.Iterations() / 8);
  if (!config.may_use_threads) config.cpu.threads = 1;
  Roles roles = TENON_TRY(ChooseRoles(nest, config));
  const RegisterTile tile = ChooseTile(roles.shape, config.cpu, config.tuning);
  if (!schedule.strict_fp() && IsBetterAsDotProducts(roles, tile))
    return Refusal("it has so few rows or columns that dot products are faster than tiles");
  const absl::StatusOr<std::string> sums =
      MatchSigns(schedule, nest, ByteProductsFor(roles, config));
  if (!sums.ok()) {
    Contraction contraction(schedule, nest, roles, tile, config);
    if (!contraction.UsesAmx()) return contraction.Run();
    const auto with_amx = [&](Schedule& trial) {
      return Contraction(trial, nest, roles, tile, config).Run();
    };
    if (schedule.TryRule(kMatrixUnitRule, {nest.BlockName()}, with_amx)) return absl::OkStatus();
    config.may_use_amx = false;
    return ScheduleContraction(schedule, nest, config);
  }
  // MatchSigns has rewritten the product, so the rule starts again from the new nest.
  TENON_TRY(ScheduleInside(schedule, *sums, Var(), config));
  return ScheduleContraction(schedule, TENON_TRY(Nest::Around(schedule, nest.BlockName())), config);
}

absl::Status ScheduleForAnyRows(Schedule& schedule, const Nest& nest, CpuConfig config) {
  std::optional<Roles> best;
  for (Roles& roles : TENON_TRY(PossibleRoles(nest, /*least_rows=*/1))) {
    if (CanPrepackB(nest, roles) && (!best || std::pair(roles.j.extent, roles.i.extent) >=
                                                  std::pair(best->j.extent, best->i.extent)))
      best = std::move(roles);
  }
  if (!best || !nest.block->store.value.type().is_float())
    return Refusal("it is no product of floats with weights that can be packed ahead");
  config.may_use_threads &= IsWorthThreads(nest.Iterations());
  const auto [tile, blocking] = ChooseForAnyRows(best->shape, config.cpu, config.tuning);
  Contraction contraction(schedule, nest, *std::move(best), tile, config);
  contraction.SetBlocking(blocking);
  return contraction.Run();
}

}  // namespace tenon::autoschedule
