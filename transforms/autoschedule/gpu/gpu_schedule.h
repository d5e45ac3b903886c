#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_SCHEDULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_SCHEDULE_H_

#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Applies the rules for GPUs to a whole function.
void ScheduleForGpu(Schedule& schedule, const GpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_SCHEDULE_H_
