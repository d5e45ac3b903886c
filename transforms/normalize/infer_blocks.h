#ifndef TENON_TRANSFORMS_NORMALIZE_INFER_BLOCKS_H_
#define TENON_TRANSFORMS_NORMALIZE_INFER_BLOCKS_H_

#include <string>
#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Brings plain loops into the form that schedules work on: each store in a loop
// sits in a block with a name of its own, alone where StraightenLoops can make it so.
//
//   for i:                           for i, k:
//     C[i] = 0                         block C(spatial i, reduce k):
//     for k:                   =>        init: C[i] = 0
//       x = A[i, k]                      C[i] += A[i, k]
//       C[i] += x
//
// Requires: int64 indices.  The new blocks leave their regions unset.
PrimFunc InferBlocks(const PrimFunc& func);

// A block with one axis for each of `loops` that `body` or `init` mentions, and
// for each of `reducing`, which are its reduction axes.
Stmt BlockOverLoops(std::string name, const std::vector<const For*>& loops,
                    const std::vector<Var>& reducing, const Stmt& body, const Stmt& init = Stmt(),
                    const Expr& predicate = Expr());

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_INFER_BLOCKS_H_
