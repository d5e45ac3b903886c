#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_CUT_POINTS_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_CUT_POINTS_H_

#include <vector>

#include "tenon/ir/function.h"

namespace tenon::autoschedule {

// Where to cut a long function into parts that are scheduled one by one, as indices of its
// outline's statements. Nothing is fused across a cut, so each is where the fewest bytes of
// temporaries are live.
std::vector<size_t> FindCutPoints(const PrimFunc& func);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_CUT_POINTS_H_
