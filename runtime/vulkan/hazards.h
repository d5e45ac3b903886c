#ifndef TENON_RUNTIME_VULKAN_HAZARDS_H_
#define TENON_RUNTIME_VULKAN_HAZARDS_H_

#include <span>
#include <vector>

#include "tenon/runtime/abi.h"

namespace tenon::vulkan {

struct Use {
  TenonRange range;
  bool is_write;
};

// What the commands since the last barrier touch.
class Hazards {
 public:
  // Adds one command. True if a barrier must come before it: if it writes bytes
  // that an earlier one touches, or reads bytes that an earlier one writes.
  bool Add(std::span<const Use> uses);
  void Clear() { uses_.clear(); }

 private:
  std::vector<Use> uses_;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_HAZARDS_H_
