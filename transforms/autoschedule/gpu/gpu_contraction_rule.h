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

// Whether that would try the device's cooperative matrices.
bool SuitsMatrices(const Nest& nest, const GpuConfig& config);

// Schedules a contraction that is already inside a workgroup. Its copies take at most
// kStagingBytesInWorkgroup.
absl::Status ScheduleContractionInWorkgroup(Schedule& schedule, const Nest& nest,
                                            const WorkgroupSize& threads, const GpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_CONTRACTION_RULE_H_
