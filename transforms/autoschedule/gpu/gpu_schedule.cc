#include "tenon/transforms/autoschedule/gpu/gpu_schedule.h"

#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/verify_memory.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/partial_sums.h"
#include "tenon/transforms/autoschedule/common/prepare_nests.h"
#include "tenon/transforms/autoschedule/gpu/gpu_blocked_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_contraction_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_fusion_rule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_rule.h"
#include "tenon/transforms/autoschedule/gpu/short_rows_rule.h"
#include "tenon/transforms/gpu/offload.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

// Less work than this is done sooner by one thread than by a dispatch of its own.
constexpr double kWorthDispatch = 256;
// Outer loops with fewer independent iterations than this would leave even one subgroup part idle.
constexpr double kFewThreads = 32;
// Scales Tuning::inlined_operations, since on a GPU arithmetic is cheap beside a load or a store.
constexpr int kInliningScale = 4;

// Makes parallel, vectorized and unrolled loops serial, since they may have been meant for a CPU.
void SerializeOutsideKernels(Schedule& schedule, const Stmt& stmt) {
  if (AxisOf(stmt)) return;
  if (const auto* loop = stmt.As<For>(); loop != nullptr && loop->kind != LoopKind::kSerial)
    schedule.Serialize(loop->var).IgnoreError();
  for (const Stmt& child : ChildrenOf(stmt)) SerializeOutsideKernels(schedule, child);
}

bool ApplyRules(Schedule& schedule, const Nest& nest, const GpuConfig& config) {
  const std::vector<std::string> blocks = BlocksIn(nest.body);
  for (const auto& [name, rule] : {std::pair("contraction", &ScheduleGpuContraction),
                                   {"transposition", &ScheduleTransposition},
                                   {"threads along a reduction", &ScheduleCooperativeReduction},
                                   {"thread for each point", &ScheduleThreadPerPoint}}) {
    if (schedule.TryRule(name, blocks, [&](Schedule& trial) { return rule(trial, nest, config); }))
      return true;
  }
  return false;
}

bool ScheduleNest(Schedule& schedule, const Nest& nest, const GpuConfig& config) {
  const auto in_parts = [&](Schedule& trial) -> absl::Status {
    for (const std::string& block :
         {TENON_TRY(SplitReduction(trial, nest, config)), nest.BlockName()}) {
      if (!ApplyRules(trial, TENON_TRY(Nest::Around(trial, block)), config))
        return Refusal("after the split, no rule could give '", block, "' to threads");
    }
    return absl::OkStatus();
  };
  return (nest.block && schedule.TryRule("reduction in parts", {nest.BlockName()}, in_parts)) ||
         ApplyRules(schedule, nest, config);
}

void ScheduleStatement(Schedule& schedule, const Stmt& stmt, const GpuConfig& config) {
  const auto* loop = stmt.As<For>();
  const Stmt inside = loop != nullptr    ? loop->body
                      : stmt.As<While>() ? stmt.As<While>()->body
                                         : Stmt();
  if (!inside) {
    const auto* block = stmt.As<Block>();
    for (const Stmt& child : block != nullptr ? std::vector{block->body} : ChildrenOf(stmt))
      ScheduleStatement(schedule, child, config);
    return;
  }
  // The loop is gone if the rule for an earlier nest has inlined it as an epilogue.
  if (loop != nullptr && (ContainsKernel(stmt) || !PathToLoop(schedule.func(), loop->var).ok()))
    return;
  if (loop != nullptr && HasFixedAllocations(stmt)) {
    const Nest nest = *Nest::At(schedule, loop->var);
    const Stmt body = InnermostBody(stmt);
    // A few long iterations are better run in turn, each as a dispatch with many threads.
    if (TripCount(nest.IndependentLoops()) < kFewThreads &&
        EstimateWork(body) >= kFewThreads * kWorthDispatch) {
      const Stmt before = schedule.func().body;
      ScheduleStatement(schedule, body, config);
      if (schedule.func().body != before) return;
    }
    if (ScheduleNest(schedule, nest, config)) return;
  }
  if (EstimateWork(inside) >= kWorthDispatch) ScheduleStatement(schedule, inside, config);
}

// Partial sums must not be stored. Where the rule for them is refused, the thread that adds them up
// works out each as it needs it.
void FusePartialSums(Schedule& schedule, const GpuConfig& config) {
  const std::vector<Var> nests = NestsIn(schedule, Var());
  for (const Var& outermost : std::views::reverse(nests)) {
    if (!PathToLoop(schedule.func(), outermost).ok()) continue;
    const Nest nest = *Nest::At(schedule, outermost);
    const absl::StatusOr<PartialSums> partial = PartialSums::Of(schedule, nest);
    if (!partial.ok()) continue;
    const std::vector<std::string> blocks = {partial->nest.BlockName(), nest.BlockName()};
    if (schedule.TryRule("blocked product", blocks, [&](Schedule& trial) {
          return ScheduleGpuBlockedProduct(trial, nest, *partial, config);
        }))
      continue;
    schedule.TryRule("partial sums in each thread", blocks, [&](Schedule& trial) {
      return trial.ComputeAt(partial->nest.BlockName(), nest.loops.back().var);
    });
  }
}

}  // namespace

void ScheduleForGpu(Schedule& schedule, const GpuConfig& config) {
  SerializeOutsideKernels(schedule, Stmt(schedule.func().body));
  Tuning inlining = config.tuning;
  if (!config.gpu.is_software) inlining.inlined_operations *= kInliningScale;
  PrepareNests(schedule, inlining, /*is_for_cpu=*/false);
  FusePartialSums(schedule, config);
  FuseRows(schedule, NestsIn(schedule, Var()), config);
  FuseShortRows(schedule, config);
  ScheduleStatement(schedule, Stmt(schedule.func().body), config);
  PrimFunc targeted = schedule.func();
  targeted.target = Target{"vulkan"};
  if (!VerifyMemory(targeted).ok()) schedule.OffloadRest().IgnoreError();
}

}  // namespace tenon::autoschedule
