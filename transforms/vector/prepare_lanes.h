#ifndef TENON_TRANSFORMS_VECTOR_PREPARE_LANES_H_
#define TENON_TRANSFORMS_VECTOR_PREPARE_LANES_H_

#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Prepares a vectorized loop that holds loops or temporaries, so that its lanes can go through them
// together. Each lane gets its own copy of the temporaries, and of the elements that stay in place
// throughout an inner loop. Those copies can then be kept in registers.
//
//   for i in vectorized(8):              allocate own[8]
//     for j in i + 1:                    for i in vectorized(8):
//       S[i, 0] += A[j]          =>        own[i] = S[i, 0]
//                                          for j in 8:
//                                            if j < i + 1: own[i] += A[j]
//                                          S[i, 0] = own[i]
//
// A loop whose last strip is shorter gets a second, guarded copy for that strip.
//
// Requires: int64 indices, no blocks.
PrimFunc PrepareLanes(const PrimFunc& func);

// Whether the lanes of a loop could go through all that it holds together. This does not ask
// whether they depend on each other.
bool CanRunInLanes(const Stmt& loop);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_PREPARE_LANES_H_
