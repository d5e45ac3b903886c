#ifndef TENON_GRAPH_CLEAN_UP_H_
#define TENON_GRAPH_CLEAN_UP_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tenon/graph/graph.h"

namespace tenon::graph {

// The values that a node reads, with those that its subgraphs take from around it.
std::vector<std::string> UsesOf(const Node& node);

// Keeps the nodes and constants that the outputs need, and puts each node after those that it
// reads. Refuses a cycle, and a value that is defined twice or not at all.
absl::Status SortAndPrune(Graph& graph);

// Makes constants of Constant nodes, and has the readers of an Identity read its input. Of nodes
// that compute the same from the same values, the later ones become such an Identity, and so do
// equal small constants. Requires: sorted nodes.
void MergeEqualValues(Graph& graph);

// The value of a Constant node. Null if it has none that is a tensor of numbers.
std::optional<Array> ValueOfConstant(const Node& node);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_CLEAN_UP_H_
