#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_FUSION_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_FUSION_RULE_H_

#include <vector>

#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Makes one dispatch of each chain of stages round a reduction along rows, such as a softmax, a
// norm or an attention. A workgroup takes a few rows through all the stages, with the temporaries
// in shared memory. A model's attention with many scores takes its softmax online, a tile at a
// time.
void FuseRows(Schedule& schedule, const std::vector<Var>& nests, const GpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_FUSION_RULE_H_
