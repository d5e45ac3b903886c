#ifndef TENON_IR_DEVICE_PROGRAM_H_
#define TENON_IR_DEVICE_PROGRAM_H_

#include <vector>

#include "tenon/ir/function.h"

namespace tenon {

// A function as the host's part and the kernels that it dispatches.
//
// The host's parameters have no buffers: its body starts with the entry checks. It touches
// no memory, each of its allocations is of a VkBuffer, and it has these intrinsics:
//
//   dispatch(kernel's index, workgroups along x, y and z,
//            for each buffer parameter: VkBuffer, offset and bytes,
//            each scalar parameter, an estimate of its stores)
//   download(VkBuffer, offset)    gives the value there
//   finish()                      waits, and fails if an earlier dispatch has
struct DeviceProgram {
  PrimFunc host;
  std::vector<PrimFunc> kernels;
};

}  // namespace tenon

#endif  // TENON_IR_DEVICE_PROGRAM_H_
