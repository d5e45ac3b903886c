#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_RULE_H_

#include "absl/status/status.h"
#include "tenon/ir/gpu.h"
#include "tenon/transforms/autoschedule/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Spreads a nest's independent loops over the grid, a thread for each point. The rest of
// the nest runs in each thread. Both may fail halfway.
absl::Status ScheduleThreadPerPoint(Schedule& schedule, const Nest& nest,
                                    const GpuDescription& gpu);

// For a long reduction with few results, or one along contiguous memory: a workgroup for each
// result.
absl::Status ScheduleWorkgroupPerPoint(Schedule& schedule, const Nest& nest,
                                       const GpuDescription& gpu);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_RULE_H_
