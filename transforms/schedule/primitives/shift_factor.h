#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_SHIFT_FACTOR_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_SHIFT_FACTOR_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {

// The step shift_factor, which offsets one factor of an integer product and corrects the sum.
absl::StatusOr<WithBlocks> AddToFactor(const PrimFunc& func, std::string_view name,
                                       const Buffer& buffer, int64_t amount);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_SHIFT_FACTOR_H_
