#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_DECOMPOSE_PADDING_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_DECOMPOSE_PADDING_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {

// The step decompose_padding, which stores a block's padding in a nest of its own.
absl::StatusOr<WithBlocks> SeparatePadding(const PrimFunc& func, std::string_view name,
                                           const Var& loop);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_DECOMPOSE_PADDING_H_
