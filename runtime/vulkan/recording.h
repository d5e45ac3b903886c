#ifndef TENON_RUNTIME_VULKAN_RECORDING_H_
#define TENON_RUNTIME_VULKAN_RECORDING_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/device_state.h"
#include "tenon/runtime/vulkan/pipelines.h"
#include "tenon/runtime/vulkan/result.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {

// Work as plain data. Equal lists make the same Vulkan commands.
struct CommandList {
  // Enough for a call of a large model.
  static constexpr uint32_t kMaxCommands = 8192;

  enum class Kind : uint8_t { kCopy, kDispatch, kStart, kStop };
  struct Command {
    bool operator==(const Command&) const = default;

    Kind kind;
    bool needs_barrier = false;
    bool starts_submission = false;  // The first command does so in any case.
    const Pipeline* pipeline = nullptr;
    std::array<int64_t, 3> workgroups{};
  };
  struct Range {
    bool operator==(const Range&) const = default;

    VkBuffer buffer;
    uint64_t offset;
    uint64_t bytes;
  };

  bool operator==(const CommandList&) const = default;
  // Keeps the memory.
  void Clear();

  std::vector<Command> commands;
  // Each command's in turn: from and to, or a pipeline's descriptors and pushed scalars.
  std::vector<Range> ranges;
  std::vector<char> scalars;
};

// A command buffer for each submission of a list. They can be submitted again for as long as the
// list's buffers live.
class Recording {
 public:
  // kStart and kStop write to `stamps`, once all earlier work is done.
  Status Record(DeviceState& device, const CommandList& list, VkQueryPool stamps);
  bool Holds(const CommandList& list) const { return list == list_; }
  void Forget() { list_.Clear(); }
  std::span<const VkCommandBuffer> submissions() const { return {buffers_.data(), used_buffers_}; }

 private:
  // Empties the pools, and makes them large enough for the list.
  Status Reset(DeviceState& device, const CommandList& list);
  // Starts the next command buffer, which is then `commands_`.
  Status Begin(DeviceState& device);
  Status Bind(DeviceState& device, const Pipeline& pipeline, const CommandList::Range* ranges);

  CommandList list_;
  Owned<VkCommandPool> command_pool_;
  std::optional<Owned<VkDescriptorPool>> descriptor_pool_;
  uint32_t pool_size_ = 0;  // In sets, and in descriptors of each type.
  std::vector<VkCommandBuffer> buffers_;
  size_t used_buffers_ = 0;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_RECORDING_H_
