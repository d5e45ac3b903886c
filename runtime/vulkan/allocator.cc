#include "tenon/runtime/vulkan/allocator.h"

// All that the library includes, so that none of it lands in the namespace below.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cassert>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <type_traits>
#include <utility>
#include <version>

#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/result.h"
#include "vulkan/vulkan.h"

// The library is private to this file, since an application may link a copy of its own.
namespace {
#define VMA_IMPLEMENTATION
#define VMA_CALL_PRE [[maybe_unused]] static
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_STATS_STRING_ENABLED 0
#include "vma/vk_mem_alloc.h"
}  // namespace

namespace tenon::vulkan {

Result<Allocator> Allocator::Create(const Api& api, VkInstance instance,
                                    VkPhysicalDevice physical_device, VkDevice device) {
  const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = api.GetInstanceProcAddr,
                                     .vkGetDeviceProcAddr = api.GetDeviceProcAddr};
  const VmaAllocatorCreateInfo info{.physicalDevice = physical_device,
                                    .device = device,
                                    .pVulkanFunctions = &functions,
                                    .instance = instance,
                                    .vulkanApiVersion = VK_API_VERSION_1_1};
  VmaAllocator handle = nullptr;
  TENON_RETURN_IF_FAILED(
      StatusOf(vmaCreateAllocator(&info, &handle), "set up the device's memory"));
  VkPhysicalDeviceMaintenance3Properties limits{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits};
  api.GetPhysicalDeviceProperties2(physical_device, &properties);
  Allocator allocator;
  allocator.allocator_ = {handle, vmaDestroyAllocator};
  allocator.max_bytes_ = limits.maxMemoryAllocationSize;
  return allocator;
}

Result<Allocation> Allocator::Allocate(uint64_t bytes, Place place) const {
  const bool on_host = place == Place::kHost;
  const std::string action = "allocate " + std::to_string(bytes) + " bytes";
  if (bytes > max_bytes_)
    return Status{ErrorCode::kOutOfMemory, "cannot " + action +
                                               ": out of device memory, which comes in at most " +
                                               std::to_string(max_bytes_)};
  const VkBufferCreateInfo buffer{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VmaAllocationCreateInfo memory{.usage = on_host ? VMA_MEMORY_USAGE_AUTO_PREFER_HOST
                                                  : VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
  if (place == Place::kDevice) memory.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  if (on_host) {
    memory.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT | VMA_ALLOCATION_CREATE_MAPPED_BIT;
    memory.requiredFlags = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  }
  auto* const allocator = static_cast<VmaAllocator>(allocator_.get());
  VkBuffer handle = VK_NULL_HANDLE;
  VmaAllocation allocation = nullptr;
  VmaAllocationInfo placed{};
  TENON_RETURN_IF_FAILED(StatusOf(
      vmaCreateBuffer(allocator, &buffer, &memory, &handle, &allocation, &placed), action));
  return Allocation{
      handle,
      bytes,
      static_cast<char*>(placed.pMappedData),
      {allocation, [=](VmaAllocation unused) { vmaDestroyBuffer(allocator, handle, unused); }}};
}

}  // namespace tenon::vulkan
