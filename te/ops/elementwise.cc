#include "tenon/te/ops/elementwise.h"

#include <numbers>

#include "absl/status/statusor.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"

namespace tenon::te::ops {
Tensor OfOperands(const std::vector<Operand>& operands,
                  absl::FunctionRef<Value(const Values&)> formula, const std::string& name) {
  std::vector<Tensor> tensors;
  std::vector<Shape> shapes;
  for (const Operand& operand : operands) {
    if (const auto* tensor = std::get_if<Tensor>(&operand))
      shapes.push_back(tensors.emplace_back(*tensor).shape());
  }
  return Define(name, tensors, [&]() -> absl::StatusOr<Tensor> {
    const auto element = [&](const Indices& indices) {
      Values values;
      for (const Operand& operand : operands) {
        const auto* tensor = std::get_if<Tensor>(&operand);
        values.push_back(tensor != nullptr ? (*tensor)(BroadcastIndices(tensor->shape(), indices))
                                           : *std::get_if<Value>(&operand));
      }
      return formula(values);
    };
    return Compute(TENON_TRY(BroadcastShape(shapes)), element, name);
  });
}

namespace {

template <class Combine>
Tensor OfTwo(const Operand& a, const Operand& b, Combine combine, const std::string& name) {
  return OfOperands({a, b}, [&](const Values& v) { return combine(v[0], v[1]); }, name);
}

// Works out a formula of several steps in float32 at least, and rounds once.
Tensor Precisely(const Tensor& x, absl::FunctionRef<Value(const Value&)> formula,
                 const std::string& name) {
  return Apply(
      x,
      [&](const Value& v) {
        return te::Cast(v.dtype(), formula(te::Cast(AccumulatorType(v.dtype()), v)));
      },
      name);
}

}  // namespace

Tensor Elementwise(const Tensors& inputs, absl::FunctionRef<Value(const Values&)> formula,
                   const std::string& name) {
  return OfOperands({inputs.begin(), inputs.end()}, formula, name);
}

Tensor Apply(const Tensor& x, absl::FunctionRef<Value(const Value&)> formula,
             const std::string& name) {
  return Elementwise(x, [&](const Values& v) { return formula(v[0]); }, name);
}

Tensor Add(const Operand& a, const Operand& b, const std::string& name) {
  return OfTwo(a, b, std::plus<>(), name);
}
Tensor Subtract(const Operand& a, const Operand& b, const std::string& name) {
  return OfTwo(a, b, std::minus<>(), name);
}
Tensor Multiply(const Operand& a, const Operand& b, const std::string& name) {
  return OfTwo(a, b, std::multiplies<>(), name);
}
Tensor Divide(const Operand& a, const Operand& b, const std::string& name) {
  return OfTwo(a, b, std::divides<>(), name);
}
Tensor Minimum(const Operand& a, const Operand& b, const std::string& name) {
  return OfTwo(a, b, te::Min, name);
}
Tensor Maximum(const Operand& a, const Operand& b, const std::string& name) {
  return OfTwo(a, b, te::Max, name);
}

Tensor Where(const Operand& condition, const Operand& if_true, const Operand& if_false,
             const std::string& name) {
  return OfOperands(
      {condition, if_true, if_false}, [](const Values& v) { return te::Select(v[0], v[1], v[2]); },
      name);
}

// Min and Max give their second operand when either is NaN, so these keep a NaN.

Tensor Clip(const Tensor& x, const Value& low, const Value& high, const std::string& name) {
  return Apply(x, [&](const Value& v) { return te::Min(high, te::Max(low, v)); }, name);
}

Tensor Relu(const Tensor& x, const std::string& name) {
  return Apply(x, [](const Value& v) { return te::Max(0, v); }, name);
}

Tensor Cast(DataType dtype, const Tensor& x, const std::string& name) {
  return Apply(x, [&](const Value& v) { return te::Cast(dtype, v); }, name);
}

Tensor LeakyRelu(const Tensor& x, const Value& slope, const std::string& name) {
  return Apply(x, [&](const Value& v) { return te::Select(v < 0, v * slope, v); }, name);
}

Tensor Gelu(const Tensor& x, const std::string& name) {
  return Precisely(
      x,
      [](const Value& v) {
        return v.dtype().is_float() ? 0.5 * v * (1 + te::Erf(v * (std::numbers::sqrt2 / 2)))
                                    : te::Erf(v);
      },
      name);
}

Tensor Silu(const Tensor& x, const std::string& name) {
  return Precisely(x, [](const Value& v) { return v * te::Sigmoid(v); }, name);
}

Tensor Sigmoid(const Tensor& x, const std::string& name) { return Apply(x, te::Sigmoid, name); }
Tensor Tanh(const Tensor& x, const std::string& name) { return Apply(x, te::Tanh, name); }

}  // namespace tenon::te::ops
