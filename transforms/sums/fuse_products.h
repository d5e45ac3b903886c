#ifndef TENON_TRANSFORMS_SUMS_FUSE_PRODUCTS_H_
#define TENON_TRANSFORMS_SUMS_FUSE_PRODUCTS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Fuses each product that a reduction adds to its accumulator, or subtracts from it. No other
// product may be fused, so an update in place keeps both its roundings.
//
//   for k: S[i] += A[k] * B[k]     =>    for k: S[i] = T.fmuladd(A[k], B[k], S[i])
//   for i: Y[i] += A[i] * B[i]           for i: Y[i] += A[i] * B[i]
//
// Requires: int64 indices, no blocks.
PrimFunc FuseProducts(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SUMS_FUSE_PRODUCTS_H_
