#ifndef TENON_GRAPH_STATE_H_
#define TENON_GRAPH_STATE_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "tenon/graph/graph.h"

namespace tenon::graph {

// For each output that takes an input's place, the name of that input.
using StateNames = std::map<std::string, std::string>;

// Spells out the pairs that have a `*` on both sides, which stands for the same text in each:
//
//   {"present.*", "past.*"}   =>   {"present.0", "past.0"}, {"present.1", "past.1"}
//
// Refuses a pair that names nothing, and an input or an output that two pairs name.
absl::StatusOr<StateNames> ExpandState(const StateNames& patterns, const Graph& graph);

}  // namespace tenon::graph

#endif  // TENON_GRAPH_STATE_H_
