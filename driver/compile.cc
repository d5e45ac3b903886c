#include "tenon/driver/compile.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "dlpack/dlpack.h"
#include "tenon/analysis/host_support.h"
#include "tenon/codegen/llvm/codegen.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/llvm/jit.h"
#include "tenon/codegen/spirv/codegen.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/ir/c_functions.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/device_program.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/try.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/transforms/gpu/split_host_device.h"

namespace tenon {
namespace {

absl::StatusOr<PrimFunc> LowerFully(const PrimFunc& func, const LowerOptions& options,
                                    CompileLog& log) {
  if (!options.passes.empty())
    return ErrorAt({}, "generating code takes the whole pipeline, not a list of passes");
  TENON_TRY(CheckHostSupport(func));
  return Lower(func, options, log);
}

// Returns the host's part.
absl::StatusOr<PrimFunc> GenerateShaders(const PrimFunc& lowered, const LowerOptions& options,
                                         std::vector<Shader>& shaders, CompileLog& log) {
  const DeviceProgram program =
      TENON_TRY(log.times.Measure("lower", [&] { return SplitHostDevice(lowered, *options.gpu); }));
  for (const PrimFunc& kernel : program.kernels) {
    const Shader& shader = shaders.emplace_back(TENON_TRY(log.times.Measure(
        "spirv", [&] { return GenerateShader(kernel, {*options.gpu, options.strict_fp}); })));
    // A driver may do anything at all with an invalid module.
    TENON_TRY(log.times.Measure(
        "validate",
        [&] {
          return ValidateSpirv({shader->words, shader->word_count}, options.gpu->vulkan_minor);
        }));
  }
  return program.host;
}

absl::Status CheckCFunctionsExist(const PrimFunc& func) {
  for (const Expr& call : CCallsOf(func))
    TENON_TRY(FindCFunction(NameOf(*call.As<Call>()), call.span()));
  return absl::OkStatus();
}

}  // namespace

absl::Status Kernel::Run(std::span<const Argument> arguments, TenonContext* context) const {
  TENON_TRY(CheckArguments(params_, arguments));
  absl::InlinedVector<uint64_t, 16> values(arguments.size());
  absl::InlinedVector<void*, 16> addresses(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto* scalar = std::get_if<Scalar>(&arguments[i]);
    values[i] = scalar != nullptr ? scalar->bits()
                                  : std::bit_cast<uint64_t>(std::get<DLTensor*>(arguments[i]));
    addresses[i] = &values[i];
  }
  std::optional<TenonContext> own;
  if (context == nullptr) context = &own.emplace();
  const auto entry = reinterpret_cast<int32_t (*)(TenonContext*, void* const*)>(entry_.get());
  return entry(context, addresses.data()) == TENON_OK ? absl::OkStatus()
                                                      : absl::InvalidArgumentError(context->error);
}

absl::StatusOr<LowerOptions> HostOptions() {
  LowerOptions options{TENON_TRY(DescribeCpu())};
  options.cpu.threads = TenonDefaultThreads();
  return options;
}

absl::StatusOr<Kernel> Compile(const PrimFunc& func, const LowerOptions& options, CompileLog* log) {
  CompileLog unread;
  if (log == nullptr) log = &unread;
  TENON_TRY(CheckRunsHere(options.cpu));
  if (!options.gpu) TENON_TRY(CheckCFunctionsExist(func));
  const std::string object =
      TENON_TRY(CompileAheadOfTime(func, {options}, LlvmOutput::kObject, log));
  return log->times.Measure("load", [&] { return LoadKernel(func, object); });
}

absl::StatusOr<std::string> CompileAheadOfTime(const PrimFunc& func,
                                               const std::vector<LowerOptions>& variants,
                                               LlvmOutput output, CompileLog* log) {
  CompileLog unread;
  if (log == nullptr) log = &unread;
  if (variants.empty()) return ErrorAt({}, "there is no CPU to compile for");
  LlvmOptions llvm{variants[0].strict_fp, SymbolOf(func), PackedSymbolOf(func)};
  std::vector<LlvmVariant> lowered;
  std::vector<Shader> shaders;
  for (const LowerOptions& options : variants) {
    lowered.push_back({TENON_TRY(LowerFully(func, options, *log)), options.cpu});
    if (!options.gpu) continue;
    if (variants.size() > 1) return ErrorAt({}, "a kernel for Vulkan is compiled for one CPU");
    lowered[0].func = TENON_TRY(GenerateShaders(lowered[0].func, options, shaders, *log));
    llvm.shaders.emplace();
    for (const Shader& shader : shaders) llvm.shaders->push_back(shader.get());
  }
  return log->times.Measure("llvm", [&] { return GenerateLlvm(lowered, llvm, output); });
}

absl::StatusOr<Kernel> LoadKernel(const PrimFunc& func, std::string_view object) {
  Kernel kernel;
  kernel.params_ = func.params;
  kernel.entry_ = TENON_TRY(LoadObject(object, PackedSymbolOf(func)));
  return kernel;
}

absl::StatusOr<std::vector<uint32_t>> CompileToSpirv(const PrimFunc& func,
                                                     const LowerOptions& options, CompileLog* log) {
  CompileLog unread;
  const PrimFunc lowered = TENON_TRY(LowerFully(func, options, log != nullptr ? *log : unread));
  const DeviceProgram program = TENON_TRY(SplitHostDevice(lowered, *options.gpu));
  std::vector<uint32_t> words =
      TENON_TRY(GenerateSpirv(program.kernels, {*options.gpu, options.strict_fp}));
  TENON_TRY(ValidateSpirv(words, options.gpu->vulkan_minor));
  return words;
}

std::string SymbolOf(const PrimFunc& func) {
  for (const Annotation& attr : func.attrs) {
    const auto* symbol = std::get_if<std::string>(&attr.value.value);
    if (attr.key == "global_symbol" && symbol != nullptr) return CSymbolFor(*symbol);
  }
  return CSymbolFor(func.name);
}

std::string PackedSymbolOf(const PrimFunc& func) {
  std::string symbol = "tenon_packed_" + SymbolOf(func);
  for (const Param& param : func.params)
    absl::StrAppend(&symbol, "_", param.buffer ? "tensor" : param.var.type().name());
  return symbol;
}

}  // namespace tenon
