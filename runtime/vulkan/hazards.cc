#include "tenon/runtime/vulkan/hazards.h"

#include <algorithm>
#include <cstddef>

namespace tenon::vulkan {
namespace {

// Each use is compared with all since the last barrier. One more barrier costs less than that would
// past this many.
constexpr size_t kMaxUses = 2048;

bool Overlap(const TenonRange& a, const TenonRange& b) {
  return a.buffer == b.buffer &&
         std::max(a.offset, b.offset) < std::min(a.offset + a.bytes, b.offset + b.bytes);
}

}  // namespace

bool Hazards::Add(std::span<const Use> uses) {
  const bool collides =
      uses_.size() >= kMaxUses || std::any_of(uses.begin(), uses.end(), [&](const Use& use) {
        return std::any_of(uses_.begin(), uses_.end(), [&](const Use& earlier) {
          return (use.is_write || earlier.is_write) && Overlap(use.range, earlier.range);
        });
      });
  if (collides) Clear();
  uses_.insert(uses_.end(), uses.begin(), uses.end());
  return collides;
}

}  // namespace tenon::vulkan
