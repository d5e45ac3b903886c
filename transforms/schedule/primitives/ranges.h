#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_RANGES_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_RANGES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon {

// The steps that cut a loop's range in pieces or extend it, run several loops as one, or add a
// loop.

absl::StatusOr<WithLoops> PartitionLoop(const PrimFunc& func, const Var& var, const Factors& sizes);
absl::StatusOr<PrimFunc> ExtendLoop(const PrimFunc& func, const Var& var);
absl::StatusOr<WithLoops> MergeLoops(const PrimFunc& func, const std::vector<Var>& vars);
// Round the statement at the end of `path`.
absl::StatusOr<WithLoops> AddUnitLoopAround(const PrimFunc& func, const Path& path);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_RANGES_H_
