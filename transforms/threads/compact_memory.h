#ifndef TENON_TRANSFORMS_THREADS_COMPACT_MEMORY_H_
#define TENON_TRANSFORMS_THREADS_COMPACT_MEMORY_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Cuts each temporary of a kernel down to what its workgroup, or its thread, has live at once.
//
//   allocate S[1024, 1024] shared         allocate S[32, 8] shared
//   for k:                          =>    for k:
//     S[32 * bx + ty, 8 * k + tx] = ..      S[ty, tx] = ..
//     .. = S[32 * bx + i, 8 * k + j]        .. = S[i, j]
//
// Requires: UnifyThreads.
absl::StatusOr<PrimFunc> CompactKernelMemory(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_THREADS_COMPACT_MEMORY_H_
