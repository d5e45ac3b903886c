#include "tenon/transforms/autoschedule/autoschedule.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/prepare_nests.h"
#include "tenon/transforms/autoschedule/common/quotient_rule.h"
#include "tenon/transforms/autoschedule/cpu/contraction_rule.h"
#include "tenon/transforms/autoschedule/cpu/default_rule.h"
#include "tenon/transforms/autoschedule/cpu/fusion_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_schedule.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

using autoschedule::CpuConfig;
using autoschedule::Nest;
using autoschedule::NestsIn;

void ScheduleBody(Schedule& schedule, const Var& loop, const CpuConfig& config);

void ScheduleNest(Schedule& schedule, const Var& outermost, CpuConfig config) {
  // The nest is gone if the rule for an earlier one has fused it as an epilogue.
  const absl::StatusOr<Path> path = PathToLoop(schedule.func(), outermost);
  if (!path.ok() || !Contains<Block>(path->back())) return;
  const Nest nest = *Nest::At(schedule, outermost);
  const std::vector<std::string> blocks = BlocksIn(nest.body);
  const auto parallelize = [&](Schedule& trial) {
    return autoschedule::ParallelizeInPlace(trial, nest, config);
  };
  const bool wants_threads =
      config.may_use_threads && autoschedule::IsWorthThreads(EstimateWork(path->back()));
  if (Contains<For>(nest.body) || Contains<While>(nest.body)) {
    // Threads come last, or each step inside would have to prove again that they do not race.
    const auto with_threads = [&](Schedule& trial) {
      ScheduleBody(trial, nest.loops.back().var, {config.cpu, config.tuning, false});
      return parallelize(trial);
    };
    if (!wants_threads || autoschedule::TripCount(nest.IndependentLoops()) < 2 ||
        !schedule.TryRule("outer threads", blocks, with_threads))
      ScheduleBody(schedule, nest.loops.back().var, config);
    return;
  }
  if (const std::optional<Var> split = autoschedule::SplitAtQuotient(schedule, nest))
    return ScheduleNest(schedule, *split, config);
  for (const auto& [name, rule] : {std::pair("contraction", &autoschedule::ScheduleContraction),
                                   {"default", &autoschedule::ScheduleByDefault}}) {
    if (schedule.TryRule(name, blocks, [&](Schedule& trial) { return rule(trial, nest, config); }))
      return;
  }
  if (wants_threads && schedule.TryRule("outer threads", blocks, parallelize))
    config.may_use_threads = false;
  // The rules cannot reorder a loop whose bounds depend on an outer one, but they may succeed on
  // the nest without its outermost loop.
  if (nest.loops.size() > 1) ScheduleNest(schedule, nest.loops[1].var, config);
}

void ScheduleBody(Schedule& schedule, const Var& loop, const CpuConfig& config) {
  autoschedule::FuseStages(schedule, NestsIn(schedule, loop), config);
  autoschedule::MergeRows(schedule, NestsIn(schedule, loop), config);
  for (const Var& nest : NestsIn(schedule, loop)) ScheduleNest(schedule, nest, config);
}

}  // namespace

void ScheduleAutomatically(Schedule& schedule, const GpuDescription& gpu, const Tuning& tuning) {
  autoschedule::ScheduleForGpu(schedule, {gpu, tuning});
}

void ScheduleAutomatically(Schedule& schedule, const CpuDescription& cpu, const Tuning& tuning) {
  autoschedule::PrepareNests(schedule, tuning, /*is_for_cpu=*/true);
  ScheduleBody(schedule, Var(), {cpu, tuning});
}

}  // namespace tenon
