#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_CHOICE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_CHOICE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/target.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/decision.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Chooses among the ways that the rules propose to schedule one nest. Each is tried on a copy of
// the schedule, and the cost model times the code that it leaves.
class Choice {
 public:
  Choice(Schedule& schedule, const Var& outermost, const CpuDescription& cpu);

  // An earlier proposal stays unless this one is clearly faster. Returns whether this is the best.
  bool Propose(std::string_view rule, absl::FunctionRef<absl::Status(Schedule&)> attempt);
  bool has_plan() const { return best_.has_value(); }
  // The cycles that the best plan so far takes for one run of the nest.
  double CyclesPerRun();

  // Gives the schedule the best plan's steps, and the reasons against the others.
  void Commit();

 private:
  double Cycles();
  // The nest's neighbours count too, since a rule may take one of them in.
  double CyclesOf(const Schedule& trial) const;
  double CyclesOf(const PrimFunc& func, const Stmt& nest) const;
  std::vector<Stmt> NestsBeside(const PrimFunc& func) const;

  Schedule& schedule_;
  CpuDescription cpu_;
  Path path_;
  std::vector<const For*> around_;
  std::vector<std::string> blocks_;
  std::optional<Schedule> best_;
  std::string best_rule_;
  std::optional<double> least_;
  std::vector<Decision> refusals_;  // Those that come after the first plan.
};

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_CHOICE_H_
