#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONTRACTION_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONTRACTION_RULE_H_

#include "absl/status/status.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/autoschedule/gpu/workgroup.h"

namespace tenon::autoschedule {

// Schedules a nest for which IsContraction holds. A convolution's loops are first fused into those
// of a matrix product.
//
//   for each tile, a workgroup:
//     for each few steps:
//       stage A and B in shared memory      # with their producers inlined; double-buffered
//       accumulate, in each thread's registers or in cooperative matrices
//     store C                               # with the elementwise stage that reads it
//
// Fails, perhaps halfway, on any other nest.
absl::Status ScheduleGpuContraction(Schedule& schedule, const Nest& nest, const GpuConfig& config);

// The same for a contraction that is already inside a workgroup. Its operands are not staged.
absl::Status ScheduleContractionInWorkgroup(Schedule& schedule, const Nest& nest,
                                            const WorkgroupSize& threads);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONTRACTION_RULE_H_
