#include "tenon/transforms/autoschedule/cpu/fusion_rule.h"

#include <optional>
#include <span>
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

// Merged nests run one row at a time. With fewer elements, vectorizing across rows does better.
constexpr double kLongRow = 64;

// Whether the nest loses nothing by running one iteration of its outermost loop at a time. A
// contraction would lose its tiles, and a nest that is contiguous along that loop its vectors.
bool IteratesOverRows(const Nest& nest) {
  const NestLoop& rows = nest.loops[0];
  return rows.is_independent && !IsContraction(nest) &&
         absl::c_none_of(nest.accesses, [&](const Access& access) {
           return access.loops.size() > 1 && StrideOf(access, rows.var) == Stride::kUnit &&
                  absl::c_any_of(std::span(access.loops).subspan(1),
                                 [&](const Varying& loop) { return VariesWith(access, loop.var); });
         });
}

// Whether the outermost loop may be a batch of one, which would leave the threads idle. Round a
// single block the last loop runs along a row, and so is left out of the loops over rows.
bool MayHaveOneRow(const Nest& nest) {
  return MayRunOnce(nest.loops[0],
                    std::span(nest.loops).first(nest.loops.size() - (nest.block ? 1 : 0)));
}

// Whether both nests go through one buffer that has long rows and is too large for L1.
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

void FuseStages(Schedule& schedule, const std::vector<Var>& nests, const CpuConfig& config) {
  if (config.tuning.fusion_percent == 0) return;
  FuseChains(schedule, nests, [&](Schedule& trial, const StageGroup& group) -> absl::Status {
    const std::vector<const Nest*> members = group.Nests();
    if (members.size() == 2 && IsContraction(*members[1]) && members[0]->DependentLoops().empty())
      return Refusal("the reader of a contraction is left to the epilogue rule");
    return FuseGroup(trial, group, TENON_TRY(group.ChooseTile(config))).status();
  });
}

void MergeRows(Schedule& schedule, const std::vector<Var>& nests, const CpuConfig& config) {
  if (nests.size() < 2 || config.tuning.fusion_percent == 0) return;
  std::optional<Nest> last;
  for (const Var& loop : nests) {
    absl::StatusOr<Nest> nest = Nest::At(schedule, loop);
    if (!nest.ok() || !IteratesOverRows(*nest) ||
        (config.may_use_threads &&
         (nest->loops[0].extent < config.Tasks() || MayHaveOneRow(*nest)))) {
      last.reset();
      continue;
    }
    if (last && ShareLongRows(*last, *nest, config.cpu)) {
      schedule.TryRule("shared rows", BlocksIn(nest->body), [&](Schedule& trial) -> absl::Status {
        Nest merged =
            TENON_TRY(Nest::At(trial, TENON_TRY(trial.Merge({last->loops[0].var, loop}))));
        if (!merged.loops[0].is_independent)
          return Refusal("the rows of the merged loop would depend on each other");
        nest = std::move(merged);
        return absl::OkStatus();
      });
    }
    last = *std::move(nest);
  }
}

}  // namespace tenon::autoschedule
