#ifndef TENON_RUNTIME_VULKAN_BATCH_H_
#define TENON_RUNTIME_VULKAN_BATCH_H_

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/allocator.h"
#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/device_state.h"
#include "tenon/runtime/vulkan/hazards.h"
#include "tenon/runtime/vulkan/pipelines.h"
#include "tenon/runtime/vulkan/recording.h"
#include "tenon/runtime/vulkan/result.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {

// The commands that are not yet run, and the host memory that they use. A batch that equals a
// recent one is submitted again, and not recorded. A driver's watchdog ends a submission after
// about two seconds, so a batch with much work goes to the queue as several.
class Batch {
 public:
  static constexpr uint64_t kStagingBytes = 16 << 20;

  explicit Batch(DeviceState& device) : device_(device), api_(device.api) {}
  Status Start();

  // Makes sure that a command with this much staging memory fits, which may mean running those
  // before it.
  Status MakeRoom(uint64_t staging_bytes);
  // These require MakeRoom().
  std::pair<TenonRange, char*> Stage(uint64_t bytes);
  void Copy(const TenonRange& from, const TenonRange& to);
  void Dispatch(const Pipeline& pipeline, std::span<const Use> descriptors, const void* scalars,
                const std::array<int64_t, 3>& workgroups, int64_t work);
  // Stages the buffer in which a shader reports a failed assertion. Run() reads it.
  TenonRange StageReport(const TenonShader& shader);
  // Stamps 0 and 1 are taken once all earlier work is done.
  void Stamp(uint32_t index);
  // Call this when a recorded handle may come to mean another buffer: after a buffer is destroyed,
  // or when an application's own is used.
  void ForgetRecordings();

  // Submits the commands, and waits for them. Staged memory keeps its contents until the next
  // command.
  Status Run();
  // The first assertion that has failed since this was last called.
  Status TakeFailedAssertion() { return std::exchange(failed_assertion_, {}); }
  // Requires: both stamps have run.
  Result<double> SecondsBetweenStamps();

  int64_t barriers() const { return barriers_; }
  int64_t recordings() const { return recordings_made_; }
  int64_t submissions() const { return submissions_; }
  int64_t waits() const { return waits_; }

 private:
  static constexpr int kRecordings = 8;

  void Add(CommandList::Command command, std::span<const Use> uses);
  Status Submit();
  VkDevice handle() const { return device_.device.get(); }

  DeviceState& device_;
  const Api& api_;
  Allocation staging_;
  Owned<VkQueryPool> stamps_;
  Owned<VkFence> fence_;
  CommandList list_;
  std::array<Recording, kRecordings> recordings_;
  int64_t recordings_made_ = 0;
  Status failure_;  // Of a submission, whose work is then in an unknown state. It stays set.
  Hazards hazards_;
  uint64_t staging_used_ = 0;
  double work_in_submission_ = 0;
  std::vector<std::pair<const TenonShader*, const char*>> reports_;
  Status failed_assertion_;
  int64_t barriers_ = 0;
  int64_t submissions_ = 0;
  int64_t waits_ = 0;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_BATCH_H_
