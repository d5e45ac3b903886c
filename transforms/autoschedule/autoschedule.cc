#include "tenon/transforms/autoschedule/autoschedule.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/verify_memory.h"
#include "tenon/analysis/work.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/autoschedule/contraction_rule.h"
#include "tenon/transforms/autoschedule/default_rule.h"
#include "tenon/transforms/autoschedule/fusion_rule.h"
#include "tenon/transforms/autoschedule/gpu_rule.h"
#include "tenon/transforms/autoschedule/inlining_rule.h"
#include "tenon/transforms/autoschedule/nest.h"
#include "tenon/transforms/autoschedule/seams.h"
#include "tenon/transforms/autoschedule/tuning.h"
#include "tenon/transforms/autoschedule/untangle.h"
#include "tenon/transforms/gpu/offload.h"
#include "tenon/transforms/schedule/loop_tree.h"

namespace tenon {
namespace {

using autoschedule::Nest;
using autoschedule::Setting;

void FindUnscheduledNests(const Stmt& stmt, std::vector<Var>& nests) {
  if (const auto* loop = stmt.As<For>()) {
    if (!autoschedule::IsScheduledByHand(stmt)) nests.push_back(loop->var);
    return;
  }
  for (const Stmt& child : ChildrenOf(stmt)) FindUnscheduledNests(child, nests);
}

// The outermost loops in the body of `loop`, or of the function if that is null.
std::vector<Var> NestsIn(const Schedule& schedule, const Var& loop) {
  std::vector<Var> nests;
  FindUnscheduledNests(
      loop ? PathToLoop(schedule.func(), loop)->back().As<For>()->body : schedule.func().body,
      nests);
  return nests;
}

void ScheduleBody(Schedule& schedule, const Var& loop, const Setting& setting);

void ScheduleNest(Schedule& schedule, const Var& outermost, Setting setting) {
  // An earlier nest may have taken this one in.
  const absl::StatusOr<Path> path = PathToLoop(schedule.func(), outermost);
  if (!path.ok() || !Contains<Block>(path->back())) return;
  const Nest nest = *Nest::At(schedule, outermost);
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
    if (!wants_threads || autoschedule::Product(nest.Loops(true)) < 2 ||
        !schedule.Try(with_threads))
      ScheduleBody(schedule, nest.loops.back().var, setting);
    return;
  }
  for (const auto rule : {autoschedule::ScheduleContraction, autoschedule::ScheduleByDefault}) {
    if (schedule.Try([&](Schedule& trial) { return rule(trial, nest, setting); })) return;
  }
  const Var inner = nest.loops.size() > 1 ? nest.loops[1].var : Var();
  if (wants_threads && schedule.Try(parallelize)) setting.may_use_threads = false;
  // Bounds that depend on outer loops defeat a reordering, but the inner loops may still do.
  if (inner) ScheduleNest(schedule, inner, setting);
}

void ScheduleBody(Schedule& schedule, const Var& loop, const Setting& setting) {
  autoschedule::FuseStages(schedule, NestsIn(schedule, loop), setting);
  autoschedule::MergeRows(schedule, NestsIn(schedule, loop), setting);
  for (const Var& nest : NestsIn(schedule, loop)) ScheduleNest(schedule, nest, setting);
}

// Earlier steps may have been meant for a CPU.
void SerializeOutsideKernels(Schedule& schedule, const Stmt& stmt) {
  if (AxisOf(stmt)) return;
  if (const auto* loop = stmt.As<For>(); loop != nullptr && loop->kind != LoopKind::kSerial)
    schedule.Serialize(loop->var).IgnoreError();
  for (const Stmt& child : ChildrenOf(stmt)) SerializeOutsideKernels(schedule, child);
}

// Less work than this is done sooner by one thread than by a dispatch of its own.
constexpr double kWorthDispatch = 256;
constexpr double kFewThreads = 32;

void ScheduleForGpu(Schedule& schedule, const Stmt& stmt, const GpuDescription& gpu) {
  const auto* loop = stmt.As<For>();
  const Stmt inside = loop != nullptr    ? loop->body
                      : stmt.As<While>() ? stmt.As<While>()->body
                                         : Stmt();
  if (!inside) {
    const auto* block = stmt.As<Block>();
    for (const Stmt& child : block != nullptr ? std::vector{block->body} : ChildrenOf(stmt))
      ScheduleForGpu(schedule, child, gpu);
    return;
  }
  if (loop != nullptr && ContainsKernel(stmt)) return;
  if (loop != nullptr && HasFixedAllocations(stmt)) {
    const Nest nest = *Nest::At(schedule, loop->var);
    Stmt body = stmt;
    while (body.As<For>()) body = body.As<For>()->body;
    // A few long iterations are better run in turn, each on many threads.
    const double threads =
        absl::c_accumulate(nest.Loops(true), 1.0,
                           [](double product, const auto& each) { return product * each.extent; });
    if (threads < kFewThreads && EstimateWork(body) >= kFewThreads * kWorthDispatch) {
      const Stmt before = schedule.func().body;
      ScheduleForGpu(schedule, body, gpu);
      if (schedule.func().body != before) return;
    }
    for (const auto rule :
         {autoschedule::ScheduleWorkgroupPerPoint, autoschedule::ScheduleThreadPerPoint}) {
      if (schedule.Try([&](Schedule& trial) { return rule(trial, nest, gpu); })) return;
    }
  }
  if (EstimateWork(inside) >= kWorthDispatch) ScheduleForGpu(schedule, inside, gpu);
}

}  // namespace

void ScheduleAutomatically(Schedule& schedule, const GpuDescription& gpu) {
  SerializeOutsideKernels(schedule, Stmt(schedule.func().body));
  autoschedule::Untangle(schedule, NestsIn(schedule, Var()));
  ScheduleForGpu(schedule, Stmt(schedule.func().body), gpu);
  PrimFunc targeted = schedule.func();
  targeted.target = Target{"vulkan"};
  if (!VerifyMemory(targeted).ok()) schedule.OffloadRest().IgnoreError();
}

void ScheduleAutomatically(Schedule& schedule, const CpuDescription& cpu, const Tuning& tuning) {
  schedule.InParts(autoschedule::FindSeams(schedule.func()), [&](Schedule& part) {
    autoschedule::Untangle(part, NestsIn(part, Var()));
    autoschedule::InlineCheapStages(part, tuning);
    ScheduleBody(part, Var(), {cpu, tuning});
  });
}

}  // namespace tenon
