#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_RULE_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/gpu/gpu_config.h"
#include "tenon/transforms/autoschedule/gpu/workgroup.h"

namespace tenon::autoschedule {

// A shorter reduction does not repay combining the partial results of several threads.
inline constexpr int64_t kLongReduction = 64;

// The rules for a nest that is not a contraction. Each may fail halfway.

// Spreads the independent loops over the grid, a thread for each point or for a few neighbours. The
// rest of the nest runs in each thread.
absl::Status ScheduleThreadPerPoint(Schedule& schedule, const Nest& nest, const GpuConfig& config);

// For a long reduction with few results, or one along contiguous memory: a row of threads for each
// result.
absl::Status ScheduleCooperativeReduction(Schedule& schedule, const Nest& nest,
                                          const GpuConfig& config);

// For an elementwise nest that reads along one loop and writes along another: stages square tiles
// in shared memory, so that both the loads and the stores are coalesced.
absl::Status ScheduleTransposition(Schedule& schedule, const Nest& nest, const GpuConfig& config);

// Splits a long reduction that has too few results to fill the device into parts, each with partial
// results of its own. Returns the block that computes the partial results.
absl::StatusOr<std::string> SplitReduction(Schedule& schedule, const Nest& nest,
                                           const GpuConfig& config);

// The workgroup for reductions of this many steps. Each row of its threads computes one result.
WorkgroupSize ThreadsForReduction(int64_t steps, const GpuConfig& config);

// Whether the reduction is long, and its neighbouring steps read neighbouring elements of its
// largest operand.
bool ReducesAlongMemory(const Nest& nest);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_GPU_GPU_RULE_H_
