#ifndef TENON_TRANSFORMS_THREADS_INTERLEAVE_THREADS_H_
#define TENON_TRANSFORMS_THREADS_INTERLEAVE_THREADS_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Both passes have one thread do the work of several, statement by statement. What
// those would each have done alike is done once, and the rest gets a copy for each.
//
//   for v in vthread(2):               allocate Sum[2]
//     allocate Sum[()]                 for k:
//     for k:                     =>      S[tx] = A[k, tx]
//       S[tx] = A[k, tx]                 for v in unroll(2): Sum[v] += S[v]
//       Sum[()] += S[v]

// Requires: UnifyThreads.  Ensures: no virtual threads.
absl::StatusOr<PrimFunc> InterleaveVirtualThreads(const PrimFunc& func);

// For the CPU. Requires: PlaceBarriers.  Ensures: no kernels or barriers.
absl::StatusOr<PrimFunc> InterleaveThreads(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_THREADS_INTERLEAVE_THREADS_H_
