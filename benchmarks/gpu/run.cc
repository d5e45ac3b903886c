// Usage: run [conformance] [KERNEL...] [MODEL...]
// Checks the kernels and models of a bundle, and prints for each candidate the kernel, its label,
// its milliseconds and its tensors.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/benchmarks/gpu/bundled.h"
#include "tenon/benchmarks/timing.h"
#include "tenon/driver/call.h"
#include "tenon/driver/data/resident_tensor.h"
#include "tenon/driver/data/tensor.h"
#include "tenon/driver/device.h"
#include "tenon/driver/kernel.h"
#include "tenon/driver/read_script.h"
#include "tenon/driver/verify.h"
#include "tenon/ir/function.h"
#include "tenon/runtime/context.h"
#include "tenon/support/try.h"
#include "tenon/tests/conformance_cases.h"
#include "tenon/tests/support.h"

namespace tenon {
namespace {

constexpr int kTurns = 9;
constexpr double kTurnSeconds = 0.02;
constexpr int kMostCallsInTurn = 100;

Kernel KernelOf(const PrimFunc& func, const Candidate& candidate) {
  return KernelAt(func, {reinterpret_cast<void*>(candidate.entry), [](void* /*code*/) {}});
}

// Returns whether all that were compiled are right.
bool CheckConformance(VulkanRunner& vulkan, const std::vector<Bundled>& bundle) {
  int passed = 0;
  int failed = 0;
  int left_out = 0;
  for (const ConformanceCase& each : ConformanceCases()) {
    const Bundled& bundled =
        *absl::c_find_if(bundle, [&](const Bundled& other) { return other.name == each.name; });
    if (bundled.candidates.empty()) {
      std::cerr << "left out: " << each.name << ": " << bundled.refusal << "\n";
      ++left_out;
      continue;
    }
    CallData call = each.Inputs();
    absl::Status status =
        KernelOf(each.func, bundled.candidates[0]).RunFromHost(call.Arguments(), vulkan.context());
    status.Update(ToStatus(vulkan.stream().Finish()));
    const std::string fault =
        status.ok() ? each.Fault(call, /*is_from_vulkan=*/true) : MessageOf(status);
    if (!fault.empty()) std::cerr << "WRONG: " << each.name << ": " << fault << "\n";
    ++(fault.empty() ? passed : failed);
  }
  std::cerr << "conformance: " << passed << " passed, " << failed << " failed, " << left_out
            << " need features that the profile lacks\n";
  return failed == 0;
}

// Of one call, by the device's clock.
absl::StatusOr<double> MedianSeconds(VulkanRunner& vulkan, const Kernel& kernel,
                                     const DeviceCall& call) {
  std::vector<double> turns;
  for (int calls = 1; turns.size() < kTurns;) {
    absl::Status status;
    vulkan::Result<double> seconds = vulkan.stream().Time([&] {
      for (int i = 0; i < calls; ++i) status.Update(kernel.Run(call.arguments(), vulkan.context()));
      return vulkan::Status();
    });
    TENON_TRY(status);
    TENON_TRY(ToStatus(seconds.status()));
    turns.push_back(*seconds / calls);
    calls = static_cast<int>(std::clamp<double>(kTurnSeconds / turns.back(), 1, kMostCallsInTurn));
  }
  return Median(turns);
}

absl::StatusOr<double> CheckAndTime(VulkanRunner& vulkan, const PrimFunc& func,
                                    const Candidate& candidate, const CallData& inputs,
                                    const CallData& expected) {
  const Kernel kernel = KernelOf(func, candidate);
  CallData call = TENON_TRY(inputs.Copy());
  DeviceCall on_device =
      TENON_TRY(DeviceCall::Upload(func.params, call.Arguments(), vulkan.context()));
  TENON_TRY(vulkan.Run(kernel, on_device.arguments()));
  TENON_TRY(on_device.Download(OutputsOf(func)));
  for (const size_t output : OutputsOf(func)) {
    if (!Agree(call.tensor(output), expected.tensor(output), /*is_exact=*/false))
      return absl::DataLossError("its result is not the CPU's");
  }
  return MedianSeconds(vulkan, kernel, on_device);
}

// Prints a line for each candidate. Returns whether all are right.
bool RunWorkload(VulkanRunner& vulkan, const Bundled& workload) {
  const PrimFunc func = Must(ReadScript(workload.script)).functions[0];
  const CallData inputs = Must(CallData::Prepare(func, {}, /*seed=*/1));
  CallData expected = Must(inputs.Copy());
  ABSL_CHECK_OK(KernelOf(func, workload.candidates[0])
                    .Run(expected.Arguments(), ContextPtr(TenonContextCreate(0)).get()));
  std::string tensors;
  for (size_t i = 0; i < func.params.size(); ++i)
    absl::StrAppend(&tensors, "\t",
                    DescribeArray(inputs.tensor(i).dtype(), inputs.tensor(i).shape()));
  bool is_right = true;
  for (const Candidate& candidate : std::span(workload.candidates).subspan(1)) {
    const absl::StatusOr<double> seconds = CheckAndTime(vulkan, func, candidate, inputs, expected);
    is_right &= seconds.ok();
    if (seconds.ok()) {
      std::cout << workload.name << "\t" << candidate.label << "\t" << *seconds * 1e3 << tensors
                << "\n"
                << std::flush;
    } else {
      std::cerr << "WRONG: " << workload.name << ", " << candidate.label << ": "
                << MessageOf(seconds) << "\n";
    }
  }
  return is_right;
}

// The largest difference, as a share of the largest element. It is NaN if an element is.
double DifferenceOf(const Tensor& actual, const Tensor& expected) {
  double largest = 0;
  double difference = 0;
  for (int64_t i = 0; i < expected.size(); ++i) {
    const double value = expected.Get(i).ToDouble();
    const double gap = std::abs(actual.Get(i).ToDouble() - value);
    if (std::isnan(gap)) return gap;
    largest = std::max(largest, std::abs(value));
    difference = std::max(difference, gap);
  }
  return difference / largest;
}

// Prints a line with the model's time and its input.
absl::Status RunModel(VulkanRunner& vulkan, const BundledModel& model) {
  const PrimFunc func = TENON_TRY(ReadScript(model.script)).functions[0];
  PrimFunc own = func;
  own.params.resize(model.arguments);
  const size_t output = model.arguments - 1;
  CallData call = TENON_TRY(CallData::Prepare(func, {}, /*seed=*/1));
  CallData expected = TENON_TRY(call.Copy());
  const ContextPtr cpu(TenonContextCreate(0));
  std::vector<Argument> own_arguments = expected.Arguments();
  own_arguments.resize(model.arguments);
  TENON_TRY(KernelOf(own, model.reference).Run(own_arguments, cpu.get()));

  TENON_TRY(KernelOf(func, model.prepare).Run(call.Arguments(), cpu.get()));
  const Kernel kernel = KernelOf(func, model.run);
  DeviceCall on_device =
      TENON_TRY(DeviceCall::Upload(func.params, call.Arguments(), vulkan.context()));
  TENON_TRY(vulkan.Run(kernel, on_device.arguments()));
  TENON_TRY(on_device.Download({output}));
  const double difference = DifferenceOf(call.tensor(output), expected.tensor(output));
  std::cerr << model.name << ": differs from the CPU by " << difference << "\n";
  if (!(difference <= model.tolerance)) return absl::DataLossError("its result is not the CPU's");
  const double seconds = TENON_TRY(MedianSeconds(vulkan, kernel, on_device));
  std::cout << model.name << "\tmodel\t" << seconds * 1e3 << "\t"
            << DescribeArray(call.tensor(0).dtype(), call.tensor(0).shape()) << "\n"
            << std::flush;
  return absl::OkStatus();
}

int Main(const std::vector<std::string>& only) {
  const absl::StatusOr<std::unique_ptr<VulkanRunner>> opened = VulkanRunner::Open();
  if (!opened.ok()) {
    std::cerr << MessageOf(opened) << "\n";
    return 1;
  }
  VulkanRunner& vulkan = **opened;
  std::cerr << "device: " << vulkan.gpu().name << "\n";
  const auto is_wanted = [&](const char* name) {
    return only.empty() || absl::c_linear_search(only, name);
  };
  const std::vector<Bundled> bundle = BundledKernels();
  bool is_right = !is_wanted("conformance") || CheckConformance(vulkan, bundle);
  for (const Bundled& each : bundle) {
    if (each.script != nullptr && is_wanted(each.name)) is_right &= RunWorkload(vulkan, each);
  }
  for (const BundledModel& each : BundledModels()) {
    const absl::Status status = is_wanted(each.name) ? RunModel(vulkan, each) : absl::OkStatus();
    if (!status.ok()) std::cerr << "WRONG: " << each.name << ": " << MessageOf(status) << "\n";
    is_right &= status.ok();
  }
  return is_right ? 0 : 1;
}

}  // namespace

}  // namespace tenon

int main(int argc, char** argv) { return tenon::Main({argv + 1, argv + argc}); }
