#ifndef TENON_GRAPH_ONNX_LIBRARY_H_
#define TENON_GRAPH_ONNX_LIBRARY_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/graph/graph.h"

namespace tenon::graph::onnx_library {

// All that Tenon asks of the ONNX library. Its protobuf needs one exact Abseil, which may not be
// the one that the rest of Tenon is built with, so only standard types cross this header.

// A value, unless there is an error.
template <class T>
struct Result {
  T value;
  std::string error;
};

// Gives `bytes` of a file beside the model, from `offset` on, as an array's `owner` and `bytes`.
using ReadExternal =
    std::function<Result<Array>(const std::string& location, uint64_t offset, uint64_t bytes)>;

// Each array in the result has as many bytes as its shape says, if Tenon has its type.
Result<Model> Parse(std::string_view file, const ReadExternal& read_external);

int LatestOpset();

// Whether the standard defines the node's operator by other operators.
bool HasBody(const Node& node);

// Checks the node's attributes, and the number and types of its inputs and outputs, against its
// operator's schema. An input that is left out has the type kUnknown. Gives the defaults of the
// operator's attributes, and `with_body` its definition too.
Result<Function> CheckAndDefine(const Node& node, const std::vector<ElementType>& inputs,
                                bool with_body);

}  // namespace tenon::graph::onnx_library

#endif  // TENON_GRAPH_ONNX_LIBRARY_H_
