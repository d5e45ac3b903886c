#ifndef TENON_TE_OPS_LINEAR_H_
#define TENON_TE_OPS_LINEAR_H_

#include <optional>
#include <string>
#include <string_view>

#include "tenon/ir/data_type.h"
#include "tenon/te/tensor.h"

namespace tenon::te::ops {

// In each of these, `dtype` is the result's type, and the operands are converted to it before they
// are multiplied: kInt32 makes a product of int8 exact. By default it is the first operand's.

// [..., m, k] by [..., k, n], where the leading dimensions broadcast. As in NumPy, a vector stands
// for a row on the left and a column on the right.
Tensor Matmul(const Tensor& a, const Tensor& b, std::optional<DataType> dtype = std::nullopt,
              const std::string& name = "matmul");

// [..., k] by the transpose of [n, k].
Tensor Dense(const Tensor& x, const Tensor& weights, std::optional<DataType> dtype = std::nullopt,
             const std::string& name = "dense");

// A sum of products in NumPy's notation, such as "bij,bjk->bik" or "...ii". It is one nest of
// loops, however many operands there are.
Tensor Einsum(std::string_view equation, const Tensors& operands,
              std::optional<DataType> dtype = std::nullopt, const std::string& name = "einsum");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_LINEAR_H_
