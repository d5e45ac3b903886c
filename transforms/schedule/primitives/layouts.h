#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_LAYOUTS_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_LAYOUTS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// The steps that change how a buffer is stored or fetched, and leave the loop order as it is.

absl::StatusOr<PrimFunc> TransformBufferLayout(const PrimFunc& func, const Buffer& buffer,
                                               const std::vector<Var>& from,
                                               const std::vector<Expr>& to);
absl::StatusOr<PrimFunc> SetBufferScope(const PrimFunc& func, const Buffer& buffer,
                                        const std::string& scope);
absl::StatusOr<PrimFunc> AlignBuffer(const PrimFunc& func, const Buffer& buffer, int64_t axis,
                                     int64_t factor, int64_t offset);
absl::StatusOr<PrimFunc> DoubleBufferOf(const PrimFunc& func, const Buffer& buffer);
absl::StatusOr<PrimFunc> PrefetchIn(const PrimFunc& func, const Buffer& buffer, const Var& loop,
                                    int64_t distance);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_LAYOUTS_H_
