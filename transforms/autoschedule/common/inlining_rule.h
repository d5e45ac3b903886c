#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_INLINING_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_INLINING_RULE_H_

#include "tenon/transforms/autoschedule/common/tuning.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Replaces each temporary by its formula where the work that this repeats costs less than a trip
// through memory.
void InlineCheapStages(Schedule& schedule, const Tuning& tuning);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_INLINING_RULE_H_
