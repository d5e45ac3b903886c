#include "tenon/driver/cli/targets.h"

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tenon/codegen/llvm/cpu.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/script/parser.h"
#include "tenon/ir/span.h"
#include "tenon/runtime/abi.h"
#include "tenon/runtime/context.h"
#include "tenon/runtime/vulkan/device.h"
#include "tenon/runtime/vulkan/result.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/files.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/schedule.h"
#include "tenon/transforms/schedule/schedule_text.h"

namespace tenon::cli {
namespace {

constexpr size_t kMaxProfileBytes = 1 << 20;

absl::StatusOr<std::string> ReadSchedule(const std::string& name) {
  if (std::error_code error; !std::filesystem::exists(name, error))
    return UsageError(absl::StrCat("--schedule: there is no file '", name, "'"),
                      "choose from auto, none, or a file of steps");
  return ReadFile(name, kMaxScriptBytes);
}

absl::StatusOr<GpuDescription> ReadGpu(const std::string& name) {
  if (std::optional<GpuDescription> gpu = BuiltInGpu(name)) return *std::move(gpu);
  if (std::error_code error; !std::filesystem::exists(name, error)) {
    return UsageError(absl::StrCat("--gpu: there is no profile or file '", name, "'"),
                      "choose from portable, nvidia, or a file that `tenon devices -o FILE` wrote");
  }
  const std::string text = TENON_TRY(ReadFile(name, kMaxProfileBytes));
  if (text.size() > kMaxProfileBytes)
    return ErrorAt({}, absl::StrCat("'", name, "' is too long to be a GPU profile"));
  return ParseGpuProfile(text, name);
}

}  // namespace

absl::StatusOr<Machine> SetUpMachine(const Options& options, std::ostream& err) {
  Machine machine;
  for (const std::string& name : options.cpus) {
    const absl::StatusOr<CpuDescription> cpu = DescribeCpu(name);
    if (!cpu.ok())
      return EditDiagnostics(cpu.status(),
                             [](Diagnostic& each) { each.kind = Diagnostic::kBadUsage; });
    machine.cpus.push_back(*cpu);
    machine.cpus.back().threads = options.threads > 0 ? options.threads : TenonDefaultThreads();
  }
  machine.lowering = {machine.cpus[0], options.strict_fp, options.schedule == "auto",
                      options.passes};
  machine.lowering.unchecked = options.unchecked;
  machine.lowering.typical_sizes = {options.typical_sizes};
  machine.lowering.profile = options.profile;
  machine.lowering.verify_each = options.verify_each;
  machine.lowering.explain = options.explain;
  if (options.schedule != "auto" && options.schedule != "none") {
    machine.lowering.schedule =
        [name = options.schedule, text = TENON_TRY(ReadSchedule(options.schedule))](
            Schedule& schedule) { return ApplyScheduleText(text, name, schedule); };
  }
  if (options.target != "vulkan" || options.command == Command::kPrint) return machine;

  if (!options.gpu.empty()) machine.lowering.gpu = TENON_TRY(ReadGpu(options.gpu));
  if (machine.lowering.gpu && options.command != Command::kRun &&
      options.command != Command::kBench && options.command != Command::kTune)
    return machine;
  machine.vulkan = TENON_TRY(VulkanRunner::Open(DeviceOptionsFromEnvironment()));
  const GpuDescription& gpu = machine.vulkan->gpu();
  if (!machine.lowering.gpu) machine.lowering.gpu = gpu;
  err << "note: using "
      << (gpu.is_software ? "the software Vulkan device '" : "the Vulkan device '") << gpu.name
      << (gpu.is_software ? "', as there is no GPU\n" : "'\n");
  return machine;
}

absl::StatusOr<std::string> DescribeMachine(std::ostream& err) {
  const CpuDescription cpu = TENON_TRY(DescribeCpu());
  std::vector<std::string_view> features;
  for (std::string_view feature : absl::StrSplit(cpu.features, ',')) {
    if (absl::ConsumePrefix(&feature, "+")) features.push_back(feature);
  }
  const std::string text = absl::StrCat(
      "# CPU: ", cpu.name, ", ", TenonDefaultThreads(), " threads, vectors of ",
      cpu.vector_bytes * 8, " bits, ", cpu.l1_bytes >> 10, " KiB of L1 and ", cpu.l2_bytes >> 10,
      " KiB of L2 a core\n# Its features: ", absl::StrJoin(features, " "),
      "\n\n# Vulkan devices, the best first. Saved to a file, this is a profile for --gpu.\n");
  vulkan::Result<std::string> profile = vulkan::DescribeDevices(DeviceOptionsFromEnvironment());
  if (profile.ok()) return text + *profile;
  err << "note: " << profile.status().message << "\n";
  return text + "# There are none.\n";
}

}  // namespace tenon::cli
