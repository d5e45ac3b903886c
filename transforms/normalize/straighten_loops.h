#ifndef TENON_TRANSFORMS_NORMALIZE_STRAIGHTEN_LOOPS_H_
#define TENON_TRANSFORMS_NORMALIZE_STRAIGHTEN_LOOPS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Turns the habits of hand-written loops into nests round single stores, which is what schedules
// work on. The results stay the same, bit for bit.
//
//   x = A[i]; B[i] = x; C[i] = x * x        =>  B[i] = A[i]; C[i] = A[i] * A[i]
//   if c: B[i] = x  else: B[i] = y          =>  B[i] = if_then_else(c, x, y)
//   if x > M[i]: M[i] = x                   =>  M[i] = max(M[i], x), for an x that is no NaN
//   for k: (if k == 0: S[i] = 0); ...       =>  S[i] = 0; for k: ...
//   S[i] = 0; for k: if c: S[i] += x        =>  S[i] = 0; for k: S[i] += if_then_else(c, x, -0)
//
// It leaves kernels alone, since their threads advance statement by statement.
PrimFunc StraightenLoops(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_STRAIGHTEN_LOOPS_H_
