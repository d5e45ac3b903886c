#ifndef TENON_TRANSFORMS_GPU_SPLIT_HOST_DEVICE_H_
#define TENON_TRANSFORMS_GPU_SPLIT_HOST_DEVICE_H_

#include "absl/status/statusor.h"
#include "tenon/ir/device_program.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"

namespace tenon {

// Takes the kernels out of a lowered function, and leaves dispatches in their place. Each
// gets the memory that it uses as buffers, and what the host can work out for it as scalars.
// Equal kernels become one. A grid that may be past the device's limit becomes several dispatches.
//
//   for bx in blockIdx.x(n):         for part in range(ceildiv(n, limit)):
//     A[bx] = x * 2            =>      dispatch(0, min(limit, n - limit * part),
//                                               A, limit * part, x * 2)
//
// Requires: a function that is lowered for a GPU.
absl::StatusOr<DeviceProgram> SplitHostDevice(const PrimFunc& func, const GpuDescription& gpu);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_GPU_SPLIT_HOST_DEVICE_H_
