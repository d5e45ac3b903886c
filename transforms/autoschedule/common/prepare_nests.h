#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_PREPARE_NESTS_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_PREPARE_NESTS_H_

#include "tenon/transforms/autoschedule/common/tuning.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// The steps that come first on every target: untangles the loops, and inlines the cheap stages.
void PrepareNests(Schedule& schedule, const Tuning& tuning, bool is_for_cpu);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_PREPARE_NESTS_H_
