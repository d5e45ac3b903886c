#ifndef TENON_RUNTIME_VULKAN_CONSTANTS_H_
#define TENON_RUNTIME_VULKAN_CONSTANTS_H_

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace tenon::vulkan {

// Which buffers hold copies of constants, such as a model's weights, and which of those are in use.
class Constants {
 public:
  // The address and the hash of the bytes. The address alone could be that of an unloaded library.
  using Key = std::pair<const void*, uint64_t>;

  // These two count one more user. The first returns null if there is no such copy.
  void* Use(const Key& key);
  void Add(const Key& key, void* buffer, uint64_t bytes);
  // Counts one user less. Returns false if the buffer holds no constant.
  bool Release(void* buffer);

  uint64_t idle_bytes() const { return idle_bytes_; }
  // Forgets the copies that have no user, and returns their buffers.
  std::vector<void*> TakeIdle();

 private:
  struct Copy {
    uint64_t bytes;
    int64_t users;
  };

  std::map<Key, void*> buffers_;
  std::map<void*, Copy> copies_;
  uint64_t idle_bytes_ = 0;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_CONSTANTS_H_
