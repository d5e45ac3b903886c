#include "tenon/python/native/device.h"

#include <unistd.h>

#include "tenon/ir/span.h"
#include "tenon/support/try.h"

namespace tenon::python {

Device::Device(std::unique_ptr<VulkanRunner> runner)
    : runner_(std::move(runner)), process_(getpid()) {}

absl::StatusOr<Device*> Device::Get() {
  // It is never closed, since at the exit its driver may be gone before the last array is.
  static Device* device = nullptr;
  if (device == nullptr) {
    std::unique_ptr<VulkanRunner> runner =
        TENON_TRY(VulkanRunner::Open(DeviceOptionsFromEnvironment()));
    device = new Device(std::move(runner));
  }
  return device;
}

bool Device::IsOurs() const { return getpid() == process_; }

absl::Status Device::Use(absl::FunctionRef<absl::Status(TenonContext*)> work) {
  if (!IsOurs())
    return ErrorAt({}, "a Vulkan device does not survive a fork",
                   "start the process with the 'spawn' method, or fork before using Vulkan");
  const std::scoped_lock lock(turn_);
  absl::Status status = work(runner_->context());
  status.Update(ToStatus(runner_->stream().Finish()));
  return status;
}

}  // namespace tenon::python
