#include "tenon/transforms/autoschedule/common/in_parts.h"

#include <cstddef>
#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/autoschedule/common/cut_points.h"
#include "tenon/transforms/autoschedule/common/inlining_rule.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/untangle.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {

void ScheduleInParts(Schedule& schedule, const Tuning& tuning,
                     absl::FunctionRef<void(Schedule&)> rules) {
  for (const Stmt& nest : TopLoopsIn(schedule.func().body)) {
    if (const absl::Status refusal = CheckSchedulable(nest); !refusal.ok())
      schedule.Record({"automatic schedule", BlocksIn(nest), refusal});
  }
  const std::vector<size_t> cuts = FindCutPoints(schedule.func());
  schedule.InParts(cuts, [&](Schedule& part) {
    Untangle(part, NestsIn(part, Var()));
    InlineCheapStages(part, tuning);
  });
  // Inlining leaves fewer stages, so after cutting again a part can hold a longer chain to fuse.
  schedule.InParts(FindCutPoints(schedule.func()), [&](Schedule& part) {
    if (!cuts.empty()) InlineCheapStages(part, tuning);
    rules(part);
  });
}

}  // namespace tenon::autoschedule
