#ifndef TENON_TRANSFORMS_SUMS_WIDEN_SUMS_H_
#define TENON_TRANSFORMS_SUMS_WIDEN_SUMS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Has a sum into a 16-bit float accumulate in float32, and round once. Likewise for a sum into
// float32 whose terms are float64.
//
//                                     W[i] = float32(S[i])
//   for k: S[i] += A[i, k]      =>    for k: W[i] += float32(A[i, k])
//                                     S[i] = float16(W[i])
//
// Requires: int64 indices, no blocks, and threads that are lowered.
PrimFunc WidenSums(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SUMS_WIDEN_SUMS_H_
