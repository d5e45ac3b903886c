#ifndef TENON_TE_OPS_OPERATORS_H_
#define TENON_TE_OPS_OPERATORS_H_

#include <concepts>

#include "tenon/te/ops/elementwise.h"
#include "tenon/te/tensor.h"

namespace tenon::te {

// `a + b` and the like for tensors, as in `Relu(Dense(x, w) * 0.5 + bias)`.

template <class A, class B>
concept TensorOperands =
    (std::same_as<A, Tensor> || std::same_as<B, Tensor>) && std::convertible_to<A, ops::Operand> &&
    std::convertible_to<B, ops::Operand>;

template <class A, class B>
  requires TensorOperands<A, B>
Tensor operator+(const A& a, const B& b) {
  return ops::Add(a, b);
}

template <class A, class B>
  requires TensorOperands<A, B>
Tensor operator-(const A& a, const B& b) {
  return ops::Subtract(a, b);
}

template <class A, class B>
  requires TensorOperands<A, B>
Tensor operator*(const A& a, const B& b) {
  return ops::Multiply(a, b);
}

template <class A, class B>
  requires TensorOperands<A, B>
Tensor operator/(const A& a, const B& b) {
  return ops::Divide(a, b);
}

}  // namespace tenon::te

#endif  // TENON_TE_OPS_OPERATORS_H_
