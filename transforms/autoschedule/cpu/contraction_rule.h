#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_CONTRACTION_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_CONTRACTION_RULE_H_

#include "absl/status/status.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Schedules a nest for which IsContraction holds:
//
//   parallel for each task:
//     for each block of the reduction:
//       pack B, where that pays           # stays in L2
//       for each row of tiles:
//         pack A, where that pays         # stays in L1
//         for each tile: load C; accumulate in registers; store C
//     the elementwise stage that reads C, if there is one
//
// Fails, perhaps halfway, on any other nest, and on one that is better done as dot products.
absl::Status ScheduleContraction(Schedule& schedule, const Nest& nest, CpuConfig config);

// The same for a product with constant weights and any number of rows, even one. The weights are
// packed alike whatever that number is.
absl::Status ScheduleForAnyRows(Schedule& schedule, const Nest& nest, CpuConfig config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_CONTRACTION_RULE_H_
