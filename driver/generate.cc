#include "tenon/driver/generate.h"

#include <cstddef>
#include <iterator>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "dlpack/dlpack.h"
#include "tenon/analysis/verify/host_support.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/spirv/codegen.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/driver/fold_constants.h"
#include "tenon/driver/lower_program.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/c_functions.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/gpu/split_host_device.h"
#include "tenon/transforms/program/host.h"
#include "tenon/transforms/program/waits.h"

namespace tenon {
namespace {

// A program's lowered kernel, with all that it needs as trusted parameters.
PrimFunc AsCallee(PrimFunc kernel) {
  for (const Var& size : std::exchange(kernel.sizes, {})) kernel.params.push_back({size});
  kernel.directives.trusted_arguments = kernel.params.size();
  return kernel;
}

uint32_t FlagsFor(const PrimFunc& shader, const LowerOptions& options, bool reports_later) {
  // A thread that fails a check goes on, if others would wait for it at a barrier.
  const bool may_stray =
      options.unchecked || (Contains<Assert>(shader.body) && ContainsBarrier(shader.body));
  return TENON_SHADER_HAS_WORK | (may_stray ? 0 : TENON_SHADER_IN_BOUNDS) |
         (reports_later ? TENON_SHADER_REPORTS_LATER : 0);
}

// Makes what the LLVM generator takes of programs, and owns their shaders.
class VariantMaker {
 public:
  explicit VariantMaker(CompileLog& log) : log_(log) {}

  absl::Status Add(const Program& program, const LowerOptions& options,
                   const absl::flat_hash_map<Buffer, int>& resident) {
    LlvmVariant& variant = variants_.emplace_back(LlvmVariant{program.entry, options.cpu});
    if (program.kernels.empty()) {
      const LlvmCallee whole =
          TENON_TRY(WithShaders(program.entry, options, /*reports_later=*/false));
      std::tie(variant.func, entry_shaders_) = std::tie(whole.func, whole.shaders);
      return absl::OkStatus();
    }
    const Waits waits = options.gpu ? Waits::Of(program) : Waits();
    for (size_t n = 0; n < program.kernels.size(); ++n) {
      if (program.kernels[n].is_constant) continue;
      variant.callees.push_back(TENON_TRY(
          WithShaders(AsCallee(program.kernels[n].func), options, waits.late_kernels.contains(n))));
    }
    variant.func =
        HostOf(program, {options.gpu.has_value(), options.profile, resident, waits.before_calls});
    variant.checks = TENON_TRY(EntryChecks(program.entry, options.gpu ? kDLVulkan : kDLCPU));
    if (options.gpu) entry_shaders_.emplace();
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Generate(LlvmOptions options, LlvmOutput output) {
    options.shaders = entry_shaders_;
    return log_.times.Measure("llvm", [&] { return GenerateLlvm(variants_, options, output); });
  }

  absl::StatusOr<std::vector<std::string>> GeneratePieces(LlvmOptions options) {
    options.shaders = entry_shaders_;
    return log_.times.Measure("llvm", [&] { return GenerateObjects(variants_, options); });
  }

 private:
  // For a GPU, gives the host's part.
  absl::StatusOr<LlvmCallee> WithShaders(const PrimFunc& lowered, const LowerOptions& options,
                                         bool reports_later) {
    if (!options.gpu) return LlvmCallee{lowered};
    const DeviceProgram program = TENON_TRY(
        log_.times.Measure("lower", [&] { return SplitHostDevice(lowered, *options.gpu); }));
    std::vector<const TenonShader*> own;
    for (const PrimFunc& kernel : program.kernels) {
      const SpirvOptions spirv{*options.gpu, options.strict_fp,
                               FlagsFor(kernel, options, reports_later)};
      const Shader& shader = shaders_.emplace_back(
          TENON_TRY(log_.times.Measure("spirv", [&] { return GenerateShader(kernel, spirv); })));
      // A driver may do anything at all with an invalid module.
      TENON_TRY(log_.times.Measure("validate", [&] {
        return ValidateSpirv({shader->words, shader->word_count}, options.gpu->vulkan_minor);
      }));
      own.push_back(shader.get());
    }
    return LlvmCallee{program.host, own};
  }

  CompileLog& log_;
  std::vector<LlvmVariant> variants_;
  std::vector<Shader> shaders_;
  std::optional<std::vector<const TenonShader*>> entry_shaders_;
};

absl::StatusOr<Program> Folded(Program program, const LowerOptions& options, CompileLog& log) {
  if (program.constants.empty()) return program;
  return log.times.Measure("constants",
                           [&] { return FoldConstants(std::move(program), options.strict_fp); });
}

absl::StatusOr<VariantMaker> MakeVariants(const PrimFunc& func,
                                          const std::vector<LowerOptions>& variants,
                                          CompileLog& log) {
  if (variants.empty()) return ErrorAt({}, "there is no CPU to compile for");
  if (variants.size() > 1 && variants[0].gpu)
    return ErrorAt({}, "a kernel for Vulkan is compiled for one CPU");
  VariantMaker maker(log);
  // Equal constants are stored once, since each variant folds the same ones.
  absl::flat_hash_set<Table> stored;
  for (const LowerOptions& options : variants) {
    // Each CPU would pack the constants in its own way, so several share them unpacked.
    Program program =
        TENON_TRY(LowerFully(func, options, log, /*packs_constants=*/variants.size() == 1));
    program = TENON_TRY(Folded(std::move(program), options, log));
    for (auto& [constant, table] : program.constants) table = *stored.insert(table).first;
    TENON_TRY(maker.Add(program, options, {}));
  }
  return maker;
}

}  // namespace

absl::Status CheckLoadable(const PrimFunc& func, const LowerOptions& options) {
  TENON_TRY(CheckRunsHere(options.cpu));
  if (options.gpu) return absl::OkStatus();
  for (const Expr& call : CCallsOf(func))
    TENON_TRY(FindCFunction(NameOf(*call.As<Call>()), call.span()));
  return absl::OkStatus();
}

absl::StatusOr<Program> LowerFully(const PrimFunc& func, const LowerOptions& options,
                                   CompileLog& log, bool packs_constants) {
  if (!options.passes.empty())
    return ErrorAt({}, "generating code takes the whole pipeline, not a list of passes");
  TENON_TRY(CheckHostSupport(func));
  return LowerProgram(func, options, log, packs_constants);
}

absl::StatusOr<std::string> GenerateCode(const PrimFunc& func,
                                         const std::vector<LowerOptions>& variants,
                                         LlvmOptions names, LlvmOutput output, CompileLog& log) {
  return TENON_TRY(MakeVariants(func, variants, log)).Generate(std::move(names), output);
}

absl::StatusOr<std::string> GenerateCode(const Program& program, const LowerOptions& options,
                                         LlvmOptions names, LlvmOutput output, CompileLog& log) {
  VariantMaker maker(log);
  TENON_TRY(maker.Add(program, options, {}));
  return maker.Generate(std::move(names), output);
}

absl::StatusOr<std::vector<std::string>> GenerateObjects(const PrimFunc& func,
                                                         const std::vector<LowerOptions>& variants,
                                                         LlvmOptions names, CompileLog& log) {
  return TENON_TRY(MakeVariants(func, variants, log)).GeneratePieces(std::move(names));
}

absl::StatusOr<KernelImage> GenerateImage(Program lowered, const LowerOptions& options,
                                          bool embeds_constants, CompileLog& log) {
  const Program program = TENON_TRY(Folded(std::move(lowered), options, log));
  KernelImage image;
  absl::flat_hash_map<Buffer, int> resident;
  for (const Program::Call& call : program.calls) {
    for (const Buffer& tensor : call.tensors) {
      const auto found = program.constants.find(program.PlaceOf(tensor).base);
      if (embeds_constants || found == program.constants.end() || found->second.bytes().empty())
        continue;
      if (resident.try_emplace(found->first, image.constants.size()).second)
        image.constants.push_back(found->second);
    }
  }
  VariantMaker maker(log);
  TENON_TRY(maker.Add(program, options, resident));
  image.code = TENON_TRY(maker.Generate({options.strict_fp, "tenon_kernel", KernelImage::kEntry},
                                        LlvmOutput::kArchive));
  return image;
}

absl::StatusOr<Kernel> LoadProgram(Program lowered, const LowerOptions& options,
                                   TenonContext* context, CompileLog& log) {
  TenonContext* const device =
      options.gpu && context != nullptr && context->stream != nullptr ? context : nullptr;
  const PrimFunc entry = lowered.entry;
  const KernelImage image =
      TENON_TRY(GenerateImage(std::move(lowered), options, options.gpu && device == nullptr, log));
  return log.times.Measure("load", [&] { return LoadImage(entry, image, device); });
}

absl::StatusOr<std::vector<PrimFunc>> DeviceKernelsOf(const Program& lowered,
                                                      const GpuDescription& gpu) {
  if (lowered.kernels.empty()) return TENON_TRY(SplitHostDevice(lowered.entry, gpu)).kernels;
  std::vector<PrimFunc> kernels;
  for (const Program::Kernel& kernel : lowered.kernels) {
    if (kernel.is_constant) continue;
    absl::c_move(TENON_TRY(SplitHostDevice(AsCallee(kernel.func), gpu)).kernels,
                 std::back_inserter(kernels));
  }
  return kernels;
}

}  // namespace tenon
