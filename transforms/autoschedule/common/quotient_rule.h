#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_QUOTIENT_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_QUOTIENT_RULE_H_

#include <optional>

#include "tenon/ir/expr.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Splits a loop whose quotient or remainder is an index, so that the indices become affine and the
// other rules see the loops that the author has fused by hand:
//
//   for t in 12: B[t] = A[t // 4, t % 4]     =>     for i, j in 3, 4: B[4 * i + j] = A[i, j]
//
// Gives the nest's outermost loop afterwards, or null if it has no such index.
std::optional<Var> SplitAtQuotient(Schedule& schedule, const Nest& nest);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_QUOTIENT_RULE_H_
