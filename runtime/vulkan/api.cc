#include "tenon/runtime/vulkan/api.h"

#include <algorithm>
#include <string>

namespace tenon::vulkan {

void Api::LoadFor(VkInstance instance) {
#define TENON_LOAD(name) \
  name = reinterpret_cast<PFN_vk##name>(GetInstanceProcAddr(instance, "vk" #name));
  TENON_INSTANCE_FUNCTIONS(TENON_LOAD)
#undef TENON_LOAD
}

void Api::LoadFor(VkDevice device) {
#define TENON_LOAD(name) \
  name = reinterpret_cast<PFN_vk##name>(GetDeviceProcAddr(device, "vk" #name));
  TENON_DEVICE_FUNCTIONS(TENON_LOAD)
#undef TENON_LOAD
}

bool Includes(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(
      extensions, [&](const VkExtensionProperties& each) { return each.extensionName == name; });
}

Status StatusOf(VkResult result, std::string_view action) {
  const auto error = [&](ErrorCode code, const std::string& reason) {
    return Status{code, "cannot " + std::string(action) + ": " + reason};
  };
  switch (result) {
    case VK_SUCCESS:
      return {};
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return error(ErrorCode::kOutOfMemory, "out of memory");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return error(ErrorCode::kOutOfMemory, "out of device memory");
    case VK_ERROR_DEVICE_LOST:
      return error(ErrorCode::kDeviceLost, "the device was lost");
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      return error(ErrorCode::kNoDevice, "no Vulkan driver was found");
    case VK_ERROR_LAYER_NOT_PRESENT:
      return error(ErrorCode::kRefused, "the validation layer was not found");
    default:
      return error(ErrorCode::kDriver, "Vulkan error " + std::to_string(result));
  }
}

}  // namespace tenon::vulkan
