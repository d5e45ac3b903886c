#ifndef TENON_GRAPH_QUANTIZATION_H_
#define TENON_GRAPH_QUANTIZATION_H_

#include "tenon/graph/graph.h"

namespace tenon::graph {

// Spells out the operators that ONNX Runtime's quantizer adds to the standard's.
//
//   com.microsoft.QLinearAdd(a, ..., b, ...)
//     =>   QuantizeLinear(Add(DequantizeLinear(a), DequantizeLinear(b)))
void ExpandQuantizedOperators(Graph& graph);

// Has a product of dequantized bytes multiply the bytes. Its sums are then exact, and are scaled
// once.
//
//   Conv(DequantizeLinear(x, s), DequantizeLinear(w, t), b)
//     =>   float(ConvInteger(x, w)) * (s * t) + b
//
// Requires: MergeEqualValues has run.
void MultiplyInIntegers(Graph& graph);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_QUANTIZATION_H_
