#ifndef TENON_TE_OPS_REDUCE_H_
#define TENON_TE_OPS_REDUCE_H_

#include <cstdint>
#include <string>

#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// What becomes of a dimension that is reduced.
enum class Reduced : uint8_t { kDropped, kKept /* with an extent of 1 */ };

// A negative dimension counts from the end, and no dimensions stand for all.
// Sums of 16-bit floats are kept in float32, here and in every operator.
Tensor Sum(const Tensor& x, const List<int>& dimensions = {}, Reduced reduced = Reduced::kDropped,
           const std::string& name = "sum");
Tensor Mean(const Tensor& x, const List<int>& dimensions = {}, Reduced reduced = Reduced::kDropped,
            const std::string& name = "mean");
Tensor Product(const Tensor& x, const List<int>& dimensions = {},
               Reduced reduced = Reduced::kDropped, const std::string& name = "product");
Tensor ReduceMin(const Tensor& x, const List<int>& dimensions = {},
                 Reduced reduced = Reduced::kDropped, const std::string& name = "min");
Tensor ReduceMax(const Tensor& x, const List<int>& dimensions = {},
                 Reduced reduced = Reduced::kDropped, const std::string& name = "max");

// The int32 index of the first extreme value. The value itself is the result's second sibling.
Tensor ArgMin(const Tensor& x, int dimension = -1, const std::string& name = "argmin");
Tensor ArgMax(const Tensor& x, int dimension = -1, const std::string& name = "argmax");

// Each element is the sum of those up to and including it.
Tensor CumulativeSum(const Tensor& x, int dimension = -1, const std::string& name = "cumsum");
Tensor CumulativeProduct(const Tensor& x, int dimension = -1, const std::string& name = "cumprod");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_REDUCE_H_
