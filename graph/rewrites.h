#ifndef TENON_GRAPH_REWRITES_H_
#define TENON_GRAPH_REWRITES_H_

#include "tenon/graph/graph.h"
namespace tenon::graph {

// Replaces some float32 nodes by others that are the same in mathematics, and faster, but round
// differently. The nodes that this makes needless are left for SortAndPrune.
//
//   x * (1 + erf(x / sqrt(2))) * 0.5                      =>   Gelu(x)
//   (x - mean(x)) / sqrt(variance(x) + e) * s + b         =>   LayerNormalization(x, s, b)
//   BatchNormalization(Conv(x, w), constants...)          =>   Conv(x, w * f, b')
//
// Requires: MergeEqualValues has run.
void RewriteMathematically(Graph& graph);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_REWRITES_H_
