#ifndef TENON_RUNTIME_VULKAN_STREAM_H_
#define TENON_RUNTIME_VULKAN_STREAM_H_

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/device.h"
#include "tenon/runtime/vulkan/result.h"

namespace tenon::vulkan {

// Work for a device, which takes effect in order. It is recorded, and runs when a
// result is wanted or a batch is full. One thread at a time may use a stream.
//
// A TenonRange may also be part of an application's own VkBuffer, if that has the
// storage and both transfer usages.
class Stream {
 public:
  static Result<Stream> Create(const Device& device);

  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  // Frees all that it allocated. Work that has not started is dropped.
  ~Stream();

  // Device-local memory. A buffer may be released while work on it is pending.
  Result<TenonRange> Allocate(uint64_t bytes);
  // A buffer with a copy of bytes that have this hash, which nothing may write. It is kept after
  // its release, while there is room, so that the next request for the same bytes uploads nothing.
  Result<TenonRange> Constant(const void* from, uint64_t bytes, uint64_t hash);
  void Release(void* buffer);

  Status Upload(const void* from, const TenonRange& to);
  // Waits for the work before it.
  Status Download(const TenonRange& from, void* to);
  // `scalars` has the shader's scalar_bytes. Waits only for a shader that has assertions, unless it
  // reports them later.
  Status Dispatch(const TenonShader& shader, std::span<const TenonRange> buffers,
                  const void* scalars, const std::array<int64_t, 3>& workgroups);
  Status Finish();

  // Runs the work that `record` adds, and gives its seconds by the device's own clock.
  Result<double> Time(const std::function<Status()>& record);

  // How many hazards between commands have needed a barrier.
  int64_t barriers() const;
  // How many batches were unlike the recent ones, and so had to be recorded.
  int64_t recordings() const;
  // How often work has gone to the queue, and how often the stream has waited for it.
  int64_t submissions() const;
  int64_t waits() const;
  int64_t uploaded_bytes() const;

 private:
  struct State;

  explicit Stream(std::unique_ptr<State> state);
  // A constant is held for long, so it must not take a spare buffer that is far too large.
  Result<TenonRange> Allocate(uint64_t bytes, bool is_short_lived);
  void ReleaseIdleConstants();
  Status CheckRange(const TenonRange& range);
  Status CheckDispatch(const TenonShader& shader, std::span<const TenonRange> buffers,
                       const std::array<int64_t, 3>& workgroups);
  bool CanBind(const TenonRange& range) const;
  Status Copy(const TenonRange& from, const TenonRange& to);
  Status Record(const TenonShader& shader, std::span<const TenonRange> buffers, const void* scalars,
                const std::array<int64_t, 3>& workgroups);

  std::unique_ptr<State> state_;
};

}  // namespace tenon::vulkan

#endif  // TENON_RUNTIME_VULKAN_STREAM_H_
