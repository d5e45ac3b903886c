#ifndef TENON_TE_COMPUTE_H_
#define TENON_TE_COMPUTE_H_

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/te/reduction.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te {

namespace internal {

// What a formula may return: a value, one for each of several outputs, or a reduction.
struct Result {
  template <std::convertible_to<Value> One>
  Result(const One& value) : values{Value(value)} {}
  Result(Values values) : values(std::move(values)) {}
  Result(Reduction reduction) : reduction(std::move(reduction)) {}

  Values values;
  std::optional<Reduction> reduction;
};

// Always gives `outputs` tensors, which after an error all hold the mistake.
std::vector<Tensor> Compute(const Shape& shape, absl::FunctionRef<Result(const Indices&)> formula,
                            const std::string& name, size_t outputs);

inline constexpr size_t kMaxArity = 8;

// Calls `formula` with as many indices as it takes.
template <class Lambda, size_t... kEach>
Result Invoke(const Lambda& formula, const Indices& indices,
              std::index_sequence<kEach...> /*each*/) {
  constexpr size_t kArity = sizeof...(kEach);
  if constexpr (std::is_invocable_v<Lambda, decltype(indices[kEach])...>) {
    if (indices.size() == kArity) return formula(indices[kEach]...);
    return Value::Mistake("its formula takes " + std::to_string(kArity) +
                          " index(es), but its shape has " + std::to_string(indices.size()) +
                          " dimension(s)");
  } else if constexpr (kArity < kMaxArity) {
    return Invoke(formula, indices, std::make_index_sequence<kArity + 1>());
  } else {
    return formula(indices);
  }
}

template <size_t kCount, class T>
std::array<T, kCount> ToArray(const std::vector<T>& items) {
  std::array<T, kCount> array;
  std::copy_n(items.begin(), std::min(kCount, items.size()), array.begin());
  return array;
}

}  // namespace internal

// A tensor whose elements follow from their indices:
//
//   Tensor C = Compute({m, n}, [&](Value i, Value j) { return Sum(A(i, k) * B(k, j), k); }, "C");
//   auto [where, what] = Compute<2>({m}, [&](Value i) { return ArgMax(A(i, k), k); }, "best");
//
// The formula takes a Value for each dimension, or all of them as `const Indices&`. Compute calls
// it once, before returning. It gives a Value, Values or a Reduction.
template <size_t kOutputs = 1, class Lambda>
auto Compute(const Shape& shape, const Lambda& formula, const std::string& name = "compute") {
  auto outputs = internal::ToArray<kOutputs>(internal::Compute(
      shape,
      [&](const Indices& indices) {
        return internal::Invoke(formula, indices, std::index_sequence<>());
      },
      name, kOutputs));
  if constexpr (kOutputs == 1) {
    return outputs[0];
  } else {
    return outputs;
  }
}

}  // namespace tenon::te

#endif  // TENON_TE_COMPUTE_H_
