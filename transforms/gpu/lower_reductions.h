#ifndef TENON_TRANSFORMS_GPU_LOWER_REDUCTIONS_H_
#define TENON_TRANSFORMS_GPU_LOWER_REDUCTIONS_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"

namespace tenon {

// Refuses threads that may race, and lowers the reductions that they share.
//
//   for k:                         part = 0
//     S[i] += A[i, k, tx]    =>    for k: part += A[i, k, tx]
//                                  Parts[tx] = part
//                                  (add them up in pairs, for any number of threads)
//                                  if tx == 0: S[i] += Parts[0]
//
// Neighbouring threads first combine their parts in a form that ExchangeInSubgroups makes shuffles.
//
// The last update is atomic if other workgroups, or threads that the index does not
// tell apart in so simple a way, may update the same element. Threads take turns at an update that
// cannot be reordered.
//
// Requires: UnifyThreads, and no virtual threads. PlaceBarriers must follow.
absl::StatusOr<PrimFunc> LowerThreadReductions(const PrimFunc& func, bool strict_fp,
                                               const GpuDescription& gpu = {});

}  // namespace tenon

#endif  // TENON_TRANSFORMS_GPU_LOWER_REDUCTIONS_H_
