#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_FACTOR_SELECTION_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_FACTOR_SELECTION_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {

// Whether the loop holds one block, which is a Selection.
bool HoldsSelection(const PrimFunc& func, const Var& loop);

// `rfactor` for such a block. Selecting among floats is associative only without NaNs, and without
// zeros of two signs. So a last nest redoes, in the original order, each result that has met a NaN
// or is zero.
absl::StatusOr<WithBlocks> FactorSelection(const PrimFunc& func, const Var& var, int64_t axis);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_FACTOR_SELECTION_H_
