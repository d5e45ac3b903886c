#ifndef TENON_DRIVER_COMPILE_H_
#define TENON_DRIVER_COMPILE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/argument.h"
#include "tenon/ir/function.h"
#include "tenon/runtime/abi.h"

namespace tenon {

// Compiled code, loaded into this process. Copies share it, and any thread may call it.
class Kernel {
 public:
  // `context` is from TenonContextCreate, or null to run on this thread alone. A kernel
  // for Vulkan needs one with a stream, and only adds its work to that.
  absl::Status Run(std::span<const Argument> arguments, TenonContext* context = nullptr) const;

 private:
  friend absl::StatusOr<Kernel> Compile(const PrimFunc& func, const LowerOptions& options,
                                        CompileLog* log);

  std::vector<Param> params_;
  std::shared_ptr<void> entry_;
};

// Options for this machine, and as many threads as it allows.
absl::StatusOr<LowerOptions> HostOptions();

// Both take a well-formed function through scheduling, lowering and LLVM.
absl::StatusOr<Kernel> Compile(const PrimFunc& func, const LowerOptions& options,
                               CompileLog* log = nullptr);
absl::StatusOr<std::string> CompileAheadOfTime(const PrimFunc& func, const LowerOptions& options,
                                               LlvmOutput output, CompileLog* log = nullptr);

// A validated module that has each of the function's shaders as an entry point. Requires:
// options.gpu.
absl::StatusOr<std::vector<uint32_t>> CompileToSpirv(const PrimFunc& func,
                                                     const LowerOptions& options,
                                                     CompileLog* log = nullptr);

// The name of the entry point that CompileAheadOfTime gives a function.
std::string SymbolOf(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_DRIVER_COMPILE_H_
