#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_INLINING_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_INLINING_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Schedule documents each of these.

absl::StatusOr<PrimFunc> InlineProducer(const PrimFunc& func, std::string_view name);
absl::StatusOr<PrimFunc> InlineConsumer(const PrimFunc& func, std::string_view name);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_INLINING_H_
