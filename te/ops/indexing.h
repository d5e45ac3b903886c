#ifndef TENON_TE_OPS_INDEXING_H_
#define TENON_TE_OPS_INDEXING_H_

#include <cstdint>
#include <string>

#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// Operators whose indices are data. A negative index counts from the end, and one that is out of
// bounds is a run-time error.

// The index itself, or where it is negative its distance from `extent`.
Value FromEitherEnd(const Value& index, const Value& extent);

// A vector of integers as int32, after a run-time check that each is from 0 to `most`.
Tensor CheckedLengths(const Tensor& lengths, const Value& most,
                      const std::string& name = "lengths");

// The result has the shape of `indices`, which replace each element's own index along `dimension`.
Tensor TakeAlong(const Tensor& x, const Tensor& indices, int dimension,
                 const std::string& name = "take_along");

// Each row of `indices` picks a slice by the dimensions of `x` after its first `batch_dimensions`,
// which `indices` has too.
Tensor TakeSlices(const Tensor& x, const Tensor& indices, int batch_dimensions = 0,
                  const std::string& name = "take_slices");

// How an update meets what is there. Updates of one element are applied in order.
enum class Update : uint8_t { kReplace, kAdd, kMultiply, kMin, kMax };

// The reverses of those two: a copy of `x`, with `updates` where they would have read.
Tensor PutAlong(const Tensor& x, const Tensor& indices, const Tensor& updates, int dimension,
                Update update = Update::kReplace, const std::string& name = "put_along");
Tensor PutSlices(const Tensor& x, const Tensor& indices, const Tensor& updates,
                 Update update = Update::kReplace, const std::string& name = "put_slices");

enum class Order : uint8_t { kLargestFirst, kSmallestFirst };

// The first `k` elements along a dimension, in that order, and their int64 indices. Of equal ones
// the earlier comes first, and a NaN counts as the largest. A row takes up to `k` times its length
// in steps.
struct Ranked {
  Tensor values;
  Tensor indices;
};
Ranked TopK(const Tensor& x, const Value& k, int dimension = -1, Order order = Order::kLargestFirst,
            const std::string& name = "top_k");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_INDEXING_H_
