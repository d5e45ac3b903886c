#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_PAD_EINSUM_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_PAD_EINSUM_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// The step pad_einsum, which rounds up the axes of a sum of products by padding with zeros.
absl::StatusOr<PrimFunc> PadContraction(const PrimFunc& func, std::string_view name,
                                        const std::vector<int64_t>& multiples);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_PAD_EINSUM_H_
