#ifndef TENON_GRAPH_ONNX_OPERATOR_H_
#define TENON_GRAPH_ONNX_OPERATOR_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/known_values.h"
#include "tenon/graph/onnx/signature.h"
#include "tenon/graph/onnx/tensor_notes.h"
#include "tenon/graph/sizes.h"
#include "tenon/graph/types.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/ops/ops.h"
#include "tenon/te/te.h"

namespace tenon::graph {

// One node as it is imported. It has been checked against its schema, so its inputs are there in
// the right number and types, and its attributes have their defaults. Their shapes and values are
// unchecked.
class Operator {
 public:
  using Outputs = absl::StatusOr<te::Tensors>;
  using RunGraph = absl::FunctionRef<Outputs(const Graph& graph, const te::Tensors& inputs)>;

  static constexpr int kMaxRank = 16;

  bool Has(size_t input) const { return input < inputs.size() && inputs[input]; }
  // One that is left out is a mistake.
  te::Tensor operator[](size_t input) const;
  te::Tensors AllInputs() const;
  bool Gives(size_t output) const {
    return output < node.outputs.size() && !node.outputs[output].empty();
  }

  int64_t Int(std::string_view attribute, int64_t otherwise = 0) const {
    return Get(attribute, otherwise);
  }
  double Float(std::string_view attribute, float otherwise = 0) const {
    return Get(attribute, otherwise);
  }
  std::string Text(std::string_view attribute, std::string otherwise = "") const {
    return Get(attribute, std::move(otherwise));
  }
  std::vector<int64_t> Ints(std::string_view attribute, std::vector<int64_t> otherwise = {}) const {
    return Get(attribute, std::move(otherwise));
  }
  // The position of a text attribute's value among `choices`.
  absl::StatusOr<int> Choice(std::string_view attribute,
                             const std::vector<std::string_view>& choices) const;
  absl::StatusOr<DataType> Type(std::string_view attribute) const;
  ElementType TypeCode(std::string_view attribute) const;

  // The elements of an input that decides a shape: as formulas of the sizes, or as plain numbers.
  absl::StatusOr<te::Values> Formulas(size_t input) const;
  absl::StatusOr<te::Value> Formula(size_t input) const;
  absl::StatusOr<std::vector<int64_t>> Numbers(size_t input) const;
  // A list that older opsets have as an attribute. Empty if there is neither.
  absl::StatusOr<std::vector<int64_t>> Numbers(std::string_view attribute, size_t input) const;
  // The only element of an input, which may be data.
  te::Value Only(size_t input) const;
  // The only element of a tensor, if that is known without any data.
  std::optional<te::Value> KnownElementOf(const te::Tensor& tensor) const;

  // A formula of constants and sizes, with its float arithmetic done where it can be.
  te::Value Evaluated(const te::Value& formula) const;

  // These count from the end where they are negative. A list may name each dimension once.
  static absl::StatusOr<int> Dimension(int64_t given, int rank);
  static absl::StatusOr<std::vector<int>> Dimensions(const std::vector<int64_t>& given, int rank);
  absl::StatusOr<int> Axis() const { return Dimension(Int("axis"), (*this)[0].rank()); }

  absl::StatusOr<te::Shape> Broadcast(const std::vector<te::Shape>& shapes) const {
    return sizes.Broadcast(shapes, Describe(node));
  }
  // `tensor` with exactly this shape, which its own must agree with in every call.
  absl::StatusOr<te::Tensor> Fitted(const te::Tensor& tensor, const te::Shape& shape) const;
  // The same elements in another shape, which must have as many in every call.
  absl::StatusOr<te::Tensor> Reshaped(const te::Tensor& tensor, const te::Shape& shape,
                                      std::string_view role = "") const;
  absl::StatusOr<te::Tensor> Concatenated(const te::Tensors& parts, int d) const;
  // A vector, shaped to broadcast along dimension `d` of `x`.
  absl::StatusOr<te::Tensor> Along(const te::Tensor& vector, const te::Tensor& x, int d) const;
  // `formula` at each point of the shape that the tensors broadcast to.
  absl::StatusOr<te::Tensor> Map(const te::Tensors& tensors,
                                 absl::FunctionRef<te::Value(const te::Values&)> formula,
                                 std::string_view role = "") const;
  // The name of one of the node's stages.
  std::string Name(std::string_view role) const {
    return role.empty() ? name : absl::StrCat(name, "_", role);
  }

  const Node& node;
  std::string name;
  std::vector<std::optional<te::Tensor>> inputs;
  Sizes& sizes;
  KnownValues& known;
  TensorNotes& notes;
  RunGraph run_graph;  // For a subgraph, which sees the values around the node.
  bool strict_fp;
  bool allows_winograd;

 private:
  template <class T>
  T Get(std::string_view attribute, T otherwise) const {
    const T* found = node.Find<T>(attribute);
    if (found != nullptr) return *found;
    return otherwise;
  }
};

using Outputs = Operator::Outputs;

// How a node of one operator becomes tensor expressions.
struct Definition {
  std::string_view op;
  Outputs (*define)(const Operator& op);
  std::optional<OperatorSignature> signature = std::nullopt;  // Unless the standard has a schema.
};

// A constant as a tensor. Each integer that is narrower than a byte gets a byte of its own.
absl::StatusOr<te::Tensor> TensorOf(const Array& array, const std::string& name);
// The int8 or uint8 that the low bits of a uint8 stand for.
te::Value ExtendedField(DataType type, const te::Value& field, int bits);

// A tensor of these values, which need not be constants.
te::Tensor ListOf(const te::Values& values, DataType dtype, const std::string& name);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_ONNX_OPERATOR_H_
