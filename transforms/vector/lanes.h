#ifndef TENON_TRANSFORMS_VECTOR_LANES_H_
#define TENON_TRANSFORMS_VECTOR_LANES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"

namespace tenon {

// `b - a`, if both depend on variables alone and the difference is a constant that fits an int32.
std::optional<int64_t> Distance(const Expr& a, const Expr& b);

// A vector index whose lanes are one scalar plus a constant each.
struct LaneOffsets {
  static std::optional<LaneOffsets> Of(const Expr& index);

  Expr first;
  std::vector<int64_t> offsets;
};

// The `count` lanes `lane(0)`, `lane(1)`, ... of the concatenation of `vectors`.
Expr PickLanes(std::vector<Expr> vectors, int count, absl::FunctionRef<int(int)> lane);

// Whether a load or a store has few enough lanes for shuffles to serve it.
template <class Node>
bool IsVectorAccess(const Node& access) {
  constexpr int kMaxLanes = 64;
  const int lanes = access.indices[0].type().lanes;
  return !access.buffer->dtype.is_vector() && lanes > 1 && lanes <= kMaxLanes;
}

template <class Node>
bool IsPlainVectorAccess(const Node& access) {
  return !access.mask && IsVectorAccess(access);
}

// Whether whole vectors and a shuffle are the quickest way to access lanes so far apart.
inline bool IsDenseStep(const Expr& stride) {
  const std::optional<int64_t> step = AsInt(stride);
  return step && *step >= -core::kMaxDenseStep && *step <= core::kMaxDenseStep;
}

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_LANES_H_
