#ifndef TENON_TRANSFORMS_THREADS_PLACE_BARRIERS_H_
#define TENON_TRANSFORMS_THREADS_PLACE_BARRIERS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/sharing.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Puts a barrier wherever one thread's access may have to come before another's, also
// from one iteration of a loop to a later one. Every thread reaches each barrier.
//
//   for k:                        for k:
//     S[tx] = A[k, tx]      =>      barrier
//     x += S[63 - tx]               S[tx] = A[k, tx]
//                                   barrier
//                                   x += S[63 - tx]
//
// Requires: UnifyThreads, and no virtual threads.
absl::StatusOr<PrimFunc> PlaceBarriers(const PrimFunc& func);

// The same for one `body` in a kernel, which is inside the loops `around`, and for just some
// `threads`.
Stmt WithBarriers(const Stmt& body, const Sharing& sharing, const std::vector<Var>& threads,
                  std::vector<Var> around);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_THREADS_PLACE_BARRIERS_H_
