#ifndef TENON_IR_SEMANTICS_WORKGROUPS_H_
#define TENON_IR_SEMANTICS_WORKGROUPS_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Spells out who runs what in each kernel, and who shares each temporary. The
// interpreter and the compiler both start here.
//
//   S = allocate(shared)               for bx in blockIdx.x:
//   for bx in blockIdx.x:                for thread in threadIdx.x(64):
//     S[0] = 1                   =>        S = allocate(shared)
//     for tx in threadIdx.x(64):           if thread == 0: S[0] = 1
//       ...                                for tx in threadIdx.x(64): ...
//
// The new loops are as long as the longest on their axes. Every other loop on
// such an axis is shared out: of the n iterations of the nearest loop outside it
// on that axis, the t-th runs its iterations t, t + n, and so on.
//
// A shared or local temporary that only kernels use moves into each of them. Any
// other in a kernel is common to the threads of the axes that are not bound
// around it, as is a local one that a block with a T.init reduces into across threads.
//
// Each thread's update in such a block is whole; see turns.h.
//
// Running it again deals with just the statements that are new.
//
// Requires: int64 indices.  Ensures: each temporary in a kernel IsShared or IsLocal.
absl::StatusOr<PrimFunc> FormWorkgroups(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_WORKGROUPS_H_
