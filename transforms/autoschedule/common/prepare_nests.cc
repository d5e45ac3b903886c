#include "tenon/transforms/autoschedule/common/prepare_nests.h"

#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/autoschedule/common/inlining_rule.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/untangle.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {

void PrepareNests(Schedule& schedule, const Tuning& tuning, bool is_for_cpu) {
  for (const Stmt& nest : TopLoopsIn(schedule.func().body)) {
    if (const absl::Status refusal = CheckSchedulable(nest); !refusal.ok())
      schedule.Record({"automatic schedule", BlocksIn(nest), refusal});
  }
  Untangle(schedule, NestsIn(schedule, Var()), is_for_cpu);
  InlineCheapStages(schedule, tuning);
}

}  // namespace tenon::autoschedule
