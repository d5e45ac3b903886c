#include "tenon/runtime/vulkan/batch.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::vulkan {
namespace {

// No device asks more of a descriptor's offset.
constexpr uint64_t kStagingAlignment = 256;
// The stores, of scalars or of vectors, in one submission. A slow integrated GPU does this many in
// under a second even if each goes to memory. Fewer would cost a fast GPU more submissions.
constexpr double kWorkPerSubmission = 1 << 29;
constexpr uint64_t kWordBytes = 4;

Status FailureOf(const TenonShader& shader, const char* report) {
  uint32_t number = 0;
  std::memcpy(&number, report, sizeof(number));
  if (number == 0) return {};
  std::string message = shader.failures[std::min(number, shader.failure_count) - 1];
  for (int word = 1; word < TENON_FAILURE_WORDS && message.find('\1') != std::string::npos;
       word += 2) {
    int64_t value = 0;
    std::memcpy(&value, report + word * kWordBytes, sizeof(value));
    message.replace(message.find('\1'), 1, std::to_string(value));
  }
  return {ErrorCode::kAssertion, message};
}

}  // namespace

Status Batch::Start() {
  constexpr std::string_view kAction = "create a stream";
  Result<Allocation> staging = device_.allocator.OnHost(kStagingBytes);
  TENON_RETURN_IF_FAILED(staging.status());
  staging_ = *staging;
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

Status Batch::MakeRoom(uint64_t staging_bytes) {
  const bool is_full = list_.commands.size() == CommandList::kMaxCommands ||
                       staging_used_ + staging_bytes > kStagingBytes;
  return is_full ? Run() : failure_;
}

std::pair<TenonRange, char*> Batch::Stage(uint64_t bytes) {
  const uint64_t offset = staging_used_;
  staging_used_ += (bytes + kStagingAlignment - 1) / kStagingAlignment * kStagingAlignment;
  return {{staging_.buffer, offset, bytes}, staging_.mapped + offset};
}

TenonRange Batch::StageReport(const TenonShader& shader) {
  const auto [staged, memory] = Stage(TENON_FAILURE_WORDS * kWordBytes);
  std::memset(memory, 0, staged.bytes);
  reports_.emplace_back(&shader, memory);
  return staged;
}

void Batch::Add(CommandList::Command command, std::span<const Use> uses) {
  command.needs_barrier = hazards_.Add(uses);
  barriers_ += command.needs_barrier;
  list_.commands.push_back(command);
  for (const auto& [range, is_write] : uses)
    list_.ranges.push_back({static_cast<VkBuffer>(range.buffer), range.offset, range.bytes});
}

void Batch::Copy(const TenonRange& from, const TenonRange& to) {
  Add({CommandList::Kind::kCopy}, std::array{Use{from, false}, Use{to, true}});
}

void Batch::Dispatch(const Pipeline& pipeline, std::span<const Use> descriptors,
                     const void* scalars, const std::array<int64_t, 3>& workgroups, int64_t work) {
  const bool is_too_much =
      work_in_submission_ > 0 && work_in_submission_ + work > kWorkPerSubmission;
  work_in_submission_ = (is_too_much ? 0 : work_in_submission_) + work;
  Add({.kind = CommandList::Kind::kDispatch,
       .starts_submission = is_too_much,
       .pipeline = &pipeline,
       .workgroups = workgroups},
      descriptors);
  std::copy_n(static_cast<const char*>(scalars), pipeline.pushed_bytes,
              std::back_inserter(list_.scalars));
}

void Batch::Stamp(uint32_t index) {
  Add({index == 0 ? CommandList::Kind::kStart : CommandList::Kind::kStop}, {});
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

void Batch::ForgetRecordings() {
  for (Recording& recording : recordings_) recording.Forget();
}

Status Batch::Run() {
  if (!list_.commands.empty() && failure_.ok()) failure_ = Submit();
  for (const auto& [shader, report] : reports_) {
    if (failure_.ok() && failed_assertion_.ok()) failed_assertion_ = FailureOf(*shader, report);
  }
  reports_.clear();
  work_in_submission_ = 0;
  list_.Clear();
  staging_used_ = 0;
  hazards_.Clear();
  return failure_;
}

Status Batch::Submit() {
  constexpr std::string_view kAction = "run the recorded work";
  Recording* recording =
      std::ranges::find_if(recordings_, [&](const Recording& each) { return each.Holds(list_); });
  if (recording == recordings_.end()) {
    recording = &recordings_[recordings_made_++ % kRecordings];
    TENON_RETURN_IF_FAILED(recording->Record(device_, list_, *stamps_));
  }
  {
    const std::scoped_lock lock(device_.queue_mutex);
    for (const VkCommandBuffer& commands : recording->submissions()) {
      const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &commands};
      const bool is_last = &commands == &recording->submissions().back();
      const VkResult result =
          api_.QueueSubmit(device_.queue, 1, &submit, is_last ? *fence_ : VK_NULL_HANDLE);
      // The earlier submissions must not outlive their buffers.
      if (result != VK_SUCCESS) api_.QueueWaitIdle(device_.queue);
      TENON_RETURN_IF_FAILED(StatusOf(result, kAction));
      ++submissions_;
    }
  }
  ++waits_;
  TENON_RETURN_IF_FAILED(
      StatusOf(api_.WaitForFences(handle(), 1, &*fence_, VK_TRUE, UINT64_MAX), kAction));
  return StatusOf(api_.ResetFences(handle(), 1, &*fence_), kAction);
}

}  // namespace tenon::vulkan
