#ifndef TENON_TRANSFORMS_LOWER_GUARD_ACCESSES_H_
#define TENON_TRANSFORMS_LOWER_GUARD_ACCESSES_H_

#include "absl/status/statusor.h"
#include "tenon/analysis/bounds.h"
#include "tenon/ir/function.h"

namespace tenon {

// Keeps a function inside its buffers, in two steps round its schedule. The proofs are easiest on
// the function as it was written, and a schedule adds no access out of bounds, except by moving one
// ahead of an assertion.

// `CheckBounds` for a function that still has blocks. The checks in place are for a lowered copy.
absl::StatusOr<BoundsChecks> CheckBoundsOfBlocks(const PrimFunc& func);

// Refuses what is sure to be out of bounds. Starts the function with the checks that depend on its
// sizes alone, and notes whether any others are needed.
//
//   for i in range(m):          assert m <= 0 or m - 1 < n
//     A[i] = 0            =>    for i in range(m): A[i] = 0
//
// Requires: int64 indices, no matched buffers.
absl::StatusOr<PrimFunc> CheckSizesAtEntry(const PrimFunc& func);

// Checks each access that is not proved in bounds just before it happens.
//
//   B[i] = A[I[i]]    =>    assert 0 <= I[i] and I[i] < n
//                           B[i] = A[I[i]]
//
// Requires: int64 indices, no blocks.
absl::StatusOr<PrimFunc> GuardAccesses(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_GUARD_ACCESSES_H_
