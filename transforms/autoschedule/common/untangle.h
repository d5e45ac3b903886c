#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_UNTANGLE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_UNTANGLE_H_

#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Prepares hand-written loops for the rules. A scratch buffer that each iteration
// overwrites becomes that iteration's own, and loops are distributed where that
// gives a reduction a perfect nest of its own:
//
//   for i, j:                         for i, j, k: acc[i, j] += ...
//     acc = 0                   =>    for i, j:    C[i, j] = max(acc[i, j], 0)
//     for k: acc += ...
//     C[i, j] = max(acc, 0)
//
// `nests` are the outermost loops to work on. For a CPU, loops are distributed here only to free a
// contraction. The cost model decides on the rest later. A nest that goes down columns is also
// turned to go along rows, so that it can be fused with its neighbours.
void Untangle(Schedule& schedule, const std::vector<Var>& nests, bool is_for_cpu);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_UNTANGLE_H_
