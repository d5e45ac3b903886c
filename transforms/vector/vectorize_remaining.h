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
// The cost model chooses the width, or to leave the loop alone. For an argmax, see searches.h.
//
// Requires: int64 indices, no blocks, and threads that are lowered.
PrimFunc VectorizeRemainingLoops(const PrimFunc& func, const CpuDescription& cpu, bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_VECTORIZE_REMAINING_H_
