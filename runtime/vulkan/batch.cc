#include "tenon/runtime/vulkan/batch.h"

#include <mutex>
#include <string_view>
#include <vector>

namespace tenon::vulkan {
namespace {

constexpr uint32_t kMaxCommands = 512;
constexpr uint32_t kMaxDescriptors = 8192;
// No device asks more of a descriptor's offset.
constexpr uint64_t kStagingAlignment = 256;
constexpr VkPipelineStageFlags kOurStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

}  // namespace

Status Batch::Start() {
  constexpr std::string_view kAction = "create a stream";
  Result<Allocation> staging = device_.allocator.OnHost(kStagingBytes);
  TENON_RETURN_IF_FAILED(staging.status());
  staging_ = *staging;
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = device_.physical.queue_family};
  TENON_RETURN_IF_FAILED(
      StatusOf(api_.CreateCommandPool(handle(), &pool, nullptr,
                                      command_pool_.Receive(handle(), api_.DestroyCommandPool)),
               kAction));
  const VkCommandBufferAllocateInfo commands{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = *command_pool_,
      .commandBufferCount = 1};
  TENON_RETURN_IF_FAILED(
      StatusOf(api_.AllocateCommandBuffers(handle(), &commands, &commands_), kAction));
  const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kMaxDescriptors},
                                        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, kMaxCommands}};
  const VkDescriptorPoolCreateInfo descriptors{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = kMaxCommands,
      .poolSizeCount = std::size(sizes),
      .pPoolSizes = sizes};
  TENON_RETURN_IF_FAILED(StatusOf(
      api_.CreateDescriptorPool(handle(), &descriptors, nullptr,
                                descriptor_pool_.Receive(handle(), api_.DestroyDescriptorPool)),
      kAction));
  const VkQueryPoolCreateInfo stamps{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 2};
  TENON_RETURN_IF_FAILED(
      StatusOf(api_.CreateQueryPool(handle(), &stamps, nullptr,
                                    stamps_.Receive(handle(), api_.DestroyQueryPool)),
               kAction));
  const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  return StatusOf(
      api_.CreateFence(handle(), &fence, nullptr, fence_.Receive(handle(), api_.DestroyFence)),
      kAction);
}

Status Batch::MakeRoom(uint64_t staging_bytes, uint32_t descriptors) {
  if (commands_used_ == kMaxCommands || descriptors_used_ + descriptors > kMaxDescriptors ||
      staging_used_ + staging_bytes > kStagingBytes)
    TENON_RETURN_IF_FAILED(Run());
  TENON_RETURN_IF_FAILED(failure_);
  if (commands_used_ == 0) {
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    TENON_RETURN_IF_FAILED(StatusOf(api_.BeginCommandBuffer(commands_, &begin), "record commands"));
    // Orders the batch after whatever the queue had before it, an application's work included.
    Barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, kOurStages, kAnyAccess);
  }
  ++commands_used_;
  descriptors_used_ += descriptors;
  return {};
}

std::pair<TenonRange, char*> Batch::Stage(uint64_t bytes) {
  const uint64_t offset = staging_used_;
  staging_used_ += (bytes + kStagingAlignment - 1) / kStagingAlignment * kStagingAlignment;
  return {{staging_.buffer, offset, bytes}, staging_.mapped + offset};
}

void Batch::Barrier(VkPipelineStageFlags from, VkPipelineStageFlags to, VkAccessFlags next_access) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_MEMORY_WRITE_BIT, next_access};
  api_.CmdPipelineBarrier(commands_, from, to, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void Batch::Order(std::span<const Use> uses) {
  if (!hazards_.Add(uses)) return;
  Barrier(kOurStages, kOurStages, kAnyAccess);
  ++barriers_;
}

void Batch::Copy(const TenonRange& from, const TenonRange& to) {
  Order(std::array{Use{from, false}, Use{to, true}});
  const VkBufferCopy region{from.offset, to.offset, to.bytes};
  api_.CmdCopyBuffer(commands_, static_cast<VkBuffer>(from.buffer),
                     static_cast<VkBuffer>(to.buffer), 1, &region);
}

Status Batch::Dispatch(const TenonShader& shader, const Pipeline& pipeline,
                       std::span<const Use> descriptors, const void* scalars,
                       const std::array<int64_t, 3>& workgroups) {
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = *descriptor_pool_,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &*pipeline.set_layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  TENON_RETURN_IF_FAILED(
      StatusOf(api_.AllocateDescriptorSets(handle(), &info, &set), "bind buffers"));
  const std::vector<VkDescriptorType> types = DescriptorTypesOf(shader);
  std::vector<VkDescriptorBufferInfo> buffers(types.size());
  std::vector<VkWriteDescriptorSet> writes(types.size());
  for (uint32_t i = 0; i < types.size(); ++i) {
    const TenonRange& range = descriptors[i].range;
    buffers[i] = {static_cast<VkBuffer>(range.buffer), range.offset, range.bytes};
    writes[i] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                 .dstSet = set,
                 .dstBinding = i,
                 .descriptorCount = 1,
                 .descriptorType = types[i],
                 .pBufferInfo = &buffers[i]};
  }
  api_.UpdateDescriptorSets(handle(), writes.size(), writes.data(), 0, nullptr);
  Order(descriptors);
  api_.CmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline.handle);
  api_.CmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline.layout, 0, 1,
                             &set, 0, nullptr);
  if (shader.scalars_are_pushed && shader.scalar_bytes > 0)
    api_.CmdPushConstants(commands_, *pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          shader.scalar_bytes, scalars);
  api_.CmdDispatch(commands_, workgroups[0], workgroups[1], workgroups[2]);
  return {};
}

void Batch::Stamp(uint32_t index) {
  api_.CmdResetQueryPool(commands_, *stamps_, index, 1);
  api_.CmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *stamps_, index);
}

Result<double> Batch::SecondsBetweenStamps() {
  uint64_t ticks[2] = {};
  TENON_RETURN_IF_FAILED(StatusOf(
      api_.GetQueryPoolResults(handle(), *stamps_, 0, 2, sizeof(ticks), ticks, sizeof(ticks[0]),
                               VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
      "read the timestamps"));
  const uint64_t elapsed =
      (ticks[1] - ticks[0]) & ~uint64_t{0} >> (64 - device_.physical.timestamp_bits);
  return static_cast<double>(elapsed) * device_.physical.properties.limits.timestampPeriod * 1e-9;
}

Status Batch::Run() {
  if (commands_used_ > 0 && failure_.ok()) failure_ = Submit();
  commands_used_ = descriptors_used_ = staging_used_ = 0;
  hazards_.Clear();
  return failure_;
}

Status Batch::Submit() {
  constexpr std::string_view kAction = "run the recorded work";
  Barrier(kOurStages, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
          kAnyAccess | VK_ACCESS_HOST_READ_BIT);
  TENON_RETURN_IF_FAILED(StatusOf(api_.EndCommandBuffer(commands_), kAction));
  {
    const std::scoped_lock lock(device_.queue_mutex);
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands_};
    TENON_RETURN_IF_FAILED(StatusOf(api_.QueueSubmit(device_.queue, 1, &submit, *fence_), kAction));
  }
  TENON_RETURN_IF_FAILED(
      StatusOf(api_.WaitForFences(handle(), 1, &*fence_, VK_TRUE, UINT64_MAX), kAction));
  TENON_RETURN_IF_FAILED(StatusOf(api_.ResetFences(handle(), 1, &*fence_), kAction));
  TENON_RETURN_IF_FAILED(StatusOf(api_.ResetCommandPool(handle(), *command_pool_, 0), kAction));
  return StatusOf(api_.ResetDescriptorPool(handle(), *descriptor_pool_, 0), kAction);
}

}  // namespace tenon::vulkan
