#ifndef TENON_TESTS_VALIDATION_H_
#define TENON_TESTS_VALIDATION_H_

#include "tenon/runtime/vulkan/device.h"

namespace tenon {

// Options under which the Khronos validation layer checks every call, synchronization
// and leaks included, and any message of its fails the current test.
vulkan::DeviceOptions Validated();

}  // namespace tenon

#endif  // TENON_TESTS_VALIDATION_H_
