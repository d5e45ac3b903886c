#include "tenon/tests/fuzz/pipeline_case.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/kernel.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/scalar.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/support/try.h"
#include "tenon/tests/fuzz/choices.h"
#include "tenon/tests/fuzz/guarded_call.h"
#include "tenon/tests/fuzz/pipelines.h"
#include "tenon/tests/fuzz/programs.h"

namespace tenon::fuzz {
namespace {

constexpr int kAwkwardElements = 3;

// Gives each float input that the tape picks a few awkward elements, or makes them all nearly
// equal.
void Spoil(Tensor& input, Choices& choices) {
  if (!input.dtype().is_float() || input.size() == 0 || !choices.OneIn(3)) return;
  if (choices.OneIn(3)) {
    const double centre = choices.From({1.0, -1000.0});
    for (int64_t i = 0; i < input.size(); ++i)
      input.Set(i, Scalar::FromDouble(kFloat32, centre * (1 + input.Get(i).ToDouble() * 0x1p-21)));
    return;
  }
  for (int n = 0; n < kAwkwardElements; ++n) {
    const double value =
        choices.From<double>({NAN, INFINITY, -INFINITY, 1e20, -1e30, 3e38, -0.0, 1e-40});
    input.Set(choices.OneIn(4) ? input.size() - 1 : choices.Below(input.size()),
              Scalar::FromDouble(kFloat32, value));
  }
}

struct Call {
  PrimFunc func;
  CallData data;

  const Tensor* Find(const std::string& name) const {
    const auto param =
        absl::c_find_if(func.params, [&](const Param& each) { return each.name() == name; });
    return param == func.params.end() ? nullptr : &data.tensor(param - func.params.begin());
  }
};

// `given` has the tensors that the function only reads.
absl::StatusOr<Call> Prepare(const std::string& script, const Program& program,
                             CallData::Given given) {
  const PrimFunc func = TENON_TRY(ReadScript(script, "case.tir")).functions[0];
  for (const Var& size : func.sizes)
    given.emplace(size.name(), Scalar::FromInt(size.type(), program.sizes.at(size.name())));
  return Call{func, TENON_TRY(CallData::Prepare(func, std::move(given), /*seed=*/1))};
}

absl::Status Compare(const Call& actual, const Call& reference, PipelineCounts& counts) {
  for (const size_t output : OutputsOf(actual.func)) {
    const std::string& name = actual.func.params[output].name();
    const Tensor& expected = *reference.Find(name);
    const Tensor* bounds = reference.Find("E" + name);
    for (int64_t i = 0; i < expected.size(); ++i) {
      const double x = actual.data.tensor(output).Get(i).ToDouble();
      const double y = expected.Get(i).ToDouble();
      const double bound = bounds != nullptr ? bounds->Get(i).ToDouble() : 0;
      ++counts.elements;
      counts.exact += bound == 0;
      counts.unbounded += bound >= kUnboundedError;
      counts.not_finite += bound < kUnboundedError && !std::isfinite(y);
      if (bound >= kUnboundedError || x == y || std::fabs(x - y) <= bound ||
          (std::isnan(x) && std::isnan(y)))
        continue;
      return absl::DataLossError(
          absl::StrFormat("a fault in the results\n%s[%s] is %.9g, not %.9g within %g", name,
                          absl::StrJoin(expected.IndicesOf(i), ", "), x, y, bound));
    }
  }
  return absl::OkStatus();
}

// On a busy machine the processor's time is the lesser, and for a compilation on several threads
// the clock's.
absl::StatusOr<Kernel> CompileTimed(const PrimFunc& func, const LowerOptions& options,
                                    double& seconds) {
  const std::clock_t ticks = std::clock();
  const auto start = std::chrono::steady_clock::now();
  absl::StatusOr<Kernel> kernel = Compile(func, options);
  seconds =
      std::min(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
               1.0 * (std::clock() - ticks) / CLOCKS_PER_SEC);
  return kernel;
}

}  // namespace

std::string PipelineCounts::Report() const {
  const double percent = 100.0 / std::max<int64_t>(elements, 1);
  return absl::StrFormat(
      "%d elements: %.0f%% bit for bit, %.0f%% not compared, %.1f%% NaN or infinite\nthe slowest "
      "compilation took %.2f s\n",
      elements, exact * percent, unbounded * percent, not_finite * percent, slowest_seconds);
}

absl::Status RunPipeline(Choices& choices, double max_seconds, PipelineCounts& counts,
                         absl::FunctionRef<void(const std::string&)> describe) {
  LowerOptions options = TENON_TRY(HostOptions());
  options.cpu.threads = choices.From({2, 1, 8});
  const auto [program, bounding_script] = RandomPipeline(choices);
  describe(
      absl::StrCat("# --threads ", options.cpu.threads, program.SizeFlags(), "\n", program.script));

  const Call random = TENON_TRY(Prepare(program.script, program, {}));
  CallData::Given inputs;
  CallData::Given same_inputs;
  const std::vector<size_t> outputs = OutputsOf(random.func);
  for (size_t p = 0; p < random.func.params.size(); ++p) {
    if (absl::c_linear_search(outputs, p)) continue;
    Tensor input = TENON_TRY(random.data.tensor(p).WithStrides({}));
    Spoil(input, choices);
    same_inputs.emplace(random.func.params[p].name(), TENON_TRY(input.WithStrides({})));
    inputs.emplace(random.func.params[p].name(), std::move(input));
  }
  Call actual = TENON_TRY(Prepare(program.script, program, std::move(inputs)));
  Call reference = TENON_TRY(Prepare(bounding_script, program, std::move(same_inputs)));

  double seconds = 0;
  const Kernel kernel = TENON_TRY(CompileTimed(actual.func, options, seconds));
  counts.slowest_seconds = std::max(counts.slowest_seconds, seconds);
  if (seconds > max_seconds)
    return absl::InternalError(absl::StrCat("a slow compilation\nit took ", seconds, " s"));
  const ContextPtr context(TenonContextCreate(2));
  TENON_TRY(RunBetweenGuardBands(kernel, actual.data, context.get(), nullptr));

  options.auto_schedule = false;
  const Kernel plain = TENON_TRY(Compile(reference.func, options));
  TENON_TRY(plain.Run(reference.data.Arguments(), context.get()));
  return Compare(actual, reference, counts);
}

}  // namespace tenon::fuzz
