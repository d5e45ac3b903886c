#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_DEFAULT_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_DEFAULT_RULE_H_

#include <string>

#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Schedules any innermost nest: the loop with the cheapest accesses becomes a
// vector, reductions accumulate in registers, and independent loops go outside
// and run in parallel. May fail halfway.
absl::Status ScheduleByDefault(Schedule& schedule, const Nest& nest, CpuConfig config);

// The same on one thread, for the loops of a block that are inside `at`. A nest that the rule
// cannot improve stays as it is.
absl::Status ScheduleInside(Schedule& schedule, const std::string& block, const Var& at,
                            CpuConfig config);

// Makes the outermost independent loops parallel, without reordering or vectorizing any.
absl::Status ParallelizeInPlace(Schedule& schedule, const Nest& nest, const CpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_DEFAULT_RULE_H_
