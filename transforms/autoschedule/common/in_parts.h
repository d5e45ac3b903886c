#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_IN_PARTS_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_IN_PARTS_H_

#include "absl/functional/function_ref.h"
#include "tenon/transforms/autoschedule/common/tuning.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// What the rules for any target start from: untangles the loops, inlines the cheap stages, and then
// offers `rules` the function a part at a time.
void ScheduleInParts(Schedule& schedule, const Tuning& tuning,
                     absl::FunctionRef<void(Schedule&)> rules);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_IN_PARTS_H_
