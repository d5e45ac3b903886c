#include "tenon/benchmarks/vulkan.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/log/absl_check.h"
#include "benchmark/benchmark.h"
#include "tenon/benchmarks/timing.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/codegen/spirv/codegen.h"
#include "tenon/codegen/spirv/validate.h"
#include "tenon/driver/call.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/device.h"
#include "tenon/driver/lower.h"
#include "tenon/driver/read_script.h"
#include "tenon/driver/software_device.h"
#include "tenon/ir/function.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/script/parser.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/vulkan/result.h"
#include "tenon/runtime/vulkan/stream.h"
#include "tenon/support/files.h"
#include "tenon/transforms/gpu/split_host_device.h"

namespace tenon {
namespace {

constexpr int kDispatchesInBatch = 256;

void Check(const vulkan::Status& status) { ABSL_CHECK(status.ok()) << status.message; }

TenonRange Allocate(vulkan::Stream& stream, uint64_t bytes) {
  vulkan::Result<TenonRange> range = stream.Allocate(bytes);
  Check(range.status());
  return *range;
}

// Times the calls in turns, so that a noisy machine slows them all. The first is the benchmark's
// own time.
std::vector<double> MedianSeconds(benchmark::State& state,
                                  const std::vector<std::function<void()>>& calls) {
  std::vector<std::vector<double>> samples(calls.size());
  for (const auto& warm_up : calls) warm_up();
  for ([[maybe_unused]] auto _ : state) {
    for (size_t i = 0; i < calls.size(); ++i) samples[i].push_back(SecondsOf(calls[i]));
    state.SetIterationTime(samples.front().back());
  }
  std::vector<double> medians(calls.size());
  absl::c_transform(samples, medians.begin(), Median);
  return medians;
}

void GenerateTiledMatmul(benchmark::State& state) {
  const PrimFunc func =
      OrExit(ReadScript(OrExit(ReadFile("examples/matmul_tiled.tir", kMaxScriptBytes))))
          .functions[0];
  const LowerOptions options{.gpu = BuiltInGpu("nvidia")};
  const auto lower = [&] {
    CompileLog log;
    return OrExit(SplitHostDevice(OrExit(Lower(func, options, log)), *options.gpu)).kernels[0];
  };
  const PrimFunc kernel = lower();
  Shader shader;
  const std::vector<double> seconds = MedianSeconds(
      state, {[&] { shader = OrExit(GenerateShader(kernel, {*options.gpu})); }, lower,
              [&] { ABSL_CHECK_OK(ValidateSpirv({shader->words, shader->word_count}, 3)); }});
  state.counters["generate_ms"] = seconds[0] * 1e3;
  state.counters["lower_ms"] = seconds[1] * 1e3;
  state.counters["validate_ms"] = seconds[2] * 1e3;
  state.counters["words"] = shader->word_count;
}

// A kernel that does next to nothing, called through its checked entry.
void DispatchOverhead(benchmark::State& state) {
  const std::unique_ptr<VulkanRunner> runner = OrExit(VulkanRunner::Open(WithSoftwareDevice()));
  state.SetLabel(runner->gpu().name);
  const PrimFunc func =
      OrExit(ReadScript("@T.prim_func\ndef f(A: T.Buffer(1)): A[0] += 1")).functions[0];
  const Kernel kernel = OrExit(Compile(func, {.cpu = OrExit(DescribeCpu()), .gpu = runner->gpu()}));
  CallData call = OrExit(CallData::Prepare(func, {}, 1));
  const DeviceCall on_device =
      OrExit(DeviceCall::Upload(func.params, call.Arguments(), runner->context()));
  const auto record = [&](int count) {
    for (int i = 0; i < count; ++i)
      ABSL_CHECK_OK(kernel.Run(on_device.arguments(), runner->context()));
  };
  const auto finish = [&] { Check(runner->stream().Finish()); };
  const std::vector<double> seconds =
      MedianSeconds(state, {[&] {
                              record(1);
                              finish();
                            },
                            [&] { record(kDispatchesInBatch); }, finish});
  state.counters["alone_us"] = seconds[0] * 1e6;
  state.counters["record_us"] = seconds[1] * 1e6 / kDispatchesInBatch;
  state.counters["batched_us"] = (seconds[1] + seconds[2]) * 1e6 / kDispatchesInBatch;
}

void TransferBesideMemcpy(benchmark::State& state) {
  const std::unique_ptr<VulkanRunner> runner = OrExit(VulkanRunner::Open(WithSoftwareDevice()));
  state.SetLabel(runner->gpu().name);
  vulkan::Stream& stream = runner->stream();
  const std::string sent(state.range(0), 'x');
  std::string received(sent.size(), '.');
  std::string copied(sent.size(), '.');
  const TenonRange range = Allocate(stream, sent.size());
  const auto upload = [&] {
    Check(stream.Upload(sent.data(), range));
    Check(stream.Finish());
  };
  const std::vector<double> seconds =
      MedianSeconds(state, {upload, [&] { Check(stream.Download(range, received.data())); },
                            [&] { std::memcpy(copied.data(), sent.data(), sent.size()); }});
  if (received != copied) return state.SkipWithError("the bytes differ");
  state.counters["upload_gbps"] = 1e-9 * sent.size() / seconds[0];
  state.counters["download_gbps"] = 1e-9 * sent.size() / seconds[1];
  state.counters["upload_ratio"] = seconds[2] / seconds[0];
  state.counters["download_ratio"] = seconds[2] / seconds[1];
}

}  // namespace

void RegisterVulkanBenchmarks() {
  for (auto* each :
       {benchmark::RegisterBenchmark("vulkan/generate_tiled_matmul", GenerateTiledMatmul),
        benchmark::RegisterBenchmark("vulkan/dispatch_overhead", DispatchOverhead),
        benchmark::RegisterBenchmark("vulkan/transfer_beside_memcpy", TransferBesideMemcpy)
            ->ArgName("bytes")
            ->Arg(1 << 20)
            ->Arg(64 << 20)}) {
    each->Iterations(50)->UseManualTime()->Unit(benchmark::kMillisecond);
  }
}

}  // namespace tenon
