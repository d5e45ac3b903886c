#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_REDUCTIONS_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_REDUCTIONS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {

// The steps that take a reduction apart in place: decompose_reduction and split_accumulator.
absl::StatusOr<WithBlocks> SeparateInit(const PrimFunc& func, std::string_view name,
                                        const Var& loop);
absl::StatusOr<WithBlocks> SeparatePartials(const PrimFunc& func, std::string_view name,
                                            const Var& var, bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_REDUCTIONS_H_
