#include "tenon/transforms/autoschedule/autoschedule.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/autoschedule/common/in_parts.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/cpu/contraction_rule.h"
#include "tenon/transforms/autoschedule/cpu/default_rule.h"
#include "tenon/transforms/autoschedule/cpu/fusion_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_schedule.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

using autoschedule::Nest;
using autoschedule::NestsIn;
using autoschedule::Setting;

void ScheduleBody(Schedule& schedule, const Var& loop, const Setting& setting);

void ScheduleNest(Schedule& schedule, const Var& outermost, Setting setting) {
  // An earlier nest may have taken this one in.
  const absl::StatusOr<Path> path = PathToLoop(schedule.func(), outermost);
  if (!path.ok() || !Contains<Block>(path->back())) return;
  const Nest nest = *Nest::At(schedule, outermost);
  const std::vector<std::string> blocks = BlocksIn(path->back());
  Stmt body = path->back();
  while (body.As<For>()) body = body.As<For>()->body;
  const auto parallelize = [&](Schedule& trial) {
    return autoschedule::ParallelizeInPlace(trial, nest, setting);
  };
  const bool wants_threads =
      setting.may_use_threads && autoschedule::IsWorthThreads(EstimateWork(path->back()));
  if (Contains<For>(body) || Contains<While>(body)) {
    // Threads come last, or each step inside would have to prove again that they do not race.
    const auto with_threads = [&](Schedule& trial) {
      ScheduleBody(trial, nest.loops.back().var, {setting.cpu, setting.tuning, false});
      return parallelize(trial);
    };
    if (!wants_threads || autoschedule::Product(nest.IndependentLoops()) < 2 ||
        !schedule.TryRule("outer threads", blocks, with_threads))
      ScheduleBody(schedule, nest.loops.back().var, setting);
    return;
  }
  for (const auto& [name, rule] : {std::pair("contraction", &autoschedule::ScheduleContraction),
                                   {"default", &autoschedule::ScheduleByDefault}}) {
    if (schedule.TryRule(name, blocks, [&](Schedule& trial) { return rule(trial, nest, setting); }))
      return;
  }
  const Var inner = nest.loops.size() > 1 ? nest.loops[1].var : Var();
  if (wants_threads && schedule.TryRule("outer threads", blocks, parallelize))
    setting.may_use_threads = false;
  // Bounds that depend on outer loops defeat a reordering, but the inner loops may still do.
  if (inner) ScheduleNest(schedule, inner, setting);
}

void ScheduleBody(Schedule& schedule, const Var& loop, const Setting& setting) {
  autoschedule::FuseStages(schedule, NestsIn(schedule, loop), setting);
  autoschedule::MergeRows(schedule, NestsIn(schedule, loop), setting);
  for (const Var& nest : NestsIn(schedule, loop)) ScheduleNest(schedule, nest, setting);
}

}  // namespace

void ScheduleAutomatically(Schedule& schedule, const GpuDescription& gpu, const Tuning& tuning) {
  autoschedule::ScheduleForGpu(schedule, {gpu, tuning});
}

void ScheduleAutomatically(Schedule& schedule, const CpuDescription& cpu, const Tuning& tuning) {
  autoschedule::ScheduleInParts(schedule, tuning,
                                [&](Schedule& part) { ScheduleBody(part, Var(), {cpu, tuning}); });
}

}  // namespace tenon
