#ifndef TENON_TE_OPS_QUANTIZED_H_
#define TENON_TE_OPS_QUANTIZED_H_

#include <string>

#include "tenon/ir/data_type.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/tensor.h"

namespace tenon::te::ops {

// A quantized integer q stands for (q - zero) * scale. Scales and zeros broadcast.

// Rounds halves to even, and saturates.
Tensor Quantize(const Tensor& x, const Operand& scale, const Operand& zero, DataType dtype,
                const std::string& name = "quantize");
Tensor Dequantize(const Tensor& q, const Operand& scale, const Operand& zero,
                  DataType dtype = kFloat32, const std::string& name = "dequantize");

// The exact int32 Matmul of `a - a_zero` and `b - b_zero`, both at least matrices. A zero may vary
// with the rows of `a`, as [..., m, 1], or with the columns of `b`. The bytes are multiplied as
// they are, and the zeros are allowed for afterwards.
Tensor QuantizedMatmul(const Tensor& a, const Operand& a_zero, const Tensor& b,
                       const Operand& b_zero, const std::string& name = "quantized_matmul");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_QUANTIZED_H_
