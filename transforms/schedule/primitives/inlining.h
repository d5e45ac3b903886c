#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_INLINING_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_INLINING_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// The steps that replace a temporary by its formula: compute_inline and reverse_compute_inline.

absl::StatusOr<PrimFunc> InlineProducer(const PrimFunc& func, std::string_view name);
absl::StatusOr<PrimFunc> InlineConsumer(const PrimFunc& func, std::string_view name);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_INLINING_H_
