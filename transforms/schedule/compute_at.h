#ifndef TENON_TRANSFORMS_SCHEDULE_COMPUTE_AT_H_
#define TENON_TRANSFORMS_SCHEDULE_COMPUTE_AT_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// Schedule documents this.
absl::StatusOr<PrimFunc> MoveProducer(const PrimFunc& func, std::string_view name, const Var& loop);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMPUTE_AT_H_
