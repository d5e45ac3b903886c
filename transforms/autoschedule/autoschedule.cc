#include "tenon/transforms/autoschedule/autoschedule.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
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
#include "tenon/transforms/autoschedule/gpu_rule.h"
#include "tenon/transforms/autoschedule/nest.h"
#include "tenon/transforms/autoschedule/untangle.h"
#include "tenon/transforms/gpu/offload.h"
#include "tenon/transforms/schedule/attributes.h"

namespace tenon {
namespace {

using autoschedule::Nest;

bool IsScheduledByHand(const Stmt& nest) {
  bool scheduled = false;
  ForEach<For>(nest, [&](const For& loop) {
    scheduled |= (loop.kind != LoopKind::kSerial && loop.kind != LoopKind::kUnrolled) ||
                 IsMarked(loop, kByHandKey);
  });
  return scheduled;
}

void FindUnscheduledNests(const Stmt& stmt, std::vector<Var>& nests) {
  if (const auto* loop = stmt.As<For>()) {
    if (!IsScheduledByHand(stmt)) nests.push_back(loop->var);
    return;
  }
  for (const Stmt& child : ChildrenOf(stmt)) FindUnscheduledNests(child, nests);
}

// Keeps a rule's steps only if they all succeed.
bool Try(Schedule& schedule, absl::FunctionRef<absl::Status(Schedule&)> rule) {
  Schedule trial = schedule;
  if (!rule(trial).ok()) return false;
  schedule = std::move(trial);
  return true;
}

class AutoScheduler {
 public:
  AutoScheduler(Schedule& schedule, const CpuDescription& cpu) : schedule_(schedule), cpu_(cpu) {}

  // `stmt` is from the function as it was; its loops keep their variables until they are scheduled.
  void Visit(const Stmt& stmt, bool may_use_threads) {
    const auto* loop = stmt.As<For>();
    if (loop == nullptr) {
      const auto* block = stmt.As<Block>();
      for (const Stmt& child : block != nullptr ? std::vector{block->body} : ChildrenOf(stmt))
        Visit(child, may_use_threads);
      return;
    }
    if (IsScheduledByHand(stmt) || !Contains<Block>(stmt)) return;
    const absl::StatusOr<Nest> nest = Nest::At(schedule_, loop->var);
    if (!nest.ok()) return;
    Stmt body = stmt;
    while (body.As<For>()) body = body.As<For>()->body;
    const auto parallelize = [&](Schedule& trial) {
      return autoschedule::ParallelizeInPlace(trial, *nest, cpu_);
    };
    const bool wants_threads = may_use_threads && autoschedule::IsWorthThreads(EstimateWork(stmt));
    if (Contains<For>(body) || Contains<While>(body)) {
      const bool took_threads = wants_threads && Try(schedule_, parallelize);
      return Visit(body, may_use_threads && !took_threads);
    }
    for (const auto rule : {autoschedule::ScheduleContraction, autoschedule::ScheduleByDefault}) {
      if (Try(schedule_,
              [&](Schedule& trial) { return rule(trial, *nest, cpu_, may_use_threads); }))
        return;
    }
    if (wants_threads && Try(schedule_, parallelize)) may_use_threads = false;
    // Bounds that depend on outer loops defeat a reordering, but the inner loops may still do.
    if (loop->body.As<For>()) Visit(loop->body, may_use_threads);
  }

 private:
  Schedule& schedule_;
  const CpuDescription& cpu_;
};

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
      if (Try(schedule, [&](Schedule& trial) { return rule(trial, nest, gpu); })) return;
    }
  }
  if (EstimateWork(inside) >= kWorthDispatch) ScheduleForGpu(schedule, inside, gpu);
}

}  // namespace

void ScheduleAutomatically(Schedule& schedule, const GpuDescription& gpu) {
  SerializeOutsideKernels(schedule, Stmt(schedule.func().body));
  std::vector<Var> nests;
  FindUnscheduledNests(schedule.func().body, nests);
  autoschedule::Untangle(schedule, nests);
  ScheduleForGpu(schedule, Stmt(schedule.func().body), gpu);
  PrimFunc targeted = schedule.func();
  targeted.target = Target{"vulkan"};
  if (!VerifyMemory(targeted).ok()) schedule.OffloadRest().IgnoreError();
}

void ScheduleAutomatically(Schedule& schedule, const CpuDescription& cpu) {
  std::vector<Var> nests;
  FindUnscheduledNests(schedule.func().body, nests);
  autoschedule::Untangle(schedule, nests);
  const Stmt body = schedule.func().body;
  AutoScheduler(schedule, cpu).Visit(body, /*may_use_threads=*/true);
}

}  // namespace tenon
