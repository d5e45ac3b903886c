#ifndef TENON_DRIVER_CLI_TARGETS_H_
#define TENON_DRIVER_CLI_TARGETS_H_

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/driver/cli/options.h"
#include "tenon/driver/device.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/target.h"

namespace tenon::cli {

// What the flags say to compile for and to run on.
struct Machine {
  LowerOptions lowering;  // For the first of `cpus`.
  std::vector<CpuDescription> cpus;
  std::unique_ptr<VulkanRunner> vulkan;  // Null unless a device is needed.
};

// Says on `err` which Vulkan device it took, if it took one.
absl::StatusOr<Machine> SetUpMachine(const Options& options, std::ostream& err);

// `tenon devices`: a GPU profile, with the CPU in its comments.
absl::StatusOr<std::string> DescribeMachine(std::ostream& err);

}  // namespace tenon::cli

#endif  // TENON_DRIVER_CLI_TARGETS_H_
