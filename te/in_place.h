#ifndef TENON_TE_IN_PLACE_H_
#define TENON_TE_IN_PLACE_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/te/graph.h"
#include "tenon/te/state.h"
#include "tenon/te/to_prim_func.h"

namespace tenon::te {

// Refuses a state that is no argument, is given twice, or changes its type or shape.
absl::Status CheckStates(const std::vector<State>& states, const std::vector<Arg>& args);

// For each stage that can be computed in the memory of a state, that state's placeholder.
using Homes = absl::flat_hash_map<ProducerRef, ProducerRef>;

// Gives a home to each state's new value and to the steps that lead to it from the old one, if no
// step would overwrite what a stage has yet to read.
Homes FindHomes(const std::vector<State>& states, const std::vector<Node>& nodes,
                const std::vector<Arg>& args);

}  // namespace tenon::te

#endif  // TENON_TE_IN_PLACE_H_
