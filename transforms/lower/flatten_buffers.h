#ifndef TENON_TRANSFORMS_LOWER_FLATTEN_BUFFERS_H_
#define TENON_TRANSFORMS_LOWER_FLATTEN_BUFFERS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Makes every access one-dimensional.
//
//   def f(A: [4, 8]):          def f(A: [4, 8]):
//     allocate B[2, 3]           A_flat = view of A as [32]
//     B[i, j] = A[i, j]    =>    allocate B[6]
//                                B[i * 3 + j] = A_flat[i * 8 + j]
//
// Requires: int64 indices, no blocks.
// Ensures: accessed buffers have rank 1, no strides and no offset.
PrimFunc FlattenBuffers(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_FLATTEN_BUFFERS_H_
