#ifndef TENON_TRANSFORMS_LOWER_LOWER_INIT_H_
#define TENON_TRANSFORMS_LOWER_LOWER_INIT_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Moves each reduction's initializer ahead of its outermost reduction loop.
//
//   for k, i:                     for i: C[i] = 0
//     init: C[i] = 0        =>    for k, i:
//     C[i] += A[i, k]               C[i] += A[i, k]
//
// Where running the initializer early could change a result, it stays in place, and a flag for each
// spatial point records that it has run.
//
// Requires: int64 indices, no matched buffers.  Ensures: no block has an initializer.
absl::StatusOr<PrimFunc> LowerInit(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_LOWER_INIT_H_
