#ifndef TENON_DRIVER_PROFILE_H_
#define TENON_DRIVER_PROFILE_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/runtime/abi.h"

namespace tenon {

// A top-level loop nest or dispatch, named after the stages that run in it.
struct KernelTime {
  std::string name;
  double milliseconds;
};

// Runs `call` that many times, and gives the median for each part of the kernels that it runs on
// `context`, in their order. They must be compiled with LowerOptions::profile. On Vulkan it waits
// for each dispatch, so that they take a little longer than usual.
absl::StatusOr<std::vector<KernelTime>> ProfileCall(TenonContext& context,
                                                    absl::FunctionRef<absl::Status()> call,
                                                    int times = 1);

// A line for each, the slowest first.
std::string FormatProfile(std::vector<KernelTime> profile);

}  // namespace tenon

#endif  // TENON_DRIVER_PROFILE_H_
