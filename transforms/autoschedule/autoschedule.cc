#include "tenon/transforms/autoschedule/autoschedule.h"

#include "tenon/transforms/autoschedule/cpu/cpu_schedule.h"
#include "tenon/transforms/autoschedule/gpu/gpu_schedule.h"

namespace tenon {

void ScheduleAutomatically(Schedule& schedule, const GpuDescription& gpu, const Tuning& tuning) {
  autoschedule::ScheduleForGpu(schedule, {gpu, tuning});
}

void ScheduleAutomatically(Schedule& schedule, const CpuDescription& cpu, const Tuning& tuning,
                           bool shares_weights) {
  autoschedule::ScheduleForCpu(schedule, {cpu, tuning}, shares_weights);
}

}  // namespace tenon
