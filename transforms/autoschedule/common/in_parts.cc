#include "tenon/transforms/autoschedule/common/in_parts.h"

#include <cstddef>
#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/autoschedule/common/inlining_rule.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/seams.h"
#include "tenon/transforms/autoschedule/common/untangle.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {

namespace {

void RecordClosedNests(Schedule& schedule, const Stmt& stmt) {
  if (!stmt.As<For>()) {
    for (const Stmt& child : ChildrenOf(stmt)) RecordClosedNests(schedule, child);
  } else if (const absl::Status open = CheckOpenToRules(stmt); !open.ok()) {
    schedule.Record({"automatic schedule", BlocksIn(stmt), open});
  }
}

}  // namespace

void ScheduleInParts(Schedule& schedule, const Tuning& tuning,
                     absl::FunctionRef<void(Schedule&)> rules) {
  RecordClosedNests(schedule, schedule.func().body);
  const std::vector<size_t> seams = FindSeams(schedule.func());
  schedule.InParts(seams, [&](Schedule& part) {
    Untangle(part, NestsIn(part, Var()));
    InlineCheapStages(part, tuning);
  });
  // With fewer stages left, a part can hold a whole chain that is worth fusing.
  schedule.InParts(FindSeams(schedule.func()), [&](Schedule& part) {
    if (!seams.empty()) InlineCheapStages(part, tuning);
    rules(part);
  });
}

}  // namespace tenon::autoschedule
