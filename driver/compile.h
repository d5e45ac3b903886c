#ifndef TENON_DRIVER_COMPILE_H_
#define TENON_DRIVER_COMPILE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/driver/kernel.h"  // IWYU pragma: export
#include "tenon/driver/lower.h"
#include "tenon/ir/function.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"

namespace tenon {

// Options for this machine, and as many threads as it allows.
absl::StatusOr<LowerOptions> HostOptions();

// Both take a well-formed function through scheduling, lowering and LLVM.
absl::StatusOr<Kernel> Compile(const PrimFunc& func, const LowerOptions& options,
                               CompileLog* log = nullptr);
// Several variants may differ only in their CPUs, which must be levels of x86-64. The entry then
// runs the best that it can.
absl::StatusOr<std::string> CompileAheadOfTime(const PrimFunc& func,
                                               const std::vector<LowerOptions>& variants,
                                               LlvmOutput output, CompileLog* log = nullptr);

// Loads an object file that CompileAheadOfTime made of `func`, for a CPU that this machine can run.
absl::StatusOr<Kernel> LoadKernel(const PrimFunc& func, std::string_view object);

// A validated module that has each of the function's shaders as an entry point. Requires:
// options.gpu.
absl::StatusOr<std::vector<uint32_t>> CompileToSpirv(const PrimFunc& func,
                                                     const LowerOptions& options,
                                                     CompileLog* log = nullptr);

// The name of the entry point that CompileAheadOfTime gives a function.
std::string SymbolOf(const PrimFunc& func);
// The name of the hidden entry point that takes its arguments as an array. It lists their types.
std::string PackedSymbolOf(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_DRIVER_COMPILE_H_
