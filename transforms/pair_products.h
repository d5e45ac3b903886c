#ifndef TENON_TRANSFORMS_PAIR_PRODUCTS_H_
#define TENON_TRANSFORMS_PAIR_PRODUCTS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Joins two steps of an int32 sum of products whose int16 factors are neighbours in memory. The
// result has the form that LLVM knows as one instruction, such as x86's pmaddwd.
//
//   C[v] += int32(A[k]) * int32(B[ramp(b, 2, n)])              p = the 2n products
//   C[v] += int32(A[k + 1]) * int32(B[ramp(b + 1, 2, n)])  =>  C[v] += even(p) + odd(p)
//
// Requires: flat buffers, int64 indices.
PrimFunc PairProducts(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PAIR_PRODUCTS_H_
