

#include "tenon/transforms/autoschedule/autoschedule.h"

#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/work.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/autoschedule/contraction_rule.h"
#include "tenon/transforms/autoschedule/default_rule.h"
#include "tenon/transforms/autoschedule/nest.h"
#include "tenon/transforms/autoschedule/untangle.h"

namespace tenon {
namespace {

using autoschedule::Nest;

bool IsScheduledByHand(const Stmt& nest) {
  bool scheduled = false;
  ForEach<For>(nest, [&](const For& loop) {
    scheduled |= loop.kind != LoopKind::kSerial && loop.kind != LoopKind::kUnrolled;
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
      const bool took_threads = wants_threads && Try(parallelize);
      return Visit(body, may_use_threads && !took_threads);
    }
    for (const auto rule : {autoschedule::ScheduleContraction, autoschedule::ScheduleByDefault}) {
      if (Try([&](Schedule& trial) { return rule(trial, *nest, cpu_, may_use_threads); })) return;
    }
    if (wants_threads && Try(parallelize)) may_use_threads = false;
    // Bounds that depend on outer loops defeat a reordering, but the inner loops may still do.
    if (loop->body.As<For>()) Visit(loop->body, may_use_threads);
  }

 private:
  // Keeps a rule's steps only if they all succeed.
  bool Try(absl::FunctionRef<absl::Status(Schedule&)> rule) {
    Schedule trial = schedule_;
    if (!rule(trial).ok()) return false;
    schedule_ = std::move(trial);
    return true;
  }

  Schedule& schedule_;
  const CpuDescription& cpu_;
};

}  // namespace

void ScheduleAutomatically(Schedule& schedule, const CpuDescription& cpu) {
  std::vector<Var> nests;
  FindUnscheduledNests(schedule.func().body, nests);
  autoschedule::Untangle(schedule, nests);
  const Stmt body = schedule.func().body;
  AutoScheduler(schedule, cpu).Visit(body, /*may_use_threads=*/true);
}

}  // namespace tenon
