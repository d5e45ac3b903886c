#ifndef TENON_DRIVER_KERNEL_H_
#define TENON_DRIVER_KERNEL_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"

namespace tenon {

// Compiled code, loaded into this process. Copies share it, and any thread may call it.
class Kernel {
 public:
  // `context` is from TenonContextCreate, or null to run on this thread alone. A kernel
  // for Vulkan needs one with a stream, and only adds its work to that.
  absl::Status Run(std::span<const Argument> arguments, TenonContext* context = nullptr) const;

  // Takes tensors on the CPU for either target. Where the context has a stream, it copies them to
  // the device, runs, and copies back those that are written.
  absl::Status RunFromHost(std::span<const Argument> arguments, TenonContext* context) const;

 private:
  friend Kernel KernelAt(const PrimFunc& func, std::shared_ptr<void> entry,
                         const std::vector<std::shared_ptr<const void>>& constants);

  std::vector<Param> params_;
  std::vector<size_t> outputs_;
  std::vector<std::shared_ptr<const void>> constants_;
  std::vector<const void*> constant_addresses_;
  std::shared_ptr<void> entry_;
};

// `entry` is the code of `func` that takes its arguments as an array. If there are `constants`,
// one more argument lists those pointers.
Kernel KernelAt(const PrimFunc& func, std::shared_ptr<void> entry,
                const std::vector<std::shared_ptr<const void>>& constants = {});

}  // namespace tenon

#endif  // TENON_DRIVER_KERNEL_H_
