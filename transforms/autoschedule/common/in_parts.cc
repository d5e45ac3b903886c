#include "tenon/transforms/autoschedule/common/in_parts.h"

#include <cstddef>
#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/transforms/autoschedule/common/inlining_rule.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/seams.h"
#include "tenon/transforms/autoschedule/common/untangle.h"

namespace tenon::autoschedule {

void ScheduleInParts(Schedule& schedule, const Tuning& tuning,
                     absl::FunctionRef<void(Schedule&)> rules) {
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
