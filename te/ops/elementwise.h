#ifndef TENON_TE_OPS_ELEMENTWISE_H_
#define TENON_TE_OPS_ELEMENTWISE_H_

#include <concepts>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// `formula` of the inputs' elements at each point of the shape that they broadcast to, by NumPy's
// rules. Two symbolic extents that meet must be the same.
Tensor Elementwise(const Tensors& inputs, absl::FunctionRef<Value(const Values&)> formula,
                   const std::string& name = "elementwise");
// The same for one input, as in `Apply(x, te::Sin)`.
Tensor Apply(const Tensor& x, absl::FunctionRef<Value(const Value&)> formula,
             const std::string& name = "apply");

// A tensor, or a value that stands for each of its elements.
class Operand : public std::variant<Tensor, Value> {
 public:
  Operand(const Tensor& tensor) : variant(tensor) {}
  template <std::convertible_to<Value> One>
  Operand(const One& value) : variant(Value(value)) {}
};

// Elementwise, where some of the inputs may be values.
Tensor OfOperands(const std::vector<Operand>& operands,
                  absl::FunctionRef<Value(const Values&)> formula,
                  const std::string& name = "elementwise");

Tensor Add(const Operand& a, const Operand& b, const std::string& name = "add");
Tensor Subtract(const Operand& a, const Operand& b, const std::string& name = "subtract");
Tensor Multiply(const Operand& a, const Operand& b, const std::string& name = "multiply");
Tensor Divide(const Operand& a, const Operand& b, const std::string& name = "divide");
Tensor Minimum(const Operand& a, const Operand& b, const std::string& name = "minimum");
Tensor Maximum(const Operand& a, const Operand& b, const std::string& name = "maximum");
Tensor Where(const Operand& condition, const Operand& if_true, const Operand& if_false,
             const std::string& name = "where");
Tensor Clip(const Tensor& x, const Value& low, const Value& high, const std::string& name = "clip");
Tensor Cast(DataType dtype, const Tensor& x, const std::string& name = "cast");

Tensor Relu(const Tensor& x, const std::string& name = "relu");
Tensor LeakyRelu(const Tensor& x, const Value& slope, const std::string& name = "leaky_relu");
// The exact form, with erf.
Tensor Gelu(const Tensor& x, const std::string& name = "gelu");
Tensor Silu(const Tensor& x, const std::string& name = "silu");
Tensor Sigmoid(const Tensor& x, const std::string& name = "sigmoid");
Tensor Tanh(const Tensor& x, const std::string& name = "tanh");

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_ELEMENTWISE_H_
