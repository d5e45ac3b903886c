#ifndef TENON_TE_OPS_REDUCE_H_
#define TENON_TE_OPS_REDUCE_H_

#include <string>

#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// Which dimensions to reduce. A negative one counts from the end.
struct Over {
  List<int> dimensions;  // All of them, if empty.
  bool keeps = false;    // Whether they stay, with an extent of 1.
};

// Sums of 16-bit floats are kept in float32, here and in every operator.
Tensor Sum(const Tensor& x, const Over& over = {}, const std::string& name = "sum");
Tensor Mean(const Tensor& x, const Over& over = {}, const std::string& name = "mean");
Tensor Product(const Tensor& x, const Over& over = {}, const std::string& name = "product");
Tensor ReduceMin(const Tensor& x, const Over& over = {}, const std::string& name = "min");
Tensor ReduceMax(const Tensor& x, const Over& over = {}, const std::string& name = "max");

// The int32 index of the first extreme value. The value itself is the result's second sibling.
Tensor ArgMin(const Tensor& x, int dimension = -1, const std::string& name = "argmin");
Tensor ArgMax(const Tensor& x, int dimension = -1, const std::string& name = "argmax");

// Each element is the sum of those up to and including it.
Tensor CumulativeSum(const Tensor& x, int dimension = -1, const std::string& name = "cumsum");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_REDUCE_H_
