#include "tenon/transforms/autoschedule/cpu/fusion_rule.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/target.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/stage_group.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

// Less work in a row than this is better vectorized across rows.
constexpr double kLongRow = 64;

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

// The last loop round a single block is along a row. Round several stages it is over rows.
bool MayHaveOneRow(const Nest& nest) {
  return MayRunOnce(nest.loops[0],
                    std::span(nest.loops).first(nest.loops.size() - (nest.block ? 1 : 0)));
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
  if (setting.tuning.fusion_percent == 0) return;
  OfferGroups(schedule, nests, [&](Schedule& trial, const StageGroup& group) {
    const std::vector<const Nest*> members = group.Nests();
    if (members.size() == 2 && IsContraction(*members[1]) && members[0]->DependentLoops().empty())
      return absl::InvalidArgumentError("a contraction sees to its own epilogue");
    const std::optional<std::vector<int64_t>> tile = group.ChooseTile(setting);
    return tile ? FuseGroup(trial, group, *tile).status()
                : absl::InvalidArgumentError(
                      "no tile both fits the cache and keeps the threads busy");
  });
}

void MergeRows(Schedule& schedule, const std::vector<Var>& nests, const Setting& setting) {
  if (nests.size() < 2 || setting.tuning.fusion_percent == 0) return;
  std::optional<Nest> last;
  for (const Var& loop : nests) {
    absl::StatusOr<Nest> nest = Nest::At(schedule, loop);
    if (!nest.ok() || !GoesByRows(*nest) ||
        (setting.may_use_threads &&
         (nest->loops[0].extent < setting.Tasks() || MayHaveOneRow(*nest)))) {
      last.reset();
      continue;
    }
    if (last && ShareLongRows(*last, *nest, setting.cpu)) {
      const std::vector<std::string> blocks = BlocksIn(PathToLoop(schedule.func(), loop)->back());
      schedule.TryRule("shared rows", blocks, [&](Schedule& trial) -> absl::Status {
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
