#ifndef TENON_TRANSFORMS_NORMALIZE_SIMPLIFY_H_
#define TENON_TRANSFORMS_NORMALIZE_SIMPLIFY_H_

#include "tenon/ir/function.h"

namespace tenon {

// Simplifies each expression with what its loops and branches tell, inlines
// small index lets, and drops decided branches and loops of one iteration or none.
//
//   for i in range(4):                   for i in range(4):
//     j = i + 8                    =>      A[i] = 2
//     if j < 12: A[j % 4] = j // 4
//
// A reduction that still has its initializer is left alone, since the initializer runs even if a
// reduction loop is empty.
PrimFunc SimplifyFunction(const PrimFunc& func);

// Works out the maths functions of constants, which SimplifyFunction leaves, and makes products of
// squares. It must run before the schedule, so that all copies of a formula give one value.
PrimFunc FoldConstantMaths(const PrimFunc& func, bool strict_fp = false);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_SIMPLIFY_H_
