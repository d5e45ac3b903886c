#ifndef TENON_GRAPH_ONNX_SIGNATURE_H_
#define TENON_GRAPH_ONNX_SIGNATURE_H_

#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tenon/graph/graph.h"

namespace tenon::graph {

// What is checked of a node whose operator is ONNX Runtime's own, and so has no schema.
struct OperatorSignature {
  // Refuses what the definition would not heed. An input that is left out has the type kUnknown.
  absl::Status Check(const Node& node, const std::vector<ElementType>& types) const;

  // A letter for each input: 'f' for floats, all of one type, 'i' for integers, 'n' for any
  // numbers, and '-' for one that Tenon does not take. A capital marks one that must be given.
  std::string_view inputs;
  // The integer attributes, between spaces. One that ends in "." is a float, and one that ends in
  // "=VALUE" is taken only with that value.
  std::string_view attributes;
};

}  // namespace tenon::graph

#endif  // TENON_GRAPH_ONNX_SIGNATURE_H_
