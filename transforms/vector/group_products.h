#ifndef TENON_TRANSFORMS_VECTOR_GROUP_PRODUCTS_H_
#define TENON_TRANSFORMS_VECTOR_GROUP_PRODUCTS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Makes a DotProduct of the steps of an int32 sum whose factors are neighbours in memory: two steps
// of int16, or four of bytes. A factor may also be a field of those, such as `B[i] >> 4 & 15`.
//
//   C[v] += int32(A[k]) * int32(B[ramp(b, 2, n)])
//   C[v] += int32(A[k + 1]) * int32(B[ramp(b + 1, 2, n)])
//     =>  C[v] = dot(C[v], A[k:k+2], B[b:b+2n])
//
// Requires: flat buffers, int64 indices.
PrimFunc GroupProducts(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_GROUP_PRODUCTS_H_
