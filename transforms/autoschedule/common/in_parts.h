#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_IN_PARTS_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_IN_PARTS_H_

#include "absl/functional/function_ref.h"
#include "tenon/transforms/autoschedule/common/tuning.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// The steps that all targets share: untangles the loops and inlines the cheap stages. Then calls
// `rules` on each part of the function, as FindCutPoints cuts it.
void ScheduleInParts(Schedule& schedule, const Tuning& tuning,
                     absl::FunctionRef<void(Schedule&)> rules);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_IN_PARTS_H_
