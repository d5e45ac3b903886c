#ifndef TENON_TRANSFORMS_GPU_NARROW_KERNELS_H_
#define TENON_TRANSFORMS_GPU_NARROW_KERNELS_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"

namespace tenon {

// Redoes the kernels' index arithmetic in 32 bits, where 64 are slow or missing.
//
// An offset always fits, since no buffer of a shader has over 4 GiB. A division, a
// comparison or a loop needs its operands to fit. Where that depends on the sizes, the host tests
// them:
//
//   for i in blockIdx.x(n): ...   =>    if n < 2^31: for i: int32 in blockIdx.x(n): ...
//                                       else: (the same in int64, or an error without int64)
//
// Requires: UnifyThreads, and flat buffers.
absl::StatusOr<PrimFunc> NarrowKernels(const PrimFunc& func, const GpuDescription& gpu);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_GPU_NARROW_KERNELS_H_
