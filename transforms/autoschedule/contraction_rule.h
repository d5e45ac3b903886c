#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CONTRACTION_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CONTRACTION_RULE_H_

#include "absl/status/status.h"
#include "tenon/ir/target.h"
#include "tenon/transforms/autoschedule/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Schedules a reduction in which two spatial loops each leave one operand
// unchanged, as in a matrix product or a convolution, whatever the arithmetic:
//
//   parallel for each task:
//     for each block of the reduction:
//       pack B                            # stays in L2
//       for each row of tiles:
//         pack A                          # stays in L1
//         for each tile: load C; accumulate in registers; store C
//
// Fails, perhaps halfway, on any other nest.
absl::Status ScheduleContraction(Schedule& schedule, const Nest& nest, const CpuDescription& cpu,
                                 bool may_use_threads);
bool IsContraction(const Nest& nest);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CONTRACTION_RULE_H_
