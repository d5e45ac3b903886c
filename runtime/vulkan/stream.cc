#include "tenon/runtime/vulkan/stream.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tenon/runtime/vulkan/allocator.h"
#include "tenon/runtime/vulkan/api.h"
#include "tenon/runtime/vulkan/batch.h"
#include "tenon/runtime/vulkan/constants.h"
#include "tenon/runtime/vulkan/device_state.h"
#include "tenon/runtime/vulkan/hazards.h"
#include "tenon/runtime/vulkan/pipelines.h"
#include "vulkan/vulkan_core.h"

namespace tenon::vulkan {
namespace {

// Released buffers are kept for reuse, up to this many bytes.
constexpr uint64_t kMaxSpareBytes = uint64_t{1} << 30;
// A spare buffer over this size serves any large request that fits in it, and is freed for one that
// does not fit. The memory that is held thus follows the largest call.
constexpr uint64_t kSmallBytes = uint64_t{1} << 20;
// Constants that no call is using may take one part in this many of the device's memory.
constexpr uint64_t kShareForIdleConstants = 4;
// Shaders load vectors of up to this size, and narrow elements by the word.
constexpr uint64_t kVectorBytes = 16;
constexpr uint64_t kWordBytes = 4;

uint64_t RoundUp(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

// Eight sizes to a doubling, so that a released buffer is likely to suit a later call.
uint64_t SizeClassOf(uint64_t bytes) {
  return bytes > INT64_MAX ? bytes
                           : RoundUp(std::max<uint64_t>(bytes, 1),
                                     std::max<uint64_t>(std::bit_floor(bytes) / 8, 256));
}

Status Refusal(std::string message) { return {ErrorCode::kRefused, std::move(message)}; }

uint32_t FlagsOf(const TenonShader& shader) { return shader.format >= 2 ? shader.flags : 0; }

// Roughly the stores of a dispatch. A shader with no estimate is taken to do one for each word of
// its largest buffer and each thread of a workgroup, which errs towards short submissions.
int64_t WorkOf(const TenonShader& shader, std::span<const TenonRange> buffers,
               const void* scalars) {
  int64_t work = 1;
  if (FlagsOf(shader) & TENON_SHADER_HAS_WORK) {
    std::memcpy(&work, static_cast<const char*>(scalars) + shader.scalar_bytes, sizeof(work));
    return work;
  }
  const auto [x, y, z] = shader.workgroup_size;
  for (const TenonRange& range : buffers)
    work = std::max<int64_t>(work, range.bytes / kWordBytes * x * y * z);
  return work;
}

}  // namespace

struct Stream::State {
  explicit State(std::shared_ptr<DeviceState> shared) : device(std::move(shared)), batch(*device) {}

  std::shared_ptr<DeviceState> device;
  // Both maps have one type, so an entry moves between them without allocating. A key is a size, or
  // 0 while in use, and a handle. The keys' order gives a repeated call the same buffers.
  using Buffers = std::map<std::pair<uint64_t, void*>, Allocation>;
  Buffers in_use;
  Buffers spare;
  Constants constants;  // Their buffers count as in use.
  std::vector<Use> descriptors;
  uint64_t spare_bytes = 0;
  int64_t uploaded_bytes = 0;
  bool has_overflowed = false;  // Into the system's memory.
  TenonRange placeholder{};     // Stands for an empty buffer, which a descriptor cannot hold.
  Batch batch;
};

Stream::Stream(std::unique_ptr<State> state) : state_(std::move(state)) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

Result<Stream> Stream::Create(const Device& device) {
  Stream stream(std::make_unique<State>(device.state_));
  TENON_RETURN_IF_FAILED(stream.state_->batch.Start());
  Result<TenonRange> placeholder = stream.Allocate(kVectorBytes);
  TENON_RETURN_IF_FAILED(placeholder.status());
  stream.state_->placeholder = *placeholder;
  return stream;
}

Result<TenonRange> Stream::Allocate(uint64_t bytes) {
  return Allocate(bytes, /*is_short_lived=*/true);
}

Result<TenonRange> Stream::Allocate(uint64_t bytes, bool is_short_lived) {
  State& s = *state_;
  const uint64_t size = SizeClassOf(bytes);
  const bool takes_any_spare = is_short_lived && size > kSmallBytes;
  const auto use = [&](const Allocation& allocation) {
    s.in_use[{0, allocation.buffer}] = allocation;
    return TenonRange{allocation.buffer, 0, bytes};
  };
  if (const auto found = s.spare.lower_bound({size, nullptr});
      found != s.spare.end() && (found->first.first == size || takes_any_spare)) {
    auto spare = s.spare.extract(found);
    s.spare_bytes -= std::exchange(spare.key().first, 0);
    return TenonRange{s.in_use.insert(std::move(spare)).position->second.buffer, 0, bytes};
  }
  // Pending work may still use the spare buffers.
  const auto stop_using_spares = [&] {
    Status finished = s.batch.Run();
    s.batch.ForgetRecordings();
    return finished;
  };
  if (takes_any_spare && !s.spare.empty() && s.spare.rbegin()->second.bytes > kSmallBytes) {
    TENON_RETURN_IF_FAILED(stop_using_spares());
    s.spare_bytes -= s.spare.extract(std::prev(s.spare.end())).mapped().bytes;
  }
  if (s.spare_bytes <= kMaxSpareBytes) {
    if (Result<Allocation> fresh = s.device->allocator.OnDevice(size); fresh.ok())
      return use(*fresh);
  }
  TENON_RETURN_IF_FAILED(stop_using_spares());
  s.spare.clear();
  s.spare_bytes = 0;
  const uint64_t least = std::max({bytes, RoundUp(bytes, kWordBytes), kWordBytes});
  if (Result<Allocation> exact = s.device->allocator.OnDevice(least); exact.ok())
    return use(*exact);
  if (s.constants.idle_bytes() > 0) {
    ReleaseIdleConstants();
    return Allocate(bytes, is_short_lived);
  }
  Result<Allocation> distant = s.device->allocator.Anywhere(least);
  TENON_RETURN_IF_FAILED(distant.status());
  if (!std::exchange(s.has_overflowed, true))
    std::fputs("note: the Vulkan device's memory is full, so slower system memory stands in\n",
               stderr);
  return use(*distant);
}

Result<TenonRange> Stream::Constant(const void* from, uint64_t bytes, uint64_t hash) {
  Constants& constants = state_->constants;
  if (void* const kept = constants.Use({from, hash})) return TenonRange{kept, 0, bytes};
  // The idle ones may be those of kernels that no longer exist.
  if (constants.idle_bytes() > state_->device->physical.memory_bytes / kShareForIdleConstants)
    ReleaseIdleConstants();
  Result<TenonRange> copy = Allocate(bytes, /*is_short_lived=*/false);
  TENON_RETURN_IF_FAILED(copy.status());
  if (Status uploaded = Upload(from, *copy); !uploaded.ok()) {
    Release(copy->buffer);
    return uploaded;
  }
  constants.Add({from, hash}, copy->buffer, state_->in_use[{0, copy->buffer}].bytes);
  return copy;
}

void Stream::ReleaseIdleConstants() {
  for (void* const buffer : state_->constants.TakeIdle()) Release(buffer);
}

void Stream::Release(void* buffer) {
  if (state_->constants.Release(buffer)) return;
  auto released = state_->in_use.extract({0, buffer});
  if (!released) return;
  state_->spare_bytes += released.mapped().bytes;
  released.key().first = released.mapped().bytes;
  state_->spare.insert(std::move(released));
}

Status Stream::CheckRange(const TenonRange& range) {
  if (range.bytes == 0) return {};
  if (range.buffer == nullptr) return Refusal("the buffer is null");
  const auto own = state_->in_use.find({0, range.buffer});
  if (own == state_->in_use.end()) state_->batch.ForgetRecordings();
  if (own == state_->in_use.end() ||
      (range.bytes <= own->second.bytes && range.offset <= own->second.bytes - range.bytes))
    return {};
  return Refusal(std::to_string(range.bytes) + " bytes at offset " + std::to_string(range.offset) +
                 " are past the end of a buffer of " + std::to_string(own->second.bytes));
}

Status Stream::Upload(const void* from, const TenonRange& to) {
  TENON_RETURN_IF_FAILED(CheckRange(to));
  for (uint64_t done = 0; done < to.bytes; done += Batch::kStagingBytes) {
    const uint64_t bytes = std::min(to.bytes - done, Batch::kStagingBytes);
    TENON_RETURN_IF_FAILED(state_->batch.MakeRoom(bytes));
    const auto [staged, memory] = state_->batch.Stage(bytes);
    std::memcpy(memory, static_cast<const char*>(from) + done, bytes);
    state_->batch.Copy(staged, {to.buffer, to.offset + done, bytes});
    state_->uploaded_bytes += bytes;
  }
  return {};
}

Status Stream::Download(const TenonRange& from, void* to) {
  TENON_RETURN_IF_FAILED(CheckRange(from));
  for (uint64_t done = 0; done < from.bytes; done += Batch::kStagingBytes) {
    const uint64_t bytes = std::min(from.bytes - done, Batch::kStagingBytes);
    TENON_RETURN_IF_FAILED(state_->batch.MakeRoom(bytes));
    const auto [staged, memory] = state_->batch.Stage(bytes);
    state_->batch.Copy({from.buffer, from.offset + done, bytes}, staged);
    TENON_RETURN_IF_FAILED(Finish());
    std::memcpy(static_cast<char*>(to) + done, memory, bytes);
  }
  return Finish();
}

Status Stream::Copy(const TenonRange& from, const TenonRange& to) {
  TENON_RETURN_IF_FAILED(state_->batch.MakeRoom(0));
  state_->batch.Copy(from, to);
  return {};
}

Status Stream::CheckDispatch(const TenonShader& shader, std::span<const TenonRange> buffers,
                             const std::array<int64_t, 3>& workgroups) {
  if (buffers.size() != shader.binding_count)
    return Refusal("the shader takes " + std::to_string(shader.binding_count) + " buffers, not " +
                   std::to_string(buffers.size()));
  const VkPhysicalDeviceProperties& device = state_->device->physical.properties;
  const auto beyond = [&](const std::string& need, uint32_t limit) {
    return Refusal(need + ", but '" + device.deviceName + "' allows " + std::to_string(limit));
  };
  for (size_t i = 0; i < buffers.size(); ++i) {
    const auto name = [&] { return std::string("'") + shader.bindings[i].name + "'"; };
    if (buffers[i].bytes > device.limits.maxStorageBufferRange)
      return beyond(name() + " is a buffer of " + std::to_string(buffers[i].bytes) + " bytes",
                    device.limits.maxStorageBufferRange);
    if (const Status status = CheckRange(buffers[i]); !status.ok())
      return Refusal(name() + ": " + status.message);
  }
  for (int d = 0; d < 3; ++d) {
    const uint32_t limit = device.limits.maxComputeWorkGroupCount[d];
    if (workgroups[d] > limit)
      return beyond("this kernel needs " + std::to_string(workgroups[d]) +
                        " workgroups along blockIdx." + "xyz"[d],
                    limit);
  }
  return {};
}

bool Stream::CanBind(const TenonRange& range) const {
  const uint64_t alignment = std::max(
      state_->device->physical.properties.limits.minStorageBufferOffsetAlignment, kVectorBytes);
  return range.bytes == 0 ||
         (range.offset % alignment == 0 &&
          (range.bytes % kWordBytes == 0 || state_->in_use.contains({0, range.buffer})));
}

Status Stream::Dispatch(const TenonShader& shader, std::span<const TenonRange> buffers,
                        const void* scalars, const std::array<int64_t, 3>& workgroups) {
  if (shader.format < 1 || shader.format > TENON_SHADER_FORMAT)
    return Refusal("this kernel was built by a later release than its runtime");
  if (shader.word_count == 0 ||
      std::any_of(workgroups.begin(), workgroups.end(), [](int64_t count) { return count <= 0; }))
    return {};
  TENON_RETURN_IF_FAILED(CheckDispatch(shader, buffers, workgroups));
  const auto awkward = std::find_if(buffers.begin(), buffers.end(),
                                    [&](const TenonRange& range) { return !CanBind(range); });
  if (awkward == buffers.end()) return Record(shader, buffers, scalars, workgroups);

  // A copy stands in for a range that no descriptor can describe.
  const size_t index = awkward - buffers.begin();
  Result<TenonRange> copy = Allocate(awkward->bytes);
  TENON_RETURN_IF_FAILED(copy.status());
  std::vector<TenonRange> substituted(buffers.begin(), buffers.end());
  substituted[index] = *copy;
  Status status = Copy(*awkward, *copy);
  if (status.ok()) status = Dispatch(shader, substituted, scalars, workgroups);
  if (status.ok() && shader.bindings[index].is_written) status = Copy(*copy, *awkward);
  Release(copy->buffer);
  return status;
}

Status Stream::Record(const TenonShader& shader, std::span<const TenonRange> buffers,
                      const void* scalars, const std::array<int64_t, 3>& workgroups) {
  // A load that is switched off reads its buffer's first vector, which a short one does not have.
  const bool is_in_bounds = (FlagsOf(shader) & TENON_SHADER_IN_BOUNDS) &&
                            std::ranges::none_of(buffers, [](const TenonRange& each) {
                              return each.bytes < kVectorBytes;
                            });
  Result<const Pipeline*> pipeline = state_->device->pipelines->For(shader, is_in_bounds);
  TENON_RETURN_IF_FAILED(pipeline.status());
  Batch& batch = state_->batch;
  // With room for the failure report, and for aligning both.
  TENON_RETURN_IF_FAILED(batch.MakeRoom(shader.scalar_bytes + 1024));
  std::vector<Use>& descriptors = state_->descriptors;
  descriptors.clear();
  for (size_t i = 0; i < buffers.size(); ++i) {
    const auto [buffer, offset, bytes] = buffers[i].bytes == 0 ? state_->placeholder : buffers[i];
    descriptors.push_back(
        {{buffer, offset, RoundUp(bytes, kWordBytes)}, shader.bindings[i].is_written != 0});
  }
  if (shader.failure_count > 0) descriptors.push_back({batch.StageReport(shader), true});
  if (!shader.scalars_are_pushed) {
    const auto [staged, memory] = batch.Stage(RoundUp(shader.scalar_bytes, kVectorBytes));
    std::memcpy(memory, scalars, shader.scalar_bytes);
    descriptors.push_back({staged, false});
  }
  batch.Dispatch(**pipeline, descriptors, scalars, workgroups, WorkOf(shader, buffers, scalars));
  return shader.failure_count == 0 || (FlagsOf(shader) & TENON_SHADER_REPORTS_LATER) ? Status()
                                                                                     : Finish();
}

Status Stream::Finish() {
  TENON_RETURN_IF_FAILED(state_->batch.Run());
  return state_->batch.TakeFailedAssertion();
}

Result<double> Stream::Time(const std::function<Status()>& record) {
  if (state_->device->physical.timestamp_bits == 0)
    return Refusal("the device's queue has no clock");
  Batch& batch = state_->batch;
  TENON_RETURN_IF_FAILED(Finish());
  TENON_RETURN_IF_FAILED(batch.MakeRoom(0));
  batch.Stamp(0);
  TENON_RETURN_IF_FAILED(record());
  TENON_RETURN_IF_FAILED(batch.MakeRoom(0));
  batch.Stamp(1);
  TENON_RETURN_IF_FAILED(Finish());
  return batch.SecondsBetweenStamps();
}

int64_t Stream::barriers() const { return state_->batch.barriers(); }

int64_t Stream::recordings() const { return state_->batch.recordings(); }

int64_t Stream::submissions() const { return state_->batch.submissions(); }

int64_t Stream::waits() const { return state_->batch.waits(); }

int64_t Stream::uploaded_bytes() const { return state_->uploaded_bytes; }

}  // namespace tenon::vulkan
