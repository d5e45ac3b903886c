#ifndef TENON_RUNTIME_VULKAN_DEVICE_H_
#define TENON_RUNTIME_VULKAN_DEVICE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/runtime/vulkan/result.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {

struct DeviceState;

struct DeviceOptions {
  // Whether a device that is really the CPU, such as lavapipe, may be chosen.
  bool allow_software = true;
  // If set, turns on the Khronos validation layer with its synchronization checks,
  // and gets its messages. The loader must be able to find the layer.
  std::function<void(std::string_view message)> validate;
  // From an earlier SavePipelineCache().
  std::string pipeline_cache;
  // A folder with a Vulkan loader and lavapipe, which stand in where the system has no device.
  // Lavapipe is left out if VK_DRIVER_FILES or VK_ICD_FILENAMES names the drivers.
  std::string fallback_folder;
};

// An application's own device, which must outlive what adopts it.
struct DeviceHandles {
  PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  uint32_t queue_family = 0;
  uint32_t api_version = VK_API_VERSION_1_1;  // That the instance asked for.
  // Those that shaders may use, as a profile names them, such as "shaderInt64".
  std::vector<std::string> features;
};

// A Vulkan device. Copies share it, and any thread may use them. A Stream gives it work.
class Device {
 public:
  // The best there is.
  static Result<Device> Open(const DeviceOptions& options = {});
  // Nothing else may use the queue while a stream's function runs.
  static Result<Device> Adopt(const DeviceHandles& handles, std::string_view pipeline_cache = "");

  std::string name() const;
  bool is_software() const;
  // Its description, which ParseGpuProfile reads.
  std::string Profile() const;
  // For using the device directly.
  DeviceHandles handles() const;
  // What the driver has compiled so far, to start the next process with.
  std::string SavePipelineCache() const;

 private:
  friend class Stream;

  std::shared_ptr<DeviceState> state_;
};

// One profile with every device, the best first.
Result<std::string> DescribeDevices(const DeviceOptions& options = {});

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_DEVICE_H_
