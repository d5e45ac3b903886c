#include "tenon/runtime/vulkan/constants.h"

namespace tenon::vulkan {

void* Constants::Use(const Key& key) {
  const auto found = buffers_.find(key);
  if (found == buffers_.end()) return nullptr;
  if (Copy& copy = copies_[found->second]; copy.users++ == 0) idle_bytes_ -= copy.bytes;
  return found->second;
}

void Constants::Add(const Key& key, void* buffer, uint64_t bytes) {
  buffers_[key] = buffer;
  copies_[buffer] = {bytes, 1};
}

bool Constants::Release(void* buffer) {
  const auto found = copies_.find(buffer);
  if (found == copies_.end()) return false;
  Copy& copy = found->second;
  if (copy.users == 1) idle_bytes_ += copy.bytes;
  if (copy.users > 0) --copy.users;
  return true;
}

std::vector<void*> Constants::TakeIdle() {
  std::vector<void*> idle;
  std::erase_if(buffers_, [&](const auto& entry) {
    if (copies_[entry.second].users > 0) return false;
    copies_.erase(idle.emplace_back(entry.second));
    return true;
  });
  idle_bytes_ = 0;
  return idle;
}

}  // namespace tenon::vulkan
