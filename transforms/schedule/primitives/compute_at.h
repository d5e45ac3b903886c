#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_COMPUTE_AT_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_COMPUTE_AT_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// The steps that move a block into another's loop: compute_at and reverse_compute_at.

absl::StatusOr<PrimFunc> MoveProducer(const PrimFunc& func, std::string_view name, const Var& loop,
                                      bool keeps_unit_loops);
absl::StatusOr<PrimFunc> MoveConsumer(const PrimFunc& func, std::string_view name, const Var& loop,
                                      bool keeps_unit_loops);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_COMPUTE_AT_H_
