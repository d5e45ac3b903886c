#include "tenon/transforms/vector/lanes.h"

#include <utility>

#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/build.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// One lane as a scalar. Null unless `vector` is made of ramps, broadcasts and binary operations.
Expr LaneOf(const Expr& vector, int lane) {
  if (const auto* ramp = vector.As<Ramp>()) return ramp->base + ramp->stride * lane;
  if (const auto* same = vector.As<Broadcast>()) return same->value;
  const auto* binary = vector.As<Binary>();
  const Expr a = binary != nullptr ? LaneOf(binary->a, lane) : Expr();
  const Expr b = a ? LaneOf(binary->b, lane) : Expr();
  return b ? Fold(binary->op, a, b) : Expr();
}

}  // namespace

std::optional<int64_t> Distance(const Expr& a, const Expr& b) {
  if (!IsPure(a) || !IsPure(b) || a.type() != b.type()) return std::nullopt;
  const AffineForm form = Analyzer().WrappingFormOf(b - a);
  const bool is_small =
      form.valid() && form.is_constant() && Interval::Point(form.constant()).FitsIn(kInt32);
  return is_small ? std::optional(form.constant()) : std::nullopt;
}

std::optional<LaneOffsets> LaneOffsets::Of(const Expr& index) {
  LaneOffsets lanes{LaneOf(index, 0)};
  if (!lanes.first) return std::nullopt;
  for (int lane = 0; lane < index.type().lanes; ++lane) {
    const std::optional<int64_t> offset = Distance(lanes.first, LaneOf(index, lane));
    if (!offset) return std::nullopt;
    lanes.offsets.push_back(*offset);
  }
  return lanes;
}

Expr PickLanes(std::vector<Expr> vectors, int count, absl::FunctionRef<int(int)> lane) {
  std::vector<int> lanes(count);
  for (int n = 0; n < count; ++n) lanes[n] = lane(n);
  return Expr(Shuffle{std::move(vectors), std::move(lanes)});
}

}  // namespace tenon
