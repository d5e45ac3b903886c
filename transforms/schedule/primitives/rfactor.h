#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_RFACTOR_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_RFACTOR_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {

// The step rfactor, which computes a partial result for each iteration of a reduction loop.
absl::StatusOr<WithBlocks> FactorReduction(const PrimFunc& func, const Var& loop, int64_t axis,
                                           bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_RFACTOR_H_
