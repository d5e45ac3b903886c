#ifndef TENON_TRANSFORMS_THREADS_UNIFY_THREADS_H_
#define TENON_TRANSFORMS_THREADS_UNIFY_THREADS_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Leaves each kernel one loop for each axis, all at its top.
//
//   for bx in blockIdx.x:                for bx in blockIdx.x:
//     for i in threadIdx.x(64): A    =>    for t in threadIdx.x(64):
//     for j in threadIdx.x(40): B            i = t; A
//                                            if t < 40: j = t; B
//
// Virtual threads stay. The script's own barriers go, as PlaceBarriers finds all that are needed.
// `for_gpu` also makes the workgroup's size a constant, and the grid's one that the host knows.
// Without it, a loop over workgroups that is not at the top becomes serial.
//
// Requires: int64 indices, no blocks.
absl::StatusOr<PrimFunc> UnifyThreads(const PrimFunc& func, bool for_gpu);

bool AreThreadsUnified(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_THREADS_UNIFY_THREADS_H_
