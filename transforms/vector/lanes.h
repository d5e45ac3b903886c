#ifndef TENON_TRANSFORMS_VECTOR_LANES_H_
#define TENON_TRANSFORMS_VECTOR_LANES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/ir/expr.h"

namespace tenon {

// How much `b` is more than `a`, if both depend on variables alone and that is a constant.
std::optional<int64_t> Distance(const Expr& a, const Expr& b);

// A vector's lanes as a scalar and a constant for each, where they are that.
struct LaneOffsets {
  static std::optional<LaneOffsets> Of(const Expr& index);

  Expr first;
  std::vector<int64_t> offsets;
};

// The `count` lanes `lane(0)`, `lane(1)`, ... of the concatenation of `vectors`.
Expr PickLanes(std::vector<Expr> vectors, int count, absl::FunctionRef<int(int)> lane);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_LANES_H_
