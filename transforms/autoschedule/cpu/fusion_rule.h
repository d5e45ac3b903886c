#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_CPU_FUSION_RULE_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_CPU_FUSION_RULE_H_

#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// Makes chains of neighbouring nests run tile by tile, so that their temporaries stay in the cache:
//
//   for i, k: Max[i] = ...                for each tile of i:
//   for i, j: Exp[i, j] = ...      =>       for i, k: Max[i] = ...
//   for i, j: Y[i, j] = ...                 for i, j: Exp[i, j] = ...
//                                           for i, j: Y[i, j] = ...
//
// `nests` are the outermost loops of the statements of one sequence.
void FuseStages(Schedule& schedule, const std::vector<Var>& nests, const CpuConfig& config);

// Merges the outer loops of neighbouring nests that go through the same rows. This also serves
// where a buffer has several writers or is a result, which FuseStages leaves alone.
void MergeRows(Schedule& schedule, const std::vector<Var>& nests, const CpuConfig& config);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_CPU_FUSION_RULE_H_
