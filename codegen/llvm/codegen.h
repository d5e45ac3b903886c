#ifndef TENON_CODEGEN_LLVM_CODEGEN_H_
#define TENON_CODEGEN_LLVM_CODEGEN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/target.h"
#include "tenon/runtime/abi.h"

namespace tenon {

// A lowered function that another calls, and that trusts its arguments. Its tensors come first.
struct LlvmCallee {
  PrimFunc func;
  std::optional<std::vector<const TenonShader*>> shaders;  // As in LlvmOptions.
};

// A function as it was lowered for one processor.
struct LlvmVariant {
  PrimFunc func;
  CpuDescription cpu;
  // If `func` is the host of a Program: the kernels that it calls, and its entry's checks.
  std::vector<LlvmCallee> callees;
  Stmt checks;
};

struct LlvmOptions {
  bool strict_fp = false;
  std::string symbol = "kernel";  // Of the C entry point; see runtime/abi.h.
  // If set, a second entry point takes the arguments as an array of pointers to them.
  std::string packed_symbol;
  // Set if the function is the host's part of a DeviceProgram, to the shaders to embed.
  std::optional<std::vector<const TenonShader*>> shaders;
};

// An archive is for LoadObject. It holds a long function as several objects, compiled in parallel.
enum class LlvmOutput : uint8_t { kIr, kAssembly, kObject, kArchive };

// Generates optimized, position-independent code. The same input gives the same bytes.
// Several variants must be for levels of x86-64, and the entry then runs the best that it can. The
// entry of an object for x86-64 fails with a message on a CPU that can run none.
//
// Requires: lowered functions with the same parameters, int64 loops, flat buffers and no blocks.
absl::StatusOr<std::string> GenerateLlvm(std::vector<LlvmVariant> variants,
                                         const LlvmOptions& options, LlvmOutput output);

// As for kObject, but a long function becomes several objects, which are compiled in parallel and
// must be linked together.
absl::StatusOr<std::vector<std::string>> GenerateObjects(std::vector<LlvmVariant> variants,
                                                         const LlvmOptions& options);

// `name` as a symbol that clashes with neither C, C++ nor the C library.
std::string CSymbolFor(std::string_view name);

}  // namespace tenon

#endif  // TENON_CODEGEN_LLVM_CODEGEN_H_
