#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_DEFAULT_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_DEFAULT_RULE_H_

#include "absl/status/status.h"
#include "tenon/ir/target.h"
#include "tenon/transforms/autoschedule/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Schedules any innermost nest: the loop with the cheapest accesses becomes a
// vector, reductions accumulate in registers, and independent loops go outside
// and run in parallel. May fail halfway.
absl::Status ScheduleByDefault(Schedule& schedule, const Nest& nest, const CpuDescription& cpu,
                               bool may_use_threads);

// Only makes the outermost independent loops parallel, and keeps the order.
absl::Status ParallelizeInPlace(Schedule& schedule, const Nest& nest, const CpuDescription& cpu);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_DEFAULT_RULE_H_
