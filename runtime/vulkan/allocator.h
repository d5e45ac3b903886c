#ifndef TENON_RUNTIME_VULKAN_ALLOCATOR_H_
#define TENON_RUNTIME_VULKAN_ALLOCATOR_H_

#include <cstdint>
#include <memory>

#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/result.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {

// A buffer and its memory, which are freed with the last copy.
struct Allocation {
  VkBuffer buffer = VK_NULL_HANDLE;
  uint64_t bytes = 0;
  char* mapped = nullptr;  // For memory that the host can see.
  std::shared_ptr<void> owner;
};

// Cuts buffers out of a few large blocks of memory. Any thread may use it.
class Allocator {
 public:
  static Result<Allocator> Create(const Api& api, VkInstance instance,
                                  VkPhysicalDevice physical_device, VkDevice device);

  Result<Allocation> OnDevice(uint64_t bytes) const { return Allocate(bytes, Place::kDevice); }
  // On the device if it has room, and else in the system's memory, which is far slower to reach.
  Result<Allocation> Anywhere(uint64_t bytes) const { return Allocate(bytes, Place::kAnywhere); }
  // Mapped and coherent.
  Result<Allocation> OnHost(uint64_t bytes) const { return Allocate(bytes, Place::kHost); }

 private:
  enum class Place : uint8_t { kDevice, kAnywhere, kHost };

  Result<Allocation> Allocate(uint64_t bytes, Place place) const;

  std::shared_ptr<void> allocator_;
  uint64_t max_bytes_ = 0;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_ALLOCATOR_H_
