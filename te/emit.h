#ifndef TENON_TE_EMIT_H_
#define TENON_TE_EMIT_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/stmt.h"
#include "tenon/te/graph.h"
#include "tenon/te/to_prim_func.h"

namespace tenon::te {

// The stages' plain loops, in order, and over tensors. Each tensor that is not among `args` is
// realized round all the loops. Gives each node its block's name.
absl::StatusOr<Stmt> Emit(std::vector<Node>& nodes, const std::vector<Arg>& args);

}  // namespace tenon::te

#endif  // TENON_TE_EMIT_H_
