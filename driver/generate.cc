#include "tenon/driver/generate.h"

#include "tenon/analysis/verify/host_support.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/spirv/codegen.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/c_functions.h"
#include "tenon/ir/span.h"
#include "tenon/support/try.h"
#include "tenon/transforms/gpu/split_host_device.h"

namespace tenon {
namespace {

// Returns the host's part.
absl::StatusOr<PrimFunc> GenerateShaders(const PrimFunc& lowered, const LowerOptions& options,
                                         std::vector<Shader>& shaders, CompileLog& log) {
  const DeviceProgram program =
      TENON_TRY(log.times.Measure("lower", [&] { return SplitHostDevice(lowered, *options.gpu); }));
  for (const PrimFunc& kernel : program.kernels) {
    const Shader& shader = shaders.emplace_back(TENON_TRY(log.times.Measure(
        "spirv", [&] { return GenerateShader(kernel, {*options.gpu, options.strict_fp}); })));
    // A driver may do anything at all with an invalid module.
    TENON_TRY(log.times.Measure("validate", [&] {
      return ValidateSpirv({shader->words, shader->word_count}, options.gpu->vulkan_minor);
    }));
  }
  return program.host;
}

}  // namespace

absl::Status CheckLoadable(const PrimFunc& func, const LowerOptions& options) {
  TENON_TRY(CheckRunsHere(options.cpu));
  if (options.gpu) return absl::OkStatus();
  for (const Expr& call : CCallsOf(func))
    TENON_TRY(FindCFunction(NameOf(*call.As<Call>()), call.span()));
  return absl::OkStatus();
}

absl::StatusOr<PrimFunc> LowerFully(const PrimFunc& func, const LowerOptions& options,
                                    CompileLog& log) {
  if (!options.passes.empty())
    return ErrorAt({}, "generating code takes the whole pipeline, not a list of passes");
  TENON_TRY(CheckHostSupport(func));
  return Lower(func, options, log);
}

absl::StatusOr<std::string> GenerateCode(const std::vector<PrimFunc>& lowered,
                                         const std::vector<LowerOptions>& variants,
                                         const std::string& symbol,
                                         const std::string& packed_symbol, LlvmOutput output,
                                         CompileLog& log) {
  LlvmOptions llvm{variants[0].strict_fp, symbol, packed_symbol};
  std::vector<LlvmVariant> hosts;
  std::vector<Shader> shaders;
  for (const LowerOptions& options : variants) {
    hosts.push_back({lowered[hosts.size()], options.cpu});
    if (!options.gpu) continue;
    if (variants.size() > 1) return ErrorAt({}, "a kernel for Vulkan is compiled for one CPU");
    hosts[0].func = TENON_TRY(GenerateShaders(lowered[0], options, shaders, log));
    llvm.shaders.emplace();
    for (const Shader& shader : shaders) llvm.shaders->push_back(shader.get());
  }
  return log.times.Measure("llvm", [&] { return GenerateLlvm(hosts, llvm, output); });
}

}  // namespace tenon
