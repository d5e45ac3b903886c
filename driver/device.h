#ifndef TENON_DRIVER_DEVICE_H_
#define TENON_DRIVER_DEVICE_H_

#include <memory>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "dlpack/dlpack.h"
#include "tenon/driver/kernel.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/context.h"
#include "tenon/runtime/vulkan/device.h"
#include "tenon/runtime/vulkan/result.h"
#include "tenon/runtime/vulkan/stream.h"

namespace tenon {

// A Vulkan device and a stream on it, for running compiled kernels.
class VulkanRunner {
 public:
  static absl::StatusOr<std::unique_ptr<VulkanRunner>> Open(
      const vulkan::DeviceOptions& options = {});

  VulkanRunner(vulkan::Device device, vulkan::Stream stream, GpuDescription gpu);
  VulkanRunner(const VulkanRunner&) = delete;
  VulkanRunner& operator=(const VulkanRunner&) = delete;

  const vulkan::Device& device() const { return device_; }
  const GpuDescription& gpu() const { return gpu_; }
  vulkan::Stream& stream() { return stream_; }
  TenonContext* context() { return &context_; }

  // Runs a kernel on tensors that are on the device, and waits for it.
  absl::Status Run(const Kernel& kernel, std::span<const Argument> arguments);

 private:
  vulkan::Device device_;
  vulkan::Stream stream_;
  vulkan::ContextStream context_stream_{stream_};
  GpuDescription gpu_;
  TenonContext context_{};
};

// Options under which the folder in $TENON_VULKAN_FALLBACK stands in for a missing device.
vulkan::DeviceOptions DeviceOptionsFromEnvironment();

absl::Status ToStatus(const vulkan::Status& status);

}  // namespace tenon

#endif  // TENON_DRIVER_DEVICE_H_
