#include "tenon/runtime/vulkan/recording.h"

#include <algorithm>
#include <bit>
#include <string_view>

namespace tenon::vulkan {
namespace {

constexpr std::string_view kAction = "record commands";
constexpr VkPipelineStageFlags kOurStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

}  // namespace

void CommandList::Clear() {
  commands.clear();
  ranges.clear();
  scalars.clear();
}

Status Recording::Reset(DeviceState& device, const CommandList& list) {
  const Api& api = device.api;
  VkDevice handle = device.device.get();
  used_buffers_ = 0;
  if (const uint32_t needed = std::max(list.commands.size(), list.ranges.size());
      needed > pool_size_) {
    pool_size_ = 0;
    const uint32_t size = std::bit_ceil(needed);
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, size},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, size}};
    const VkDescriptorPoolCreateInfo descriptors{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = size,
        .poolSizeCount = std::size(sizes),
        .pPoolSizes = sizes};
    TENON_RETURN_IF_FAILED(
        StatusOf(api.CreateDescriptorPool(
                     handle, &descriptors, nullptr,
                     descriptor_pool_.emplace().Receive(handle, api.DestroyDescriptorPool)),
                 kAction));
    pool_size_ = size;
  }
  if (*command_pool_ == VK_NULL_HANDLE) {
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = device.physical.queue_family};
    TENON_RETURN_IF_FAILED(
        StatusOf(api.CreateCommandPool(handle, &pool, nullptr,
                                       command_pool_.Receive(handle, api.DestroyCommandPool)),
                 kAction));
  }
  TENON_RETURN_IF_FAILED(StatusOf(api.ResetCommandPool(handle, *command_pool_, 0), kAction));
  return StatusOf(api.ResetDescriptorPool(handle, **descriptor_pool_, 0), kAction);
}

Status Recording::Begin(DeviceState& device) {
  const Api& api = device.api;
  if (used_buffers_ == buffers_.size()) {
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = *command_pool_,
                                           .commandBufferCount = 1};
    TENON_RETURN_IF_FAILED(
        StatusOf(api.AllocateCommandBuffers(device.device.get(), &info, &commands_), kAction));
    buffers_.push_back(commands_);
  }
  commands_ = buffers_[used_buffers_++];
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  return StatusOf(api.BeginCommandBuffer(commands_, &begin), kAction);
}

Status Recording::Bind(DeviceState& device, const Pipeline& pipeline,
                       const CommandList::Range* ranges) {
  const Api& api = device.api;
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = **descriptor_pool_,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &*pipeline.set_layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  TENON_RETURN_IF_FAILED(
      StatusOf(api.AllocateDescriptorSets(device.device.get(), &info, &set), kAction));
  for (uint32_t i = 0; i < pipeline.descriptors.size(); ++i) {
    const VkDescriptorBufferInfo buffer{ranges[i].buffer, ranges[i].offset, ranges[i].bytes};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = i,
                                     .descriptorCount = 1,
                                     .descriptorType = pipeline.descriptors[i],
                                     .pBufferInfo = &buffer};
    api.UpdateDescriptorSets(device.device.get(), 1, &write, 0, nullptr);
  }
  api.CmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline.handle);
  api.CmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline.layout, 0, 1, &set,
                            0, nullptr);
  return {};
}

Status Recording::Record(DeviceState& device, const CommandList& list, VkQueryPool stamps) {
  const Api& api = device.api;
  Forget();
  TENON_RETURN_IF_FAILED(Reset(device, list));
  TENON_RETURN_IF_FAILED(Begin(device));
  const auto barrier = [&](VkPipelineStageFlags from, VkPipelineStageFlags to,
                           VkAccessFlags next_access) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 VK_ACCESS_MEMORY_WRITE_BIT, next_access};
    api.CmdPipelineBarrier(commands_, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  };
  // Orders the batch after whatever the queue had before it, an application's work included.
  barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, kOurStages, kAnyAccess);
  const CommandList::Range* ranges = list.ranges.data();
  const char* scalars = list.scalars.data();
  for (const auto& [kind, needs_barrier, starts_submission, pipeline, workgroups] : list.commands) {
    // A barrier reaches back through all earlier submissions to the queue.
    if (starts_submission) {
      TENON_RETURN_IF_FAILED(StatusOf(api.EndCommandBuffer(commands_), kAction));
      TENON_RETURN_IF_FAILED(Begin(device));
    }
    if (needs_barrier) barrier(kOurStages, kOurStages, kAnyAccess);
    if (kind == CommandList::Kind::kCopy) {
      const VkBufferCopy region{ranges[0].offset, ranges[1].offset, ranges[1].bytes};
      api.CmdCopyBuffer(commands_, ranges[0].buffer, ranges[1].buffer, 1, &region);
      ranges += 2;
    } else if (kind == CommandList::Kind::kDispatch) {
      TENON_RETURN_IF_FAILED(Bind(device, *pipeline, ranges));
      if (pipeline->pushed_bytes > 0)
        api.CmdPushConstants(commands_, *pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             pipeline->pushed_bytes, scalars);
      api.CmdDispatch(commands_, workgroups[0], workgroups[1], workgroups[2]);
      ranges += pipeline->descriptors.size();
      scalars += pipeline->pushed_bytes;
    } else {
      const uint32_t index = kind == CommandList::Kind::kStop;
      api.CmdResetQueryPool(commands_, stamps, index, 1);
      api.CmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps, index);
    }
  }
  barrier(kOurStages, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
          kAnyAccess | VK_ACCESS_HOST_READ_BIT);
  TENON_RETURN_IF_FAILED(StatusOf(api.EndCommandBuffer(commands_), kAction));
  list_ = list;
  return {};
}

}  // namespace tenon::vulkan
