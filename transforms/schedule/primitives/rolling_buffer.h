#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_ROLLING_BUFFER_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_ROLLING_BUFFER_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// The step rolling_buffer, which keeps a window of a producer so that overlaps are computed once.
absl::StatusOr<PrimFunc> RollBuffer(const PrimFunc& func, std::string_view name,
                                    const Buffer& buffer);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_ROLLING_BUFFER_H_
