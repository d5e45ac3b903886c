#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_BLOCKED_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_BLOCKED_RULE_H_

#include "absl/status/status.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/common/partial_sums.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Schedules a sum of PartialSums, with any number of rows:
//
//   pack B and its scales, in their own types     # Ahead of time, if they are constant.
//   pack A
//   parallel for each task:
//     for each tile:
//       for each block:
//         sum the block's products in registers   # By dot products, if they are of integers.
//         scale those, and add them to the tile
//     the elementwise stage that reads C, if there is one
//
// B's layout does not depend on the number of rows. May fail halfway.
absl::Status ScheduleBlockedProduct(Schedule& schedule, const Nest& nest,
                                    const PartialSums& partial, CpuConfig config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_BLOCKED_RULE_H_
