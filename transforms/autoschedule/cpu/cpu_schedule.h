#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_CPU_SCHEDULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_CPU_SCHEDULE_H_

#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Schedules each nest for a CPU. Every rule that fits the nest proposes a plan, as does leaving its
// loops as they are, and the cost model chooses.
//
// With `shares_weights`, a product packs its weights in a way that does not depend on its rows.
void ScheduleForCpu(Schedule& schedule, const CpuConfig& config, bool shares_weights = false);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_CPU_SCHEDULE_H_
