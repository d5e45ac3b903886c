#ifndef TENON_TRANSFORMS_VECTOR_LANES_H_
#define TENON_TRANSFORMS_VECTOR_LANES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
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

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_LANES_H_
