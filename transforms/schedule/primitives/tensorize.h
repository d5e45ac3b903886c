#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_TENSORIZE_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_TENSORIZE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/common/simple_block.h"
#include "tenon/transforms/schedule/primitives/intrinsic.h"

namespace tenon {

// The steps that treat a perfect nest as one operation: blockize and tensorize.

absl::StatusOr<WithBlocks> BlockizeLoop(const PrimFunc& func, const Var& loop);
absl::StatusOr<PrimFunc> TensorizeBlock(const PrimFunc& func, std::string_view name,
                                        const TensorIntrinsic& given, bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_TENSORIZE_H_
