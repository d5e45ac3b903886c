#include "tenon/driver/device.h"

#include <cstdlib>
#include <utility>

#include "tenon/ir/span.h"
#include "tenon/support/try.h"

namespace tenon {

vulkan::DeviceOptions DeviceOptionsFromEnvironment() {
  const char* folder = std::getenv("TENON_VULKAN_FALLBACK");
  return {.fallback_folder = folder != nullptr ? folder : ""};
}

absl::Status ToStatus(const vulkan::Status& status) {
  return status.ok() ? absl::OkStatus() : ErrorAt({}, status.message);
}

VulkanRunner::VulkanRunner(vulkan::Device device, vulkan::Stream stream, GpuDescription gpu)
    : device_(std::move(device)), stream_(std::move(stream)), gpu_(std::move(gpu)) {
  context_.stream = &context_stream_;
}

absl::StatusOr<std::unique_ptr<VulkanRunner>> VulkanRunner::Open(
    const vulkan::DeviceOptions& options) {
  vulkan::Result<vulkan::Device> device = vulkan::Device::Open(options);
  TENON_TRY(ToStatus(device.status()));
  vulkan::Result<vulkan::Stream> stream = vulkan::Stream::Create(*device);
  TENON_TRY(ToStatus(stream.status()));
  GpuDescription gpu = TENON_TRY(ParseGpuProfile(device->Profile()));
  return std::make_unique<VulkanRunner>(std::move(*device), std::move(*stream), std::move(gpu));
}

absl::Status VulkanRunner::Run(const Kernel& kernel, std::span<const Argument> arguments) {
  absl::Status status = kernel.Run(arguments, &context_);
  status.Update(ToStatus(stream_.Finish()));
  return status;
}

}  // namespace tenon
