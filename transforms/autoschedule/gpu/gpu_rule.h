#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_RULE_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/gpu/gpu_setting.h"
#include "tenon/transforms/autoschedule/gpu/workgroup.h"

namespace tenon::autoschedule {

// The rules for a nest that is no contraction. Each may fail halfway.

// Spreads the independent loops over the grid, a thread for each point or for a few neighbours. The
// rest of the nest runs in each thread.
absl::Status ScheduleThreadPerPoint(Schedule& schedule, const Nest& nest,
                                    const GpuSetting& setting);

// For a long reduction with few results, or one along contiguous memory: a row of threads for each
// result.
absl::Status ScheduleRowPerPoint(Schedule& schedule, const Nest& nest, const GpuSetting& setting);

// For a copy that reads across its writes: through squares in shared memory.
absl::Status ScheduleTransposition(Schedule& schedule, const Nest& nest, const GpuSetting& setting);

// Gives each part of a long reduction results of its own, if it has too few to fill the device.
// Returns the block that computes those.
absl::StatusOr<std::string> SplitReduction(Schedule& schedule, const Nest& nest,
                                           const GpuSetting& setting);

// The threads for reductions of this many steps: a row for each, and as many rows as make a
// workgroup.
Team TeamForRows(int64_t steps, const GpuSetting& setting);

// Whether neighbouring steps of its reduction read neighbouring elements of its largest operand.
bool ReducesAlongMemory(const Nest& nest);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_RULE_H_
