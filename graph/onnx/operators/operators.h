#ifndef TENON_GRAPH_ONNX_OPERATORS_OPERATORS_H_
#define TENON_GRAPH_ONNX_OPERATORS_OPERATORS_H_

#include <span>
#include <string_view>
#include <vector>

#include "tenon/graph/onnx/operator.h"

namespace tenon::graph {

// The operators that Tenon defines itself, a file for each family. The standard defines many more
// by these.
std::span<const Definition> ElementwiseOperators();
std::span<const Definition> ReductionOperators();
std::span<const Definition> ShapeOperators();
std::span<const Definition> IndexingOperators();
std::span<const Definition> ProductOperators();
std::span<const Definition> WindowOperators();
std::span<const Definition> NormalizationOperators();
std::span<const Definition> SamplingOperators();
std::span<const Definition> RecurrentOperators();
std::span<const Definition> SignalOperators();
std::span<const Definition> ControlOperators();
std::span<const Definition> BlockOperators();
std::span<const Definition> AttentionOperators();

std::vector<Definition> AllDefinitions();
// Null if there is none.
const Definition* FindDefinition(std::string_view op);

// Notes that `floats` is the result of the DequantizeLinear `op`, if that has the blocks of a
// matrix.
void NoteBlocks(const Operator& op, const te::Tensor& floats);

// Whether the operator meant the same before opset 7, which changed how many others broadcast.
bool IsUnchangedSinceFirstOpset(std::string_view op);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_ONNX_OPERATORS_OPERATORS_H_
