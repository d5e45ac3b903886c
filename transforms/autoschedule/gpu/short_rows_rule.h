#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_SHORT_ROWS_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_SHORT_ROWS_RULE_H_

#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Makes one nest of a reduction along rows that are too short for a workgroup, such as the blocks
// of a quantization, and of the stages that follow it, which may have several results. One thread
// can then take a row through them all.
void FuseShortRows(Schedule& schedule, const GpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_SHORT_ROWS_RULE_H_
