#ifndef TENON_GRAPH_SUMMARY_H_
#define TENON_GRAPH_SUMMARY_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "tenon/graph/graph.h"

namespace tenon::graph {

// What `tenon print` shows of a model: its inputs, its outputs, the size of its weights, and how
// often each operator occurs.
std::string Summarize(const Model& model);

// Calls `visit` on each node, and on those of its subgraphs.
void ForEachNode(const Graph& graph, absl::FunctionRef<void(const Node&)> visit);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_SUMMARY_H_
