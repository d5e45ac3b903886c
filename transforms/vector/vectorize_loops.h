#ifndef TENON_TRANSFORMS_VECTOR_VECTORIZE_LOOPS_H_
#define TENON_TRANSFORMS_VECTOR_VECTORIZE_LOOPS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Turns each vectorized loop into vector operations. Branches and whiles become masks, an assertion
// tests all lanes at once, and a reduction to one element becomes a tree of shuffles.
//
//   for i in vectorized(8):
//     if i < n: B[i] = A[i] + 1    =>    B[0:8] = A[0:8] + 1, where ramp(0, 1, 8) < n
//
// A long or symbolic loop runs in strips, the last one masked. A loop that holds
// something with no vector form, such as a call of a C function, stays serial. So does one with a
// float reduction under `strict_fp`.
//
// Requires: flat buffers, and loop kinds that can be trusted.
PrimFunc VectorizeLoops(const PrimFunc& func, bool strict_fp = false);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_VECTORIZE_LOOPS_H_
