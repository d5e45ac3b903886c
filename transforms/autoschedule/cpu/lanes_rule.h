#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_LANES_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_LANES_RULE_H_

#include "absl/status/status.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// For a nest that holds further loops: gives each lane of a vector an iteration of an outer loop,
// with all that is inside it. That suits recurrences, short inner loops and loops that end early.
//
//   for i:                               for strip:
//     x = 0                                for i in vectorized(strip):
//     for k: x = x * A[i] + C[k]   =>        x = 0
//     B[i] = x                               for k: x = x * A[i] + C[k]
//                                            B[i] = x
absl::Status ScheduleInLanes(Schedule& schedule, const Nest& nest, const CpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_LANES_RULE_H_
