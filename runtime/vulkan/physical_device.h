#ifndef TENON_RUNTIME_VULKAN_PHYSICAL_DEVICE_H_
#define TENON_RUNTIME_VULKAN_PHYSICAL_DEVICE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/result.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {

// Followed by a size, the feature of running a shader with full subgroups of exactly that size.
inline constexpr std::string_view kSubgroupSizeFeature = "subgroupSize:";

// Whether shaders may use the feature on any device that has it, with nothing enabled.
bool IsAlwaysEnabled(std::string_view feature);

// What a device says about itself.
struct PhysicalDevice {
  // Null if the device is older than Vulkan 1.1, or if the queue `family` cannot compute. With no
  // `family`, the first that can compute is taken.
  static std::optional<PhysicalDevice> Query(const Api& api, VkPhysicalDevice handle,
                                             uint32_t instance_minor = 3,
                                             std::optional<uint32_t> family = std::nullopt);

  // With all of `features` enabled, and one queue.
  Result<VkDevice> CreateDevice(const Api& api) const;
  // Its section of a GPU profile.
  std::string Describe() const;
  // A name that ends in a colon stands for any that starts so.
  bool Has(std::string_view feature) const;
  bool is_software() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; }

  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties;
  uint32_t minor_version;  // At most 3.
  uint32_t subgroup_size;
  bool subgroup_size_varies = false;
  // A pipeline may leave out the checks of robustBufferAccess.
  bool can_skip_bounds_checks = false;
  uint64_t memory_bytes = 0;  // Of the largest heap that is its own.
  uint32_t queue_family;
  uint32_t timestamp_bits;
  std::vector<std::string> features;  // Of those that shaders use.
};

// The best first: discrete, integrated, virtual, other, software.
std::vector<PhysicalDevice> ListDevices(const Api& api, VkInstance instance);

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_PHYSICAL_DEVICE_H_
