#ifndef TENON_GRAPH_ONNX_MODEL_TEXT_H_
#define TENON_GRAPH_ONNX_MODEL_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace tenon::graph {

// The bytes of a model that is written in ONNX's own textual syntax. One that has no heading is of
// opset 23. Aborts on a mistake in the syntax.
std::string ModelFromText(std::string_view text);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_ONNX_MODEL_TEXT_H_
