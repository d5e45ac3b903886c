#ifndef TENON_DRIVER_GENERATE_H_
#define TENON_DRIVER_GENERATE_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/driver/image.h"
#include "tenon/driver/kernel.h"
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/program.h"
#include "tenon/runtime/abi.h"

namespace tenon {

// The steps of a compilation, which compile.cc, constants.cc and tune.cc put together.

// Refuses what this process could not run.
absl::Status CheckLoadable(const PrimFunc& func, const LowerOptions& options);

// LowerProgram, for code that is to be generated.
absl::StatusOr<Program> LowerFully(const PrimFunc& func, const LowerOptions& options,
                                   CompileLog& log, bool packs_constants = true);

// Lowers the function for each CPU, and generates one file that holds its constants.
absl::StatusOr<std::string> GenerateCode(const PrimFunc& func,
                                         const std::vector<LowerOptions>& variants,
                                         LlvmOptions names, LlvmOutput output, CompileLog& log);

// The same for a program that is lowered, and has no constant calls.
absl::StatusOr<std::string> GenerateCode(const Program& program, const LowerOptions& options,
                                         LlvmOptions names, LlvmOutput output, CompileLog& log);

// Like the first, as objects to be linked together, which takes less time for a long function.
absl::StatusOr<std::vector<std::string>> GenerateObjects(const PrimFunc& func,
                                                         const std::vector<LowerOptions>& variants,
                                                         LlvmOptions names, CompileLog& log);

// With `embeds_constants` the code holds them, and else the image lists them.
absl::StatusOr<KernelImage> GenerateImage(Program lowered, const LowerOptions& options,
                                          bool embeds_constants, CompileLog& log);

// Generates code for this process, and loads it. The constants stay where they are, unless
// `context` has a stream; they then go to its device. Without one, a kernel for Vulkan has each
// stream keep a copy.
absl::StatusOr<Kernel> LoadProgram(Program lowered, const LowerOptions& options,
                                   TenonContext* context, CompileLog& log);

// The kernels of a program that is lowered for a GPU, each as a function for one shader.
absl::StatusOr<std::vector<PrimFunc>> DeviceKernelsOf(const Program& lowered,
                                                      const GpuDescription& gpu);

}  // namespace tenon

#endif  // TENON_DRIVER_GENERATE_H_
