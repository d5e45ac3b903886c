#ifndef TENON_RUNTIME_VULKAN_DEVICE_STATE_H_
#define TENON_RUNTIME_VULKAN_DEVICE_STATE_H_

#include <memory>
#include <mutex>
#include <optional>

#include "tenon/runtime/vulkan/allocator.h"
#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/instance.h"
#include "tenon/runtime/vulkan/physical_device.h"
#include "tenon/runtime/vulkan/pipelines.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {

// What a Device and its streams share. A member may use those above it, which outlive it.
struct DeviceState {
  std::unique_ptr<Instance> instance;  // Null for an adopted device.
  VkInstance instance_handle = VK_NULL_HANDLE;
  Api api;
  PhysicalDevice physical{};
  std::shared_ptr<VkDevice_T> device;
  VkQueue queue = VK_NULL_HANDLE;
  std::mutex queue_mutex;
  Allocator allocator;
  std::optional<Pipelines> pipelines;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_DEVICE_STATE_H_
