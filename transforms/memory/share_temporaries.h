#ifndef TENON_TRANSFORMS_MEMORY_SHARE_TEMPORARIES_H_
#define TENON_TRANSFORMS_MEMORY_SHARE_TEMPORARIES_H_

#include "tenon/ir/function.h"

namespace tenon {

// Lets a function's temporaries use the memory of those that it is done with, so that a long chain
// of stages needs only a few, which stay in the cache.
//
//   allocate A[n], B[n], C[n]         allocate A[n], B[n]
//   A = f(X)                          A = f(X)
//   B = g(A)                   =>     B = g(A)
//   C = h(B)                          A = h(B)
//
// Requires: flat buffers.
PrimFunc ShareTemporaries(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_SHARE_TEMPORARIES_H_
