#ifndef TENON_TRANSFORMS_GPU_SPILL_MEMORY_H_
#define TENON_TRANSFORMS_GPU_SPILL_MEMORY_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"

namespace tenon {

// Moves the temporaries that a kernel cannot hold into global memory, with a row for
// each thread or workgroup. Those are the ones of no constant size, large local ones, and
// large ones that the script did not ask to be shared.
//
//   for bx, tx:                      allocate Row[blocks, threads, n]
//     allocate Row[n]         =>     for bx, tx:
//     Row[i] = ...                     Row[bx, tx, i] = ...
//
// Other shared memory moves to the top of its kernel, so that unrolling a loop does not repeat it.
//
// Requires: UnifyThreads.
absl::StatusOr<PrimFunc> SpillKernelMemory(const PrimFunc& func, const GpuDescription& gpu);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_GPU_SPILL_MEMORY_H_
