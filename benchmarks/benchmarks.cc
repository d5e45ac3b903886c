// Times compilation by phase, every kernel of the suite, and the matrix product beside OpenBLAS
// and beside its tensor expression.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "benchmark/benchmark.h"
#include "cblas.h"
#include "tenon/benchmarks/timing.h"
#include "tenon/benchmarks/vulkan.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/files.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/read_script.h"
#include "tenon/driver/tensor.h"
#include "tenon/ir/argument.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/parser.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/te/lower.h"
#include "tenon/te/ops/ops.h"
#include "tenon/te/te.h"
#include "tenon/te/tensor.h"

namespace tenon {
namespace {

constexpr int kThreads = 2;
constexpr std::string_view kKernels = "benchmarks/kernels";

std::string TextOf(std::string_view kernel) {
  return OrExit(ReadFile(absl::StrCat(kKernels, "/", kernel, ".tir"), kMaxScriptBytes));
}

PrimFunc Parse(const std::string& text, const Definitions& sizes) {
  return OrExit(ReadScript(text, "kernel", sizes)).functions[0];
}

// With no schedule but the automatic one.
Kernel Build(const PrimFunc& func, CompileLog* log = nullptr) {
  LowerOptions options = OrExit(HostOptions());
  options.cpu.threads = kThreads;
  return OrExit(Compile(func, options, log));
}

void CompileTime(benchmark::State& state, const std::string& kernel) {
  const std::string text = TextOf(kernel);
  CompileLog log;
  for ([[maybe_unused]] auto _ : state)
    Build(log.times.Measure("parse", [&] { return Parse(text, {}); }), &log);
  for (const auto& [phase, milliseconds] : log.times.milliseconds()) {
    state.counters[phase + "_ms"] = {milliseconds, benchmark::Counter::kAvgIterations};
  }
}

// `size` lines of many small kernels, of one long one, or of one sum.
std::string LongScript(std::string_view shape, int size) {
  constexpr std::string_view kHead =
      "@T.prim_func\ndef f$0(A: T.Buffer((64, 64)), B: T.Buffer((64, 64))):\n";
  std::string text = absl::Substitute(kHead, "");
  if (shape == "sum") {
    text += "    B[0, 0] = (\n";
    for (int i = 0; i < size; ++i)
      absl::SubstituteAndAppend(&text, "        A[$0, 1] * $1 +\n", i % 64, i);
    return text + "        1)\n";
  }
  for (int i = 0; i < size; i += 4) {
    if (shape == "kernels" && i > 0 && i % 16 == 0) absl::SubstituteAndAppend(&text, kHead, i);
    absl::SubstituteAndAppend(&text, R"(    for i, j in T.grid(64, 64):
        with T.block("b$0"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = T.max(A[vj, vi] * $0, B[vi, vj])
)",
                              i);
  }
  return text;
}

void ParseTime(benchmark::State& state, std::string_view shape) {
  const std::string text = LongScript(shape, state.range(0));
  for ([[maybe_unused]] auto _ : state) OrExit(ParseScript(text));
}

// A compiled kernel with random inputs.
class Workload {
 public:
  explicit Workload(const PrimFunc& func) : kernel_(Build(func)) {
    CallData::Given given;
    for (const Var& size : func.sizes)
      given.emplace(size.name(), Scalar::FromInt(size.type(), kSymbolicSize));
    data_ = OrExit(CallData::Prepare(func, std::move(given), /*seed=*/1));
    arguments_ = data_.Arguments();
  }

  void Run() { ABSL_CHECK_OK(kernel_.Run(arguments_, context_.get())); }
  const float* Floats(size_t argument) const {
    return reinterpret_cast<const float*>(data_.tensor(argument).data());
  }

 private:
  static constexpr int kSymbolicSize = 197;

  Kernel kernel_;
  CallData data_;
  std::vector<Argument> arguments_;
  ContextPtr context_{TenonContextCreate(kThreads)};
};

void RunTime(benchmark::State& state, const std::string& kernel) {
  Workload workload(Parse(TextOf(kernel), {}));
  workload.Run();
  for ([[maybe_unused]] auto _ : state) workload.Run();
}

// Waits for the other side's threads to stop spinning, warms up, and times some calls.
void Sample(absl::FunctionRef<void()> call, std::vector<double>& seconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(250));
  for (int i = -2; i < 9; ++i) {
    const double elapsed = SecondsOf(call);
    if (i >= 0) seconds.push_back(elapsed);
  }
}

PrimFunc ScriptMatmul(int m, int n, int k) {
  return Parse(TextOf("matmul"),
               {{"M", absl::StrCat(m)}, {"N", absl::StrCat(n)}, {"K", absl::StrCat(k)}});
}

// The two take turns on the same inputs, so that a noisy machine slows both.
void MatmulBesideOpenBlas(benchmark::State& state) {
  const int m = state.range(0);
  const int n = state.range(1);
  const int k = state.range(2);
  Workload ours(ScriptMatmul(m, n, k));
  Tensor product = OrExit(Tensor::Zeros(kFloat32, {m, n}));
  auto* const theirs = reinterpret_cast<float*>(product.data());
  openblas_set_num_threads(kThreads);
  const auto run_theirs = [&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, ours.Floats(0), k,
                ours.Floats(1), n, 0, theirs, n);
  };
  std::vector<double> our_seconds;
  std::vector<double> their_seconds;
  for ([[maybe_unused]] auto _ : state) {
    Sample([&] { ours.Run(); }, our_seconds);
    Sample(run_theirs, their_seconds);
    state.SetIterationTime(Median(our_seconds));
  }
  for (int64_t i = 0; i < product.size(); ++i) {
    if (!(std::fabs(ours.Floats(2)[i] - theirs[i]) <= 1e-6 * k))
      return state.SkipWithError("the results differ");
  }
  const double gigaflop = 2e-9 * m * n * k;
  state.counters["tenon_gflops"] = gigaflop / Median(our_seconds);
  state.counters["openblas_gflops"] = gigaflop / Median(their_seconds);
  state.counters["ratio"] = Median(their_seconds) / Median(our_seconds);
}

void ExpressionBesideScript(benchmark::State& state) {
  const int m = state.range(0);
  const int n = state.range(1);
  const int k = state.range(2);
  const te::Tensor a = te::Placeholder({m, k}, "A");
  const te::Tensor b = te::Placeholder({k, n}, "B");
  Workload expression(OrExit(te::Lower({a, b, te::ops::Matmul(a, b)})));
  Workload script(ScriptMatmul(m, n, k));
  std::vector<double> expression_seconds;
  std::vector<double> script_seconds;
  for ([[maybe_unused]] auto _ : state) {
    Sample([&] { expression.Run(); }, expression_seconds);
    Sample([&] { script.Run(); }, script_seconds);
    state.SetIterationTime(Median(expression_seconds));
  }
  if (!std::equal(script.Floats(2), script.Floats(2) + int64_t{m} * n, expression.Floats(2)))
    return state.SkipWithError("the results differ");
  state.counters["ratio"] = Median(script_seconds) / Median(expression_seconds);
}

void Register() {
  for (const auto& [name, function] :
       {std::pair("matmul_beside_openblas", MatmulBesideOpenBlas),
        std::pair("matmul_expression_beside_script", ExpressionBesideScript)}) {
    benchmark::RegisterBenchmark(name, function)
        ->ArgNames({"M", "N", "K"})
        ->Args({1024, 1024, 1024})
        ->Args({1001, 777, 515})
        ->Args({64, 64, 64})
        ->Iterations(8)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
  for (const std::string_view shape : {"kernels", "sequence", "sum"}) {
    benchmark::RegisterBenchmark(absl::StrCat("parse/", shape), ParseTime, shape)
        ->ArgName("lines")
        ->Arg(10000)
        ->Arg(100000)
        ->Unit(benchmark::kMillisecond);
  }
  std::set<std::string> kernels;
  for (const auto& file : std::filesystem::directory_iterator(kKernels))
    kernels.insert(file.path().stem());
  for (const auto& [prefix, function] :
       {std::pair("compile/", CompileTime), std::pair("run/", RunTime)}) {
    for (const std::string& kernel : kernels) {
      benchmark::RegisterBenchmark(prefix + kernel, function, kernel)
          ->UseRealTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
}

}  // namespace
}  // namespace tenon

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("openblas_kernels", openblas_get_corename());
  tenon::Register();
  tenon::RegisterVulkanBenchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
