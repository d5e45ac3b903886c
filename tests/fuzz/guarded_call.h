#ifndef TENON_TESTS_FUZZ_GUARDED_CALL_H_
#define TENON_TESTS_FUZZ_GUARDED_CALL_H_

#include "absl/status/status.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/device.h"
#include "tenon/runtime/abi.h"

namespace tenon::fuzz {

// Runs a kernel on copies of the call's tensors that lie between bands of NaN, on Vulkan if
// `vulkan` is set, and copies them back. A band that changed is a DataLoss error.
absl::Status RunBetweenGuardBands(const Kernel& kernel, CallData& call, TenonContext* context,
                                  VulkanRunner* vulkan);

}  // namespace tenon::fuzz

#endif  // TENON_TESTS_FUZZ_GUARDED_CALL_H_
