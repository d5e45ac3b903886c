#ifndef TENON_TRANSFORMS_LOWER_UNROLL_LOOPS_H_
#define TENON_TRANSFORMS_LOWER_UNROLL_LOOPS_H_

#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Repeats the body of each unrolled loop.
//
//   for i in unroll(2): A[i] = i    =>    A[0] = 0; A[1] = 1
//
// A loop whose extent is not constant, or whose copies would be huge, stays serial.
//
// Requires: no initializers.
PrimFunc UnrollLoops(const PrimFunc& func);

// Makes each loop serial that would have been unrolled.
Stmt WithoutUnrolling(const Stmt& stmt);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_UNROLL_LOOPS_H_
