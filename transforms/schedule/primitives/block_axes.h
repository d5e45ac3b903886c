#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_BLOCK_AXES_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_BLOCK_AXES_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// The steps that change a block's axes: rebind, reorder_block_iter_var and transform_block_layout.

absl::StatusOr<PrimFunc> RebindBlock(const PrimFunc& func, std::string_view name);

absl::StatusOr<PrimFunc> ReorderAxesOf(const PrimFunc& func, std::string_view name,
                                       const std::vector<int64_t>& order);

absl::StatusOr<PrimFunc> TransformAxesOf(const PrimFunc& func, std::string_view name,
                                         const std::vector<Var>& from, const std::vector<Expr>& to,
                                         bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_BLOCK_AXES_H_
