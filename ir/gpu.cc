#include "tenon/ir/gpu.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tenon/ir/span.h"
#include "tenon/ir/try.h"

namespace tenon {
namespace {

constexpr int kProfileFormat = 1;
constexpr std::string_view kFormatKey = "tenon_gpu_profile";

constexpr std::string_view kFeatureNames[] = {"shaderInt8",
                                              "shaderInt16",
                                              "shaderInt64",
                                              "shaderFloat64",
                                              "storageBuffer8BitAccess",
                                              "storageBuffer16BitAccess",
                                              "shaderBufferInt64Atomics",
                                              "shaderSharedInt64Atomics",
                                              "shaderSignedZeroInfNanPreserveFloat32",
                                              "shaderSignedZeroInfNanPreserveFloat64"};

// What NVIDIA's GPUs have had since Turing.
constexpr std::string_view kNvidia = R"(tenon_gpu_profile = 1
[nvidia]
vulkan = 1.3
subgroup_size = 32
max_invocations = 1024
max_workgroup_size = 1024 1024 64
max_workgroups = 2147483647 65535 65535
max_shared_bytes = 49152
max_push_constant_bytes = 256
max_storage_buffers = 1048576
features = shaderInt8 shaderInt16 shaderInt64 shaderFloat64
features = storageBuffer8BitAccess storageBuffer16BitAccess
features = shaderBufferInt64Atomics shaderSharedInt64Atomics
features = shaderSignedZeroInfNanPreserveFloat32 shaderSignedZeroInfNanPreserveFloat64
)";

std::vector<std::string_view> WordsOf(std::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

class ProfileReader {
 public:
  ProfileReader(std::string_view text, std::string_view name)
      : source_(std::make_shared<const Source>(Source{std::string(name), std::string(text)})) {}

  absl::StatusOr<GpuDescription> Read() {
    const std::string_view text = absl::StripPrefix(source_->text, "\xEF\xBB\xBF");
    bool has_format = false;
    bool has_device = false;
    for (std::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
      line = absl::StripAsciiWhitespace(line);
      if (line.empty() || line.starts_with('#')) continue;
      const std::pair<std::string_view, std::string_view> entry =
          absl::StrSplit(line, absl::MaxSplits('=', 1));
      const std::string_view key = absl::StripAsciiWhitespace(entry.first);
      const std::string_view value = entry.second.empty()
                                         ? line.substr(line.size())
                                         : absl::StripAsciiWhitespace(entry.second);
      if (!std::exchange(has_format, true)) {
        TENON_TRY(CheckFormat(key, value));
      } else if (line.starts_with('[') && line.ends_with(']')) {
        if (std::exchange(has_device, true)) break;
        gpu_.name = line.substr(1, line.size() - 2);
      } else {
        TENON_TRY(has_device ? Set(key, value) : Error(line, "expected a device's name in square brackets"));
      }
    }
    if (!has_device)
      return Error(text.substr(0, 0), "this profile describes no device",
                   "write one with: tenon devices -o FILE");
    return gpu_;
  }

 private:
  absl::Status Error(std::string_view part, std::string_view message,
                     std::string_view hint = "") const {
    const auto begin = static_cast<uint32_t>(part.data() - source_->text.data());
    return ErrorAt({source_, begin, static_cast<uint32_t>(begin + part.size())}, message, hint);
  }

  absl::Status CheckFormat(std::string_view key, std::string_view value) const {
    if (key != kFormatKey)
      return Error(
          key, absl::StrCat("a GPU profile starts with '", kFormatKey, " = ", kProfileFormat, "'"),
          "write one with: tenon devices -o FILE");
    if (value == absl::StrCat(kProfileFormat)) return absl::OkStatus();
    return Error(value, absl::StrCat("this release reads profiles of format ", kProfileFormat));
  }

  absl::Status Set(std::string_view key, std::string_view value) {
    const std::pair<std::string_view, std::span<int64_t>> limits[] = {
        {"subgroup_size", {&gpu_.subgroup_size, 1}},
        {"max_invocations", {&gpu_.max_invocations, 1}},
        {"max_workgroup_size", gpu_.max_workgroup_size},
        {"max_workgroups", gpu_.max_workgroups},
        {"max_shared_bytes", {&gpu_.max_shared_bytes, 1}},
        {"max_push_constant_bytes", {&gpu_.max_push_constant_bytes, 1}},
        {"max_storage_buffers", {&gpu_.max_storage_buffers, 1}}};
    for (const auto& [name, numbers] : limits) {
      if (key == name) return SetNumbers(value, numbers);
    }
    if (key == "features") return AddFeatures(value);
    if (key == "type") {
      gpu_.is_software = value == "software";
      constexpr std::string_view kTypes[] = {"discrete", "integrated", "virtual", "other",
                                             "software"};
      return absl::c_linear_search(kTypes, value)
                 ? absl::OkStatus()
                 : Error(value, absl::StrCat("expected one of: ", absl::StrJoin(kTypes, ", ")));
    }
    if (key != "vulkan") return Error(key, absl::StrCat("a GPU profile has no '", key, "'"));
    if (!value.starts_with("1.") || !absl::SimpleAtoi(value.substr(2), &gpu_.vulkan_minor) ||
        gpu_.vulkan_minor < 1)
      return Error(value, "expected a version from 1.1 on");
    gpu_.vulkan_minor = std::min(gpu_.vulkan_minor, 3);
    return absl::OkStatus();
  }

  absl::Status SetNumbers(std::string_view value, std::span<int64_t> numbers) const {
    const std::vector<std::string_view> words = WordsOf(value);
    if (words.size() != numbers.size())
      return Error(value, absl::StrCat("expected ", numbers.size(), " number(s)"));
    for (size_t i = 0; i < words.size(); ++i) {
      if (!absl::SimpleAtoi(words[i], &numbers[i]) || numbers[i] < 1 || numbers[i] > UINT32_MAX)
        return Error(words[i], absl::StrCat("expected a number from 1 to ", UINT32_MAX));
    }
    return absl::OkStatus();
  }

  absl::Status AddFeatures(std::string_view value) {
    for (const std::string_view word : WordsOf(value)) {
      const auto* found = absl::c_find(kFeatureNames, word);
      if (found == std::end(kFeatureNames))
        return Error(word, absl::StrCat("unknown feature '", word, "'"),
                     absl::StrCat("choose from: ", absl::StrJoin(kFeatureNames, ", ")));
      gpu_.features.insert(static_cast<GpuFeature>(found - kFeatureNames));
    }
    return absl::OkStatus();
  }

  std::shared_ptr<const Source> source_;
  GpuDescription gpu_;
};

}  // namespace

std::string_view NameOf(GpuFeature feature) { return kFeatureNames[static_cast<int>(feature)]; }

std::optional<GpuDescription> BuiltInGpu(std::string_view name) {
  if (name == "portable") return GpuDescription();
  if (name == "nvidia") return *ParseGpuProfile(kNvidia);
  return std::nullopt;
}

absl::StatusOr<GpuDescription> ParseGpuProfile(std::string_view text, std::string_view file_name) {
  return ProfileReader(text, file_name).Read();
}

}  // namespace tenon
