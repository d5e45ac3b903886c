#include "tenon/transforms/autoschedule/fusion_rule.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/ir/function.h"
#include "tenon/ir/target.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/autoschedule/contraction_roles.h"
#include "tenon/transforms/autoschedule/stage_group.h"
#include "tenon/transforms/schedule/buffer_uses.h"
#include "tenon/transforms/schedule/loop_primitives.h"

namespace tenon::autoschedule {
namespace {

// Less work in a row than this is better vectorized across rows.
constexpr double kLongRow = 64;

// Whether it fills a temporary that only the group reads.
bool Feeds(const PrimFunc& func, const Nest& producer, const std::vector<const Nest*>& group) {
  const Buffer& buffer = producer.block->store.buffer;
  const auto uses = [&](const Nest& nest) {
    return absl::c_count_if(nest.accesses,
                            [&](const Access& access) { return access.buffer == buffer; });
  };
  size_t reads = 0;
  for (const Nest* member : group) reads += uses(*member);
  return reads > 0 && IsPlainTemporary(func, buffer) &&
         UsesOf(buffer, func.body).size() == reads + uses(producer);
}

absl::Status FuseGroup(Schedule& schedule, const StageGroup& group,
                       const std::vector<int64_t>& tile) {
  const std::vector<const Nest*> nests = group.Nests();
  std::vector<Var> inner = VarsOfLoops(nests[0]->loops);
  std::vector<Var> order;
  for (size_t n = 0; n < tile.size(); ++n) {
    const NestLoop& loop = group.loops()[n];
    if (tile[n] == 1) {
      order.push_back(loop.var);
      std::erase(inner, loop.var);
    } else if (tile[n] < loop.extent) {
      const auto [tiles, inside] = TENON_TRY(schedule.Split(loop.var, tile[n], Tail::kShorten));
      order.push_back(tiles);
      *absl::c_find(inner, loop.var) = inside;
    }
  }
  const Var at = order.back();
  order.insert(order.end(), inner.begin(), inner.end());
  TENON_TRY(schedule.Reorder(order));
  for (const Nest* producer : std::span(nests).subspan(1))
    TENON_TRY(schedule.ComputeAt(producer->block->block().name, at));
  return absl::OkStatus();
}

// Fuses what it can into the last nest, and returns those that it took.
std::vector<const Nest*> FuseIntoLast(Schedule& schedule, const std::vector<const Nest*>& nests,
                                      const Setting& setting) {
  std::vector<StageGroup> growing = {StageGroup(*nests.back())};
  for (const Nest* producer : std::views::reverse(std::span(nests).first(nests.size() - 1))) {
    StageGroup group = growing.back();
    if (Feeds(schedule.func(), *producer, group.Nests()) && group.Add(*producer))
      growing.push_back(std::move(group));
  }
  for (; growing.size() > 1; growing.pop_back()) {
    const StageGroup& group = growing.back();
    // A contraction sees to its own epilogue.
    if (growing.size() == 2 && IsContraction(*group.Nests()[1]) &&
        nests.back()->Loops(false).empty())
      break;
    const std::optional<std::vector<int64_t>> tile = group.ChooseTile(setting);
    if (tile && schedule.Try([&](Schedule& trial) { return FuseGroup(trial, group, *tile); }))
      return group.Nests();
  }
  return {nests.back()};
}

// Whether the outermost loop goes over long rows, each of which is as well done alone.
bool GoesByRows(const Nest& nest) {
  const NestLoop& rows = nest.loops[0];
  return rows.is_independent && !IsContraction(nest) &&
         absl::c_none_of(nest.accesses, [&](const Access& access) {
           return access.loops.size() > 1 && StrideOf(access, rows.var) == Stride::kUnit &&
                  absl::c_any_of(std::span(access.loops).subspan(1),
                                 [&](const Varying& loop) { return VariesWith(access, loop.var); });
         });
}

bool ShareLongRows(const Nest& first, const Nest& second, const CpuDescription& cpu) {
  const NestLoop& rows = second.loops[0];
  return first.loops[0].extent == rows.extent &&
         absl::c_any_of(second.accesses, [&](const Access& access) {
           if (!access.buffer || !VariesWith(access, rows.var)) return false;
           double elements = 1;
           for (const Varying& loop : access.loops) {
             if (VariesWith(access, loop.var))
               elements *= loop.var == rows.var ? rows.extent : GuessSize(loop.range.extent);
           }
           return elements >= kLongRow * rows.extent &&
                  elements * access.buffer->dtype.bytes() > cpu.l1_bytes &&
                  absl::c_any_of(first.accesses, [&](const Access& other) {
                    return other.buffer == access.buffer;
                  });
         });
}

}  // namespace

void FuseStages(Schedule& schedule, const std::vector<Var>& nests, const Setting& setting) {
  if (nests.size() < 2 || setting.tuning.fusion_percent == 0) return;
  std::vector<Nest> stages;
  for (const Var& loop : nests) {
    absl::StatusOr<Nest> nest = Nest::At(schedule, loop);
    if (nest.ok() && nest->block && nest->Iterations() > 0) stages.push_back(*std::move(nest));
  }
  std::vector<const Nest*> left(stages.size());
  absl::c_transform(stages, left.begin(), [](const Nest& nest) { return &nest; });
  while (left.size() > 1) {
    for (const Nest* fused : FuseIntoLast(schedule, left, setting)) std::erase(left, fused);
  }
}

void MergeRows(Schedule& schedule, const std::vector<Var>& nests, const Setting& setting) {
  if (nests.size() < 2 || setting.tuning.fusion_percent == 0) return;
  std::optional<Nest> last;
  for (const Var& loop : nests) {
    absl::StatusOr<Nest> nest = Nest::At(schedule, loop);
    if (!nest.ok() || !GoesByRows(*nest) ||
        (setting.may_use_threads && nest->loops[0].extent < setting.Tasks())) {
      last.reset();
      continue;
    }
    if (last && ShareLongRows(*last, *nest, setting.cpu)) {
      schedule.Try([&](Schedule& trial) -> absl::Status {
        Nest merged =
            TENON_TRY(Nest::At(trial, TENON_TRY(trial.Merge({last->loops[0].var, loop}))));
        if (!merged.loops[0].is_independent)
          return absl::InvalidArgumentError("rows would depend on each other");
        nest = std::move(merged);
        return absl::OkStatus();
      });
    }
    last = *std::move(nest);
  }
}

}  // namespace tenon::autoschedule
