#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_BLOCKED_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_BLOCKED_RULE_H_

#include "absl/status/status.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/partial_sums.h"
#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Schedules a sum of PartialSums. Many rows are bound by arithmetic, and go in tiles:
//
//   for each tile, a workgroup:
//     for each block:
//       stage A and the codes in shared memory
//       sum the block's products in registers    # By dot products, if they are of bytes.
//       scale those, and add them to the tile
//
// A few rows are bound by reading the codes. Each thread then sums one block, so that neighbours
// read neighbouring memory, and a row of threads adds up each result. The codes keep their layout
// in both.
//
// May fail halfway.
absl::Status ScheduleGpuBlockedProduct(Schedule& schedule, const Nest& nest,
                                       const PartialSums& partial, const GpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_BLOCKED_RULE_H_
