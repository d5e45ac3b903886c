#include "tenon/driver/cli/run_command.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/verify/host_support.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/driver/cli/bench_report.h"
#include "tenon/driver/cli/crash_guard.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/npy.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/device.h"
#include "tenon/driver/profile.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/interpreter/interpreter.h"
#include "tenon/ir/interpreter/rounding_error.h"
#include "tenon/ir/scalar.h"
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

constexpr size_t kMaxObjectBytes = size_t{1} << 30;
constexpr int64_t kShownAtEachEnd = 4;
constexpr int kProfiledCalls = 9;

std::optional<Scalar> ParseScalar(DataType type, std::string_view text) {
  if (bool flag = false; type.is_bool() && absl::SimpleAtob(text, &flag))
    return Scalar::FromBool(flag);
  if (double real = 0; type.is_float() && absl::SimpleAtod(text, &real))
    return Scalar::FromDouble(type, real);
  if (int64_t whole = 0; type.is_signed() && absl::SimpleAtoi(text, &whole) &&
                         Scalar::FromInt(type, whole).ToInt() == whole) {
    return Scalar::FromInt(type, whole);
  }
  if (uint64_t whole = 0; type.kind == TypeKind::kUInt && absl::SimpleAtoi(text, &whole) &&
                          Scalar::FromBits(type, whole).bits() == whole) {
    return Scalar::FromBits(type, whole);
  }
  return std::nullopt;
}

absl::StatusOr<CallData::Item> ReadInput(const Param& param, const std::string& text) {
  const bool is_scalar = !param.buffer || param.buffer->shape.empty();
  const DataType type = param.buffer ? param.buffer->dtype : param.var.type();
  const std::optional<Scalar> scalar =
      is_scalar && !type.is_vector() ? ParseScalar(type, text) : std::nullopt;
  if (scalar && !param.buffer) return *scalar;
  if (scalar) {
    Tensor tensor = TENON_TRY(Tensor::Zeros(type, {}));
    tensor.Set(0, *scalar);
    return tensor;
  }
  absl::Status mismatch = ErrorAt(
      param.var.span(),
      absl::StrCat("'", text, "' is not a value for '", param.name(), "', of type ", type.name()));
  if (!param.buffer && !text.ends_with(".npy")) return mismatch;
  Tensor tensor = TENON_TRY(ParseNpy(TENON_TRY(ReadFile(text, kMaxSize)), text));
  if (param.buffer) return tensor;
  if (tensor.dtype() != type || tensor.size() != 1) return mismatch;
  return tensor.Get(0);
}

// A buffer also answers to the name of its handle.
absl::StatusOr<size_t> FindByName(const std::vector<Param>& params, std::string_view flag,
                                  const std::string& name) {
  auto found = absl::c_find_if(params, [&](const Param& p) { return p.name() == name; });
  if (found == params.end())
    found = absl::c_find_if(params, [&](const Param& p) { return p.var.name() == name; });
  if (found != params.end()) return found - params.begin();
  const auto print = [](std::string* out, const Param& param) { out->append(param.name()); };
  return UsageError(absl::StrCat(flag, ": there is no argument '", name, "'"),
                    absl::StrCat("choose from: ", absl::StrJoin(params, ", ", print)));
}

// Pairs of a parameter's position and a path.
absl::StatusOr<std::vector<std::pair<size_t, std::string>>> FindOutputs(const PrimFunc& func,
                                                                        const Options& options) {
  std::vector<std::pair<size_t, std::string>> outputs;

  for (const auto& [name, path] : options.outputs) {
    const size_t index = TENON_TRY(FindByName(func.params, "--out", name));
    if (!absl::c_linear_search(OutputsOf(func), index))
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
  const std::string object = TENON_TRY(ReadFile(path, kMaxObjectBytes));
  absl::StatusOr<Kernel> kernel = LoadKernel(func, object);
  if (kernel.ok()) return kernel;
  return ErrorAt(
      {},
      absl::StrCat("'", path, "' is not an x86-64 object file with '", SymbolOf(func),
                   "' and its parameters (", ReasonOf(kernel.status()), ")"),
      "give --built the .o from `tenon build`, and the same --func, --symbol and --link");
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

absl::StatusOr<CallData> PrepareCall(const PrimFunc& func, const Options& options) {
  TENON_TRY(CheckHostSupport(func));
  TENON_TRY(EntryChecks(func));
  for (const std::string& library : options.libraries) TENON_TRY(LoadCLibrary(library));
  std::vector<Param> named = func.params;
  for (const Var& size : func.sizes) named.push_back({size});
  CallData::Given given;
  for (const auto& [name, text] : options.inputs) {
    const Param& param = named[TENON_TRY(FindByName(named, "--in", name))];
    if (!given.emplace(param.name(), TENON_TRY(ReadInput(param, text))).second) {
      return UsageError(absl::StrCat("--in names '", param.name(), "' twice"));
    }
  }
  // A benchmark does not care what its inputs are.
  return CallData::Prepare(
      func, std::move(given),
      options.command == Command::kRun ? options.seed : options.seed.value_or(0));
}

absl::StatusOr<std::string> RunKernel(const PrimFunc& func, const Options& options,
                                      const Machine& machine, CompileLog& log) {
  const LowerOptions& lowering = machine.lowering;
  const bool interprets = options.target == "interp";
  const auto saved = TENON_TRY(FindOutputs(func, options));
  CallData call = TENON_TRY(PrepareCall(func, options));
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
  if (!interprets) {
    run = [&, kernel =
                  TENON_TRY(options.built.empty() ? Compile(func, lowering, &log)
                                                  : LoadBuilt(func, options.built, lowering.cpu))](
              std::span<const Argument> arguments) {
      return machine.vulkan ? machine.vulkan->Run(kernel, arguments)
                            : kernel.Run(arguments, context.get());
    };
    running.emplace(func.span);
  }
  TenonContext* const where = machine.vulkan ? machine.vulkan->context() : context.get();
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
