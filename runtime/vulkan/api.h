#ifndef TENON_RUNTIME_VULKAN_API_H_
#define TENON_RUNTIME_VULKAN_API_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "tenon/runtime/vulkan/result.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {

// Returns a Status from the enclosing function unless it is ok.
#define TENON_RETURN_IF_FAILED(...) \
  if (::tenon::vulkan::Status tenon_status = (__VA_ARGS__); !tenon_status.ok()) return tenon_status

// clang-format off
#define TENON_INSTANCE_FUNCTIONS(X) \
  X(CreateDevice) X(DestroyDevice) X(DestroyInstance) X(EnumerateDeviceExtensionProperties) \
  X(EnumeratePhysicalDevices) X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures2) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
  X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceCooperativeMatrixPropertiesKHR)

#define TENON_DEVICE_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(BeginCommandBuffer) \
  X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdCopyBuffer) X(CmdDispatch) \
  X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdResetQueryPool) X(CmdWriteTimestamp) \
  X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) \
  X(CreateDescriptorSetLayout) X(CreateFence) X(CreatePipelineCache) X(CreatePipelineLayout) \
  X(CreateQueryPool) X(CreateShaderModule) X(DestroyCommandPool) X(DestroyDescriptorPool) \
  X(DestroyDescriptorSetLayout) X(DestroyFence) X(DestroyPipeline) X(DestroyPipelineCache) \
  X(DestroyPipelineLayout) X(DestroyQueryPool) X(DestroyShaderModule) X(EndCommandBuffer) \
  X(GetDeviceQueue) X(GetPipelineCacheData) X(GetQueryPoolResults) X(QueueSubmit) X(QueueWaitIdle) \
  X(ResetCommandPool) X(ResetDescriptorPool) X(ResetFences) X(UpdateDescriptorSets) \
  X(WaitForFences)
// clang-format on

// Vulkan's functions, looked up at run time so that a program starts without them.
struct Api {
  void LoadFor(VkInstance instance);
  void LoadFor(VkDevice device);

  PFN_vkGetInstanceProcAddr GetInstanceProcAddr = nullptr;
#define TENON_MEMBER(name) PFN_vk##name name = nullptr;
  TENON_INSTANCE_FUNCTIONS(TENON_MEMBER)
  TENON_DEVICE_FUNCTIONS(TENON_MEMBER)
#undef TENON_MEMBER
};

// `action` completes "cannot ...".
Status StatusOf(VkResult result, std::string_view action);

// Calls `enumerate(&count, items)` for the count and then for the items.
template <class Item, class Enumerate>
std::vector<Item> ListOf(Enumerate enumerate) {
  uint32_t count = 0;
  enumerate(&count, nullptr);
  std::vector<Item> items(count);
  if (count > 0) enumerate(&count, items.data());
  items.resize(count);
  return items;
}

bool Includes(const std::vector<VkExtensionProperties>& extensions, std::string_view name);

// Owns an object of a device.
template <class Handle>
class Owned {
 public:
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) destroy_(device_, handle_, nullptr);
  }

  // Where a vkCreate function is to put it.
  Handle* Receive(VkDevice device, Destroy destroy) {
    device_ = device;
    destroy_ = destroy;
    return &handle_;
  }
  const Handle& operator*() const { return handle_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
  Handle handle_ = VK_NULL_HANDLE;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_API_H_
