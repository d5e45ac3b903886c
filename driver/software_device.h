#ifndef TENON_DRIVER_SOFTWARE_DEVICE_H_
#define TENON_DRIVER_SOFTWARE_DEVICE_H_

#include "tenon/runtime/vulkan/device.h"

namespace tenon {

// Options under which the pinned lavapipe stands in where the system has no device. They hold a
// path of the machine that built them, so they are for tests and benchmarks, and for nothing that
// ships.
inline vulkan::DeviceOptions WithSoftwareDevice() {
  return {.fallback_folder = TENON_VULKAN_PREFIX "/lib"};
}

}  // namespace tenon

#endif  // TENON_DRIVER_SOFTWARE_DEVICE_H_
