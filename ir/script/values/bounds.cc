#include "tenon/ir/script/values/bounds.h"

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"

namespace tenon::script {

Range RangeBetween(const Expr& start, const Expr& stop) {
  const Binary* sum = AsBinary(stop, BinaryOp::kAdd);
  if (!IsInt(start, 0) && sum != nullptr && StructurallyEqual(sum->a, start))
    return {start, sum->b};
  // As in A[i + 1:i + 5].
  const Binary* shifted = AsBinary(start, BinaryOp::kAdd);
  if (sum != nullptr && shifted != nullptr && AsInt(sum->b) && AsInt(shifted->b) &&
      StructurallyEqual(sum->a, shifted->a)) {
    return {start, RangeBetween(shifted->b, sum->b).extent};
  }
  // A constant extent that would wrap is left unfolded, to be worked out in 64 bits later.
  const Expr extent = stop - start;
  const bool wraps =
      AsInt(extent) && AsInt(extent) != AsInt(CastTo(kInt64, stop) - CastTo(kInt64, start));
  return {start, wraps ? Expr(Binary{BinaryOp::kSub, stop, start}) : extent};
}

Expr StopOf(const Range& range) {
  const Binary* difference = AsBinary(range.extent, BinaryOp::kSub);
  Expr natural = difference != nullptr && StructurallyEqual(difference->b, range.min)
                     ? difference->a
                     : range.min + range.extent;
  if (StructurallyEqual(RangeBetween(range.min, natural).extent, range.extent)) return natural;
  return Expr(Binary{BinaryOp::kAdd, range.min, range.extent});
}

}  // namespace tenon::script
