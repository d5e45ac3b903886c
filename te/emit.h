#ifndef TENON_TE_EMIT_H_
#define TENON_TE_EMIT_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/stmt.h"
#include "tenon/te/graph.h"
#include "tenon/te/state.h"
#include "tenon/te/tensor.h"
#include "tenon/te/to_prim_func.h"

namespace tenon::te {

struct Emitted {
  Stmt body;                        // The stages' plain loops, in order, and over tensors.
  std::vector<Tensor> temporaries;  // The stages and constants that are not among the arguments.
};

// Gives each node its block's name. Requires: the states have been checked.
absl::StatusOr<Emitted> Emit(std::vector<Node>& nodes, const std::vector<Arg>& args,
                             const std::vector<State>& states = {});

}  // namespace tenon::te

#endif  // TENON_TE_EMIT_H_
