#include "tenon/transforms/autoschedule/gpu/gpu_blocked_rule.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/narrow_products.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/autoschedule/gpu/gpu_tile.h"
#include "tenon/transforms/autoschedule/gpu/staging.h"
#include "tenon/transforms/autoschedule/gpu/workgroup.h"

namespace tenon::autoschedule {
namespace {

// A thread has two sums for each result, so its tile has only this many rows.
constexpr int kRowsPerThread = 4;
// The most steps of a block to unroll. That lets their loads overlap, and costs code.
constexpr int64_t kMaxUnrolledSteps = 32;
// The threads for a few rows. Each workgroup copies A, but smaller ones fill more cores.
constexpr int64_t kThreadsForFewRows = 128;

class GpuBlockedProduct {
 public:
  GpuBlockedProduct(Schedule& schedule, const Nest& nest, const PartialSums& partial,
                    const PartialSums::Sides& sides, const GpuConfig& config)
      : schedule_(schedule), nest_(nest), partial_(partial), sides_(sides), config_(config) {}

  absl::Status InTiles() {
    const NestLoop& rows = *sides_.rows;
    std::vector<NestLoop> batch = Without(nest_.IndependentLoops(), [&](const NestLoop& loop) {
      return loop.var == rows.var || loop.var == sides_.columns.var;
    });
    const ContractionShape shape{rows.extent, sides_.columns.extent, depth_, TripCount(batch),
                                 narrow_ ? 1 : inner_.widest_bytes};
    GpuConfig few_rows = config_;
    if (few_rows.tuning.thread_rows == 0) few_rows.tuning.thread_rows = kRowsPerThread;
    const GpuTile tile = ChooseGpuTile(shape, few_rows);
    const std::vector<Var> i =
        TENON_TRY(schedule_.Split(rows.var, Factors{std::nullopt, tile.threads.y, tile.rows}));
    const std::vector<Var> j = TENON_TRY(
        schedule_.Split(sides_.columns.var, Factors{std::nullopt, tile.threads.x, tile.columns}));
    const std::vector<Var> tiles = Concat({VarsOfLoops(batch), {i[0], j[0]}});
    TENON_TRY(schedule_.Reorder(Concat({tiles, {i[1], j[1], blocks_.var, i[2], j[2]}})));
    const std::vector<std::string> readers = TENON_TRY(schedule_.ConsumersOf(nest_.BlockName()));
    std::vector<std::string> expanded =
        TENON_TRY(schedule_.CacheWritePacked(nest_.BlockName(), j[1], /*pad=*/true));
    InlineEpilogue(schedule_, readers);

    TENON_TRY(ComputeInnerSumAt(blocks_.var));
    const Var row = InnerLoopFor(rows);
    const Var column = InnerLoopFor(sides_.columns);
    std::erase_if(units_, [&](const Var& loop) { return loop == row || loop == column; });
    TENON_TRY(schedule_.Reorder(Concat({units_, steps_, fields_, {row}, group_, {column}})));
    expanded = Joined(expanded, TENON_TRY(schedule_.CacheWritePacked(inner_.BlockName(),
                                                                     units_.back(), /*pad=*/true)));
    const int64_t staged_bytes = depth_ * StagedBytesPerStep(tile, shape);
    if (config_.UsesSharedMemory() && staged_bytes <= config_.gpu.max_shared_bytes) {
      for (const Access& read : inner_.accesses) {
        const bool is_weight = IsWeight(read);
        TENON_TRY(Stage(read, blocks_.var,
                        is_weight ? std::vector{j[1], column} : std::vector{i[1], row}));
      }
    }
    TENON_TRY(ExpandTiles(schedule_, Joined(expanded, {nest_.BlockName()}), 2));
    TENON_TRY(ExpandTiles(schedule_, {inner_.BlockName()}, 2 + UnrolledLoops()));
    TENON_TRY(schedule_.Bind(TENON_TRY(schedule_.Fuse(tiles)), kWorkgroups));
    if (tile.threads.y > 1) TENON_TRY(schedule_.Bind(i[1], kThreadY));
    TENON_TRY(schedule_.Bind(j[1], kThreadX));
    return staging_.Bind(tile.threads, 2 * staged_bytes <= config_.gpu.max_shared_bytes, config_);
  }

  absl::Status AlongBlocks() {
    if (!config_.UsesSharedMemory() || schedule_.strict_fp() || !blocks_.is_constant)
      return Refusal("threads cannot share the blocks of one result");
    WorkgroupSize threads;
    const int64_t all = config_.Threads(kThreadsForFewRows);
    threads.x = std::min<int64_t>({static_cast<int64_t>(std::bit_floor<uint64_t>(blocks_.extent)),
                                   all, std::max<int64_t>(config_.gpu.subgroup_size, 32)});
    threads.y = std::min(all / threads.x, config_.gpu.max_workgroup_size[1]);
    const int64_t room = config_.gpu.max_shared_bytes / 2;
    if (threads.y * blocks_.extent * inner_.widest_bytes > room)
      return Refusal("the partial sums of a workgroup do not fit in shared memory");
    const auto [groups, own_column] = TENON_TRY(schedule_.Split(sides_.columns.var, threads.y));
    std::vector<Var> outer = VarsOfLoops(nest_.IndependentLoops());
    std::erase(outer, sides_.columns.var);
    outer.push_back(groups);
    TENON_TRY(schedule_.Reorder(Concat({outer, {own_column, blocks_.var}})));

    TENON_TRY(ComputeInnerSumAt(groups));
    TENON_TRY(MakeShared(schedule_, inner_.BlockName()));
    const std::vector<Var> pairs = {InnerLoopFor(sides_.columns), InnerLoopFor(blocks_)};
    std::erase_if(units_, [&](const Var& loop) { return absl::c_linear_search(pairs, loop); });
    TENON_TRY(schedule_.Reorder(Concat({units_, pairs, steps_, fields_, group_})));
    TENON_TRY(schedule_.CacheWritePacked(inner_.BlockName(), pairs[1], /*pad=*/false));
    // A dot product needs side by side the elements of A that meet the same field of four codes.
    if (narrow_ && blocks_.extent * depth_ <= room / 2) {
      for (const Access& read : inner_.accesses) {
        if (!IsWeight(read)) TENON_TRY(Stage(read, groups, {pairs[1]}));
      }
    }
    for (const Var& loop : Concat({UnrollsSteps() ? steps_ : std::vector<Var>(), fields_, group_}))
      TENON_TRY(schedule_.Unroll(loop));
    TENON_TRY(staging_.Bind(threads, /*is_double_buffered=*/false, config_));
    TENON_TRY(BindCyclically(schedule_, TENON_TRY(schedule_.Fuse(pairs)), threads));
    TENON_TRY(RunCooperatively(schedule_, nest_.BlockName(), groups, threads));
    return schedule_.Bind(TENON_TRY(FuseAll(schedule_, outer)), kWorkgroups);
  }

 private:
  size_t PositionOf(const NestLoop& outer) const { return partial_.PositionOf(outer.var); }
  Var InnerLoopFor(const NestLoop& outer) const { return loops_[PositionOf(outer)]; }
  bool IsWeight(const Access& read) const {
    return VariesWith(read, inner_.loops[PositionOf(sides_.columns)].var);
  }
  bool UnrollsSteps() const { return depth_ <= kMaxUnrolledSteps && !config_.gpu.is_software; }
  int UnrolledLoops() const {
    return group_.size() + fields_.size() + (UnrollsSteps() ? steps_.size() : 0);
  }

  // Moves the inner sum, and sorts its loops by their parts.
  absl::Status ComputeInnerSumAt(const Var& at) {
    TENON_TRY(schedule_.ComputeAt(inner_.BlockName(), at, /*keeps_unit_loops=*/true));
    loops_ = TENON_TRY(LoopsInside(schedule_, inner_.BlockName(), at));
    if (loops_.size() != inner_.loops.size()) return Refusal("the inner sum has lost a loop");
    for (size_t n = 0; n < loops_.size(); ++n) {
      const NestLoop& loop = inner_.loops[n];
      const bool moves_codes = absl::c_any_of(inner_.accesses, [&](const Access& read) {
        return IsWeight(read) && VariesWith(read, loop.var);
      });
      (loop.is_independent                          ? units_
       : moves_codes || loop.extent > 2 * kGpuLanes ? steps_
                                                    : fields_)
          .push_back(loops_[n]);
    }
    if (steps_.empty()) return Refusal("its weights are the same throughout a block");
    if (narrow_)
      std::tie(steps_.back(), group_.emplace_back()) =
          TENON_TRY(schedule_.Split(steps_.back(), kGpuLanes));
    return absl::OkStatus();
  }

  // Codes that hold several fields stay as they are, and each thread takes them apart.
  absl::Status Stage(const Access& read, const Var& at, const std::vector<Var>& side) {
    if (!read.buffer || !inner_.MovesWithReduction(read)) return absl::OkStatus();
    const bool has_fields = IsWeight(read) && !fields_.empty();
    const std::optional<DataType> type = has_fields ? read.buffer->dtype
                                         : narrow_  ? std::optional(narrow_->TypeFor(read))
                                                    : std::nullopt;
    const std::vector<Var> units = Without(units_, [&](const Var& loop) {
      return !VariesWith(read, inner_.loops[absl::c_find(loops_, loop) - loops_.begin()].var);
    });
    return staging_.Add(
        read.buffer, at,
        Concat({steps_, has_fields ? std::vector<Var>() : fields_, units, side, group_}), type);
  }

  Schedule& schedule_;
  const Nest& nest_;
  const PartialSums& partial_;
  const Nest& inner_ = partial_.nest;
  PartialSums::Sides sides_;
  const GpuConfig& config_;
  const NestLoop blocks_ = nest_.DependentLoops()[0];
  const int64_t depth_ = TripCount(inner_.DependentLoops());
  const std::optional<NarrowProducts> narrow_ = ByteProductsIn(inner_, config_);
  Staging staging_{schedule_, inner_};

  // The inner sum's loops once it has moved: all of them as they came, and then by their parts.
  std::vector<Var> loops_;
  std::vector<Var> units_;
  std::vector<Var> steps_;
  std::vector<Var> fields_;  // They only pick a field of the codes.
  std::vector<Var> group_;   // Over the steps of a dot product.
};

}  // namespace

absl::Status ScheduleGpuBlockedProduct(Schedule& schedule, const Nest& nest,
                                       const PartialSums& partial, const GpuConfig& config) {
  const PartialSums::Sides sides = TENON_TRY(partial.ChooseSides(nest));
  GpuBlockedProduct product(schedule, nest, partial, sides, config);
  return sides.rows && sides.rows->extent >= kRowsPerThread ? product.InTiles()
                                                            : product.AlongBlocks();
}

}  // namespace tenon::autoschedule
