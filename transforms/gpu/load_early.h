#ifndef TENON_TRANSFORMS_GPU_LOAD_EARLY_H_
#define TENON_TRANSFORMS_GPU_LOAD_EARLY_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Has a copy from global to shared memory go through registers, which are loaded at the top of the
// loop. The loads are then in flight together, and during whatever comes before the stores.
//
//   for k in n:                          for k in n:
//     use(S[k % 2])                        early = A[k + 1] if k + 1 < n else 0
//     if k + 1 < n:                =>      use(S[k % 2])
//       S[(k + 1) % 2] = A[k + 1]          if k + 1 < n: S[(k + 1) % 2] = early
//
// The guarded stores of a tile at an edge likewise load first, a few at a time, so that a thread
// does not wait for each load in a branch of its own.
//
// Only loads of memory that the kernel never writes are moved.
//
// Requires: UnifyThreads, flat buffers, and unrolled loops.
absl::StatusOr<PrimFunc> LoadEarly(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_GPU_LOAD_EARLY_H_
