#include "tenon/driver/compile.h"

#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/llvm/jit.h"
#include "tenon/codegen/spirv/codegen.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/driver/generate.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/program.h"
#include "tenon/runtime/context.h"
#include "tenon/support/try.h"

namespace tenon {

absl::StatusOr<LowerOptions> HostOptions() {
  LowerOptions options{TENON_TRY(DescribeCpu())};
  options.cpu.threads = TenonDefaultThreads();
  return options;
}

absl::StatusOr<Kernel> Compile(const PrimFunc& func, const LowerOptions& options, CompileLog* log) {
  CompileLog unread;
  if (log == nullptr) log = &unread;
  TENON_TRY(CheckLoadable(func, options));
  return LoadProgram(TENON_TRY(LowerFully(func, options, *log)), options, nullptr, *log);
}

absl::StatusOr<std::string> CompileAheadOfTime(const PrimFunc& func,
                                               const std::vector<LowerOptions>& variants,
                                               LlvmOutput output, CompileLog* log) {
  CompileLog unread;
  return GenerateCode(
      func, variants,
      {!variants.empty() && variants[0].strict_fp, SymbolOf(func), PackedSymbolOf(func)}, output,
      log != nullptr ? *log : unread);
}

absl::StatusOr<Kernel> LoadKernel(const PrimFunc& func, std::string_view object) {
  return KernelAt(func, TENON_TRY(LoadObject(object, PackedSymbolOf(func))));
}

absl::StatusOr<std::vector<uint32_t>> CompileToSpirv(const PrimFunc& func,
                                                     const LowerOptions& options, CompileLog* log) {
  CompileLog unread;
  const Program lowered = TENON_TRY(LowerFully(func, options, log != nullptr ? *log : unread));
  const std::vector<PrimFunc> kernels = TENON_TRY(DeviceKernelsOf(lowered, *options.gpu));
  std::vector<uint32_t> words =
      TENON_TRY(GenerateSpirv(kernels, {*options.gpu, options.strict_fp}));
  TENON_TRY(ValidateSpirv(words, options.gpu->vulkan_minor));
  return words;
}

std::string SymbolOf(const PrimFunc& func) {
  const std::string* symbol = GlobalSymbolOf(func);
  return CSymbolFor(symbol != nullptr ? *symbol : func.name);
}

std::string PackedSymbolOf(const PrimFunc& func) {
  std::string symbol = "tenon_packed_" + SymbolOf(func);
  for (const Param& param : func.params)
    absl::StrAppend(&symbol, "_", param.buffer ? "tensor" : param.var.type().name());
  return symbol;
}

}  // namespace tenon
