#include "tenon/transforms/autoschedule/gpu/gpu_schedule.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/verify_memory.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/in_parts.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/gpu/gpu_contraction_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_fusion_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"
#include "tenon/transforms/gpu/offload.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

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
// Arithmetic is cheap beside a trip through a GPU's memory.
constexpr int kMoreInlining = 4;

bool ApplyRules(Schedule& schedule, const Nest& nest, const GpuSetting& setting) {
  const std::vector<std::string> blocks =
      BlocksIn(PathToLoop(schedule.func(), nest.loops[0].var)->back());
  for (const auto& [name, rule] : {std::pair("contraction", &ScheduleGpuContraction),
                                   {"transposition", &ScheduleTransposition},
                                   {"threads along a reduction", &ScheduleRowPerPoint},
                                   {"thread for each point", &ScheduleThreadPerPoint}}) {
    if (schedule.TryRule(name, blocks, [&](Schedule& trial) { return rule(trial, nest, setting); }))
      return true;
  }
  return false;
}

bool ScheduleNest(Schedule& schedule, const Nest& nest, const GpuSetting& setting) {
  const auto in_parts = [&](Schedule& trial) -> absl::Status {
    for (const std::string& block :
         {TENON_TRY(SplitReduction(trial, nest, setting)), nest.block->block().name}) {
      if (!ApplyRules(trial, TENON_TRY(Nest::Around(trial, block)), setting))
        return absl::InvalidArgumentError("no rule applies");
    }
    return absl::OkStatus();
  };
  return (nest.block &&
          schedule.TryRule("reduction in parts", {nest.block->block().name}, in_parts)) ||
         ApplyRules(schedule, nest, setting);
}

void ScheduleStatement(Schedule& schedule, const Stmt& stmt, const GpuSetting& setting) {
  const auto* loop = stmt.As<For>();
  const Stmt inside = loop != nullptr    ? loop->body
                      : stmt.As<While>() ? stmt.As<While>()->body
                                         : Stmt();
  if (!inside) {
    const auto* block = stmt.As<Block>();
    for (const Stmt& child : block != nullptr ? std::vector{block->body} : ChildrenOf(stmt))
      ScheduleStatement(schedule, child, setting);
    return;
  }
  // An earlier nest may have taken this one in.
  if (loop != nullptr && (ContainsKernel(stmt) || !PathToLoop(schedule.func(), loop->var).ok()))
    return;
  if (loop != nullptr && HasFixedAllocations(stmt)) {
    const Nest nest = *Nest::At(schedule, loop->var);
    Stmt body = stmt;
    while (body.As<For>()) body = body.As<For>()->body;
    // A few long iterations are better run in turn, each on many threads.
    const double threads =
        absl::c_accumulate(nest.IndependentLoops(), 1.0,
                           [](double product, const auto& each) { return product * each.extent; });
    if (threads < kFewThreads && EstimateWork(body) >= kFewThreads * kWorthDispatch) {
      const Stmt before = schedule.func().body;
      ScheduleStatement(schedule, body, setting);
      if (schedule.func().body != before) return;
    }
    if (ScheduleNest(schedule, nest, setting)) return;
  }
  if (EstimateWork(inside) >= kWorthDispatch) ScheduleStatement(schedule, inside, setting);
}

}  // namespace

void ScheduleForGpu(Schedule& schedule, const GpuSetting& setting) {
  SerializeOutsideKernels(schedule, Stmt(schedule.func().body));
  Tuning inlining = setting.tuning;
  if (!setting.gpu.is_software) inlining.inlined_operations *= kMoreInlining;
  ScheduleInParts(schedule, inlining, [&](Schedule& part) {
    FuseRows(part, NestsIn(part, Var()), setting);
    ScheduleStatement(part, Stmt(part.func().body), setting);
  });
  PrimFunc targeted = schedule.func();
  targeted.target = Target{"vulkan"};
  if (!VerifyMemory(targeted).ok()) schedule.OffloadRest().IgnoreError();
}

}  // namespace tenon::autoschedule
