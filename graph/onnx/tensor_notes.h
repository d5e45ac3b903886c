#ifndef TENON_GRAPH_ONNX_TENSOR_NOTES_H_
#define TENON_GRAPH_ONNX_TENSOR_NOTES_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "tenon/graph/graph.h"
#include "tenon/ir/expr.h"
#include "tenon/te/ops/blocks.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {

// What one node of a model knows of a tensor, and a later one needs.
class TensorNotes {
 public:
  // A matrix of floats that a node has dequantized, as it was before. Its blocks run along
  // `dimension`.
  struct Blocks {
    te::ops::BlockQuantized matrix;
    int dimension;
  };

  // The model's type for it, which may be narrower than the bytes that hold it.
  ElementType TypeOf(const te::Tensor& tensor) const;
  void SetType(const te::Tensor& tensor, ElementType type) { types_[tensor.producer()] = type; }

  // Null if it has none along that dimension.
  const te::ops::BlockQuantized* BlocksOf(const te::Tensor& tensor, int dimension) const;
  void SetBlocks(const te::Tensor& tensor, const Blocks& blocks) {
    blocks_[tensor.producer()] = blocks;
  }

  // Whether it is an input that an output takes the place of.
  bool IsState(const te::Tensor& tensor) const { return states_.contains(tensor.producer()); }
  void AddState(const te::Tensor& tensor) { states_.insert(tensor.producer()); }

  // What `make` gave for the first node that asked with the same role, tensors and sizes. A model's
  // layers thus share what each would work out alike, such as the angles of their positions.
  te::Tensor Once(std::string_view role, const te::Tensors& tensors, const te::Values& sizes,
                  absl::FunctionRef<te::Tensor()> make);

 private:
  struct Made {
    te::Values sizes;
    te::Tensor tensor;
  };

  absl::flat_hash_map<ProducerRef, ElementType> types_;
  absl::flat_hash_map<ProducerRef, Blocks> blocks_;
  absl::flat_hash_set<ProducerRef> states_;
  absl::flat_hash_map<std::pair<std::string, std::vector<ProducerRef>>, std::vector<Made>> made_;
};

}  // namespace tenon::graph

#endif  // TENON_GRAPH_ONNX_TENSOR_NOTES_H_
