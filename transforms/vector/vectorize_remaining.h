#ifndef TENON_TRANSFORMS_VECTOR_VECTORIZE_REMAINING_H_
#define TENON_TRANSFORMS_VECTOR_VECTORIZE_REMAINING_H_

#include "tenon/ir/function.h"
#include "tenon/ir/target.h"

namespace tenon {

// Vectorizes inner loops that the schedule has left serial, in the order that they are written, as
// a C compiler would. A body may have any number of lets, branches, stores and accumulators:
//
//   for j in n:                         for strip, j in strips of n, vectorized:
//     x = A[i, j]                =>       x = A[i, j]
//     S[j] += x * R[i]                    S[j] += x * R[i]
//     Q[i] += x * P[j]                    partial[lane] += x * P[j]
//                                       Q[i] += the sum of partial
//
// A search, which changes what it looks for each time that it finds it, has no such form. Vectors
// then only look for the next strip with a find in it, and that strip runs as it is written:
//
//   for j in n:                         for strip in strips of n:
//     if A[j] > Best[0]:         =>       if any of A[strip] > Best[0]:
//       Best[0] = A[j]; At[0] = j           for j in strip: ...
//
// Requires: int64 indices, no blocks, and threads that are lowered.
PrimFunc VectorizeRemainingLoops(const PrimFunc& func, const CpuDescription& cpu, bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_VECTORIZE_REMAINING_H_
