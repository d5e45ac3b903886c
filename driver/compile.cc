#include "tenon/driver/compile.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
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

absl::StatusOr<std::string> Generate(const PrimFunc& func, const LowerOptions& options,
                                     LlvmOptions llvm, LlvmOutput output, CompileLog& log) {
  PrimFunc host = TENON_TRY(LowerFully(func, options, log));
  std::vector<Shader> shaders;
  if (options.gpu) {
    const DeviceProgram program =
        TENON_TRY(log.times.Measure("lower", [&] { return SplitHostDevice(host, *options.gpu); }));
    host = program.host;
    llvm.shaders.emplace();
    for (const PrimFunc& kernel : program.kernels) {
      const Shader& shader = shaders.emplace_back(TENON_TRY(log.times.Measure(
          "spirv", [&] { return GenerateShader(kernel, {*options.gpu, options.strict_fp}); })));
      // A driver may do anything at all with an invalid module.
      TENON_TRY(log.times.Measure(
          "validate",
          [&] {
            return ValidateSpirv({shader->words, shader->word_count}, options.gpu->vulkan_minor);
          }));
      llvm.shaders->push_back(shader.get());
    }
  }
  llvm.cpu = options.cpu;
  llvm.strict_fp = options.strict_fp;
  return log.times.Measure("llvm", [&] { return GenerateLlvm(host, llvm, output); });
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
  const LlvmOptions llvm{.symbol = "tenon.kernel", .packed_symbol = "tenon.packed"};
  const std::string object = TENON_TRY(Generate(func, options, llvm, LlvmOutput::kObject, *log));
  Kernel kernel;
  kernel.params_ = func.params;
  kernel.entry_ =
      TENON_TRY(log->times.Measure("load", [&] { return LoadObject(object, llvm.packed_symbol); }));
  return kernel;
}

absl::StatusOr<std::string> CompileAheadOfTime(const PrimFunc& func, const LowerOptions& options,
                                               LlvmOutput output, CompileLog* log) {
  CompileLog unread;
  return Generate(func, options, {.symbol = SymbolOf(func)}, output,
                  log != nullptr ? *log : unread);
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

}  // namespace tenon
