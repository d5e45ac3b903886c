#include "tenon/driver/cli/run_command.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/verify/host_support.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/cli/bench_report.h"
#include "tenon/driver/cli/crash_guard.h"
#include "tenon/driver/cli/progress.h"
#include "tenon/driver/cli/values.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/constants.h"
#include "tenon/driver/data/npy.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/device.h"
#include "tenon/driver/profile.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/ir/semantics/c_functions.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/span.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/files.h"
#include "tenon/support/try.h"

namespace tenon::cli {
namespace {

constexpr int64_t kShownAtEachEnd = 4;
constexpr int kProfiledCalls = 9;

// Pairs of a parameter's position and a path.
absl::StatusOr<std::vector<std::pair<size_t, std::string>>> FindOutputs(const PrimFunc& func,
                                                                        const Options& options) {
  std::vector<std::pair<size_t, std::string>> outputs;

  const std::vector<size_t> written = OutputsOf(func);
  // A model's output may have the name of an input, so the search starts from the end.
  const std::vector<Param> reversed(func.params.rbegin(), func.params.rend());
  for (const auto& [name, path] : options.outputs) {
    const size_t index = reversed.size() - 1 - TENON_TRY(FindByName(reversed, "--out", name));
    if (!absl::c_linear_search(written, index))
      return UsageError(absl::StrCat("--out: the function does not write '", name, "'"));
    const auto is_same = [&](const auto& earlier) { return AreSameFile(earlier.second, path); };
    if (absl::c_any_of(outputs, is_same))
      return UsageError(absl::StrCat("--out names '", path, "' twice"));
    outputs.emplace_back(index, path);
  }
  return outputs;
}

absl::StatusOr<Kernel> LoadBuilt(const PrimFunc& func, const std::string& path,
                                 const CpuDescription& cpu) {
  TENON_TRY(CheckRunsHere(cpu));
  absl::StatusOr<Kernel> kernel = LoadKernel(func, TENON_TRY(MapFile(path)).bytes);
  if (kernel.ok()) return kernel;
  return ErrorAt(
      {},
      absl::StrCat("'", path, "' is not an x86-64 object file with '", SymbolOf(func),
                   "' and its parameters (", ReasonOf(kernel.status()), ")"),
      "give --built the .o from `tenon build`, and the same --func, --state, --symbol and --link");
}

std::string ShortView(const std::string& name, const Tensor& tensor) {
  std::vector<std::string> items;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (i == kShownAtEachEnd && tensor.size() > 4 * kShownAtEachEnd) {
      items.emplace_back("...");
      i = tensor.size() - kShownAtEachEnd;
    }
    items.push_back(tensor.Get(i).ToString());
  }
  return absl::StrCat(name, ": ", DescribeArray(tensor.dtype(), tensor.shape()), " = [",
                      absl::StrJoin(items, ", "), "]\n");
}

}  // namespace

absl::StatusOr<CallData> PrepareCall(const PrimFunc& func, const Options& options,
                                     CallData::Given already_read) {
  TENON_TRY(CheckHostSupport(func));
  TENON_TRY(EntryChecks(func));
  for (const std::string& library : options.libraries) TENON_TRY(LoadCLibrary(library));
  std::vector<Param> named = func.params;
  for (const Var& size : func.sizes) named.push_back({size});
  CallData::Given given;
  for (const auto& [name, text] : options.inputs) {
    if (already_read.contains(name)) continue;
    const Param& param = named[TENON_TRY(FindByName(named, "--in", name))];
    if (!given.emplace(param.name(), TENON_TRY(ReadValue(param, text))).second) {
      return UsageError(absl::StrCat("--in names '", param.name(), "' twice"));
    }
  }
  given.merge(already_read);
  // A benchmark does not care what its inputs are.
  return CallData::Prepare(
      func, std::move(given),
      options.command == Command::kRun ? options.seed : options.seed.value_or(0));
}

absl::StatusOr<std::string> RunKernel(const PrimFunc& func, CallData::Given already_read,
                                      const Options& options, const Machine& machine,
                                      CompileLog& log, std::ostream* terminal) {
  const LowerOptions& lowering = machine.lowering;
  const bool interprets = options.target == "interp";
  const auto saved = TENON_TRY(FindOutputs(func, options));
  CallData call = TENON_TRY(PrepareCall(func, options, std::move(already_read)));
  const ContextPtr context(TenonContextCreate(lowering.cpu.threads));
  // The interpreter checks as it goes, and takes a schedule only from a file.
  const FloatRules rules{options.strict_fp, lowering.gpu.has_value()};
  LowerOptions steps = lowering;
  steps.passes = {"widen_indices", "schedule"};
  const PrimFunc interpreted =
      interprets && lowering.schedule ? TENON_TRY(Lower(func, steps, log)) : func;
  Runner run = [&](std::span<const Argument> arguments) {
    return Interpret(interpreted, arguments, rules);
  };
  std::optional<KernelRunning> running;
  // First, since the interpreter stops at an access that would corrupt memory.
  const std::optional<Reference> reference =
      options.verify ? std::optional(TENON_TRY(Reference::Run(func, call, rules))) : std::nullopt;
  TenonContext* const where = machine.vulkan ? machine.vulkan->context() : context.get();
  if (!interprets) {
    Progress progress(terminal, log);
    // With a context, a GPU's copy of the weights is made once, and not in each call.
    run = [&, kernel = TENON_TRY(
                  options.built.empty()
                      ? CompileWithConstants(func, {}, progress.Watching(lowering), where, &log)
                      : LoadBuilt(func, options.built, lowering.cpu))](
              std::span<const Argument> arguments) {
      return machine.vulkan ? machine.vulkan->Run(kernel, arguments)
                            : kernel.Run(arguments, context.get());
    };
    running.emplace(func.span);
  }
  DeviceCall on_device = TENON_TRY(DeviceCall::Upload(func.params, call.Arguments(), where));
  const std::vector<Argument>& arguments = on_device.arguments();
  TENON_TRY(run(arguments));
  TENON_TRY(on_device.Download(OutputsOf(func)));
  if (reference) TENON_TRY(reference->Compare(call));

  std::vector<OutputFile> files;
  files.reserve(saved.size());
  for (const auto& [index, path] : saved)
    files.push_back({path, TENON_TRY(ToNpy(call.tensor(index)))});
  std::string report;
  if (options.command == Command::kBench) {
    std::vector<KernelTime> profile;
    if (options.profile)
      profile = TENON_TRY(ProfileCall(*where, [&] { return run(arguments); }, kProfiledCalls));
    report = TENON_TRY(Benchmark(func, call, run, arguments, log, profile, options.json,
                                 interprets ? 1 : lowering.cpu.threads));
  } else if (saved.empty()) {
    for (const size_t index : OutputsOf(func))
      report += ShortView(func.params[index].name(), call.tensor(index));
  }
  TENON_TRY(WriteFiles(files));
  return report;
}

}  // namespace tenon::cli
