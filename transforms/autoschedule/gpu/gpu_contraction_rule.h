#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONTRACTION_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONTRACTION_RULE_H_

#include "absl/status/status.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/gpu/gpu_setting.h"
#include "tenon/transforms/autoschedule/gpu/workgroup.h"

namespace tenon::autoschedule {

// Schedules a nest for which IsContraction holds. A convolution's loops are first fused into those
// of a matrix product.
//
//   for each tile, a workgroup:
//     for each few steps:
//       stage A and B in shared memory      # with what produces them; the next steps' meanwhile
//       accumulate, in each thread's registers or in cooperative matrices
//     store C                               # with the elementwise stage that reads it
//
// Fails, perhaps halfway, on any other nest.
absl::Status ScheduleGpuContraction(Schedule& schedule, const Nest& nest,
                                    const GpuSetting& setting);

// The same for one that is inside a workgroup, and reads its operands where they are.
absl::Status ScheduleContractionInWorkgroup(Schedule& schedule, const Nest& nest, const Team& team);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONTRACTION_RULE_H_
