#ifndef TENON_PYTHON_NATIVE_DEVICE_H_
#define TENON_PYTHON_NATIVE_DEVICE_H_

#include <sys/types.h>

#include <memory>
#include <mutex>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/driver/device.h"
#include "tenon/ir/gpu.h"
#include "tenon/runtime/abi.h"

namespace tenon::python {

// The process's Vulkan device, whose one stream the threads take turns on.
class Device {
 public:
  // Opens it on first use. Needs the GIL.
  static absl::StatusOr<Device*> Get();

  const GpuDescription& gpu() const { return runner_->gpu(); }

  // Runs `work` alone on the stream, and waits for the device. `work` must not take the GIL.
  absl::Status Use(absl::FunctionRef<absl::Status(TenonContext*)> work);

  // Shares something that holds memory of the device, so that freeing it waits for its turn too.
  template <class T>
  std::shared_ptr<T> Share(std::unique_ptr<T> owner) {
    return {owner.release(), [this](T* unused) {
              // A forked child must leave its parent's device alone.
              if (!IsOurs()) return;
              const std::scoped_lock lock(turn_);
              delete unused;
            }};
  }

 private:
  explicit Device(std::unique_ptr<VulkanRunner> runner);
  bool IsOurs() const;

  std::unique_ptr<VulkanRunner> runner_;
  pid_t process_;
  std::recursive_mutex turn_;
};

}  // namespace tenon::python

#endif  // TENON_PYTHON_NATIVE_DEVICE_H_
