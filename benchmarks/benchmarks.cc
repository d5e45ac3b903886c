// Times what has no peer: compilation, parsing, a call, and a tensor expression beside its script.
// benchmarks/suite times the kernels.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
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
#include "tenon/benchmarks/depth.h"
#include "tenon/benchmarks/timing.h"
#include "tenon/benchmarks/vulkan.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/read_script.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/semantics/argument.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/support/files.h"
#include "tenon/te/ops/ops.h"
#include "tenon/te/te.h"
#include "tenon/tests/large_scripts.h"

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
  explicit Workload(const PrimFunc& func)
      : kernel_(Build(func)),
        data_(OrExit(CallData::Prepare(func, {}, /*seed=*/1))),
        arguments_(data_.Arguments()) {}

  void Run() { ABSL_CHECK_OK(kernel_.Run(arguments_, context_.get())); }
  const float* Floats(size_t argument) const {
    return reinterpret_cast<const float*>(data_.tensor(argument).data());
  }

 private:
  Kernel kernel_;
  CallData data_;
  std::vector<Argument> arguments_;
  ContextPtr context_{TenonContextCreate(kThreads)};
};

void CallTime(benchmark::State& state) {
  Workload workload(
      Parse("@T.prim_func\ndef f(A: T.Buffer(1), B: T.Buffer(1)): B[0] = A[0] + 1\n", {}));
  for ([[maybe_unused]] auto _ : state) workload.Run();
}

// A chain of blocks of the given kinds in turn, each of which reads the one before.
std::string Chain(std::span<const std::string_view> kinds, int blocks) {
  std::string text = "@T.prim_func\ndef f(X0: T.Buffer((256, 256)), W: T.Buffer((256, 256)), ";
  absl::SubstituteAndAppend(&text, "X$0: T.Buffer((256, 256))):\n", blocks);
  for (int i = 1; i < blocks; ++i)
    absl::SubstituteAndAppend(&text, "    X$0 = T.alloc_buffer((256, 256))\n", i);
  for (int i = 0; i < blocks; ++i)
    absl::SubstituteAndAppend(&text, kinds[i % kinds.size()], i, i + 1);
  return text;
}

void CompileChain(benchmark::State& state, const std::vector<std::string_view>& kinds) {
  const std::string texts[] = {Chain(kinds, state.range(0)), Chain(kinds, 10 * state.range(0))};
  std::vector<double> seconds[2];
  for ([[maybe_unused]] auto _ : state) {
    for (const int n : {0, 1}) seconds[n].push_back(SecondsOf([&] { Build(Parse(texts[n], {})); }));
  }
  state.counters["short_ms"] = 1e3 * Median(seconds[0]);
  state.counters["ten_times_as_long"] = Median(seconds[1]) / Median(seconds[0]);
}

void CompileLarge(benchmark::State& state, const LargeScript& script) {
  const std::string text = script.make(script.count);
  for ([[maybe_unused]] auto _ : state) Build(Parse(text, {}));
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
  benchmark::RegisterBenchmark("call", CallTime);
  benchmark::RegisterBenchmark("matmul_expression_beside_script", ExpressionBesideScript)
      ->ArgNames({"M", "N", "K"})
      ->Args({1024, 1024, 1024})
      ->Args({1001, 777, 515})
      ->Args({64, 64, 64})
      ->Iterations(8)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
  constexpr std::string_view kMap =
      "    for i, j in T.grid(256, 256): X$1[i, j] = T.max(X$0[i, j] * W[i, j], 0.5)\n";
  constexpr std::string_view kStencil =
      "    for i, j in T.grid(256, 256):\n        X$1[i, j] = T.if_then_else(j > 0, X$0[i, j - 1], "
      "0.0) + X$0[i, j]\n";
  constexpr std::string_view kProduct =
      "    for i, j in T.grid(256, 256):\n        X$1[i, j] = 0\n        for k in range(256): "
      "X$1[i, j] += X$0[i, k] * W[k, j]\n";
  for (const auto& [name, kinds] :
       {std::pair("maps", std::vector{kMap}), {"mixed", {kMap, kStencil, kProduct}}}) {
    benchmark::RegisterBenchmark(absl::StrCat("chain/", name), CompileChain, kinds)
        ->ArgName("blocks")
        ->Arg(3)
        ->Arg(15)
        ->Iterations(3)
        ->Unit(benchmark::kMillisecond);
  }
  for (const std::string_view shape : {"kernels", "sequence", "sum"}) {
    benchmark::RegisterBenchmark(absl::StrCat("parse/", shape), ParseTime, shape)
        ->ArgName("lines")
        ->Arg(10000)
        ->Arg(100000)
        ->Unit(benchmark::kMillisecond);
  }
  for (const LargeScript& script : kLargeScripts)
    benchmark::RegisterBenchmark(absl::StrCat("large/", script.name), CompileLarge, script)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  std::set<std::string> kernels;
  for (const auto& file : std::filesystem::directory_iterator(kKernels))
    kernels.insert(file.path().stem());
  for (const std::string& kernel : kernels)
    benchmark::RegisterBenchmark("compile/" + kernel, CompileTime, kernel)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
}

}  // namespace
}  // namespace tenon

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  tenon::Register();
  tenon::RegisterDepthBenchmarks();
  tenon::RegisterVulkanBenchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
