#ifndef TENON_TE_TENSOR_H_
#define TENON_TE_TENSOR_H_

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/te/value.h"

namespace tenon::te {

struct Operation;

// One output of an operation: an array that a formula defines or a caller supplies, but that has no
// memory yet. Copies are the same tensor. Like a Value, it may hold a mistake.
class Tensor {
 public:
  Tensor() : Tensor(Mistake("a tensor is used before it is set")) {}
  Tensor(std::shared_ptr<const Operation> operation, size_t index)
      : operation_(std::move(operation)), index_(index) {}

  // An error that names no stage is reported under the first stage that reads the tensor.
  static Tensor Mistake(absl::Status error);
  static Tensor Mistake(std::string_view message) {
    return Mistake(absl::InvalidArgumentError(message));
  }
  // Null for a producer that is not a tensor.
  static std::optional<Tensor> From(const ProducerRef& producer);

  // The first mistake in it, or in a tensor that it reads.
  const absl::Status& status() const;
  // Its operation's name, with `.v0`, `.v1` and so on if that has several outputs.
  std::string name() const { return producer()->name(); }
  DataType dtype() const { return producer()->dtype(); }
  Items<Value> shape() const;
  int rank() const { return producer()->shape().size(); }

  // An element.
  Value operator()(const Indices& indices) const;
  template <std::convertible_to<Value>... Each>
  Value operator()(const Each&... indices) const {
    return (*this)(Indices{Value(indices)...});
  }

  // All the outputs of its operation.
  Items<Tensor> siblings() const;
  // Opaque outside Tenon.
  const std::shared_ptr<const Operation>& operation() const { return operation_; }
  size_t index() const { return index_; }
  // What stands for it in the IR.
  ProducerRef producer() const;

  bool Is(const Tensor& other) const { return producer() == other.producer(); }

 private:
  std::shared_ptr<const Operation> operation_;
  size_t index_;
};

using Tensors = List<Tensor>;

// An input.
Tensor Placeholder(const Shape& shape, DataType dtype, std::string name);
inline Tensor Placeholder(const Shape& shape, std::string name) {
  return Placeholder(shape, kFloat32, std::move(name));
}

// An input that is the same in every call, such as a weight, and is no argument. `bytes` has its
// elements in row-major order. What depends on such tensors alone is worked out by the compiler.
Tensor ConstantTensor(const std::vector<int64_t>& shape, DataType dtype, Table bytes,
                      std::string name);

}  // namespace tenon::te

#endif  // TENON_TE_TENSOR_H_
