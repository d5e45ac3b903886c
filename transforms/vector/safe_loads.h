#ifndef TENON_TRANSFORMS_VECTOR_SAFE_LOADS_H_
#define TENON_TRANSFORMS_VECTOR_SAFE_LOADS_H_

#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The loads in a loop that may be done whatever the conditions round them in the loop, because they
// are of `readable` memory and sure to be inside it. As vectors, they need no mask.
//
// Requires: flat buffers.
absl::flat_hash_set<Expr> FindSafeLoads(const Stmt& loop, const absl::flat_hash_set<Var>& readable,
                                        Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_SAFE_LOADS_H_
