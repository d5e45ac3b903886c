#include "tenon/ir/gpu.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tenon/ir/span.h"
#include "tenon/support/try.h"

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
                                              "shaderSignedZeroInfNanPreserveFloat64",
                                              "shaderRoundingModeRTEFloat32",
                                              "shaderRoundingModeRTEFloat64",
                                              "subgroupShuffle",
                                              "subgroupArithmetic",
                                              "shaderIntegerDotProduct"};
constexpr std::string_view kMatrixFeature = "cooperativeMatrix:";
constexpr std::string_view kSizeFeature = "subgroupSize:";
constexpr int kMaxSide = 128;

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
features = shaderRoundingModeRTEFloat32 shaderRoundingModeRTEFloat64
features = subgroupShuffle subgroupArithmetic subgroupSize:32 shaderIntegerDotProduct
features = cooperativeMatrix:float16:16x16x16
features = cooperativeMatrix:int8:16x16x32 cooperativeMatrix:uint8:16x16x32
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
        TENON_TRY(has_device ? Set(key, value)
                             : Error(line, "expected a device's name in square brackets"));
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

  absl::Status AddMatrix(std::string_view word) {
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(word.substr(kMatrixFeature.size()), absl::MaxSplits(':', 1));
    const std::vector<std::string_view> sides = absl::StrSplit(parts.second, 'x');
    for (const DataType type : {kFloat16, kInt8, kUInt8}) {
      MatrixShape shape{type};
      if (type.name() != parts.first || sides.size() != 3 || !ReadSide(sides[0], shape.m) ||
          !ReadSide(sides[1], shape.n) || !ReadSide(sides[2], shape.k))
        continue;
      gpu_.matrices.push_back(shape);
      return absl::OkStatus();
    }
    return Error(word, "expected float16, int8 or uint8, and three powers of two",
                 "as in cooperativeMatrix:float16:16x16x16");
  }

  static bool ReadSide(std::string_view text, int64_t& side) {
    return absl::SimpleAtoi(text, &side) && side > 0 && side <= kMaxSide &&
           std::has_single_bit<uint64_t>(side);
  }

  absl::Status AddFeatures(std::string_view value) {
    for (const std::string_view word : WordsOf(value)) {
      if (word.starts_with(kMatrixFeature)) {
        TENON_TRY(AddMatrix(word));
        continue;
      }
      if (word.starts_with(kSizeFeature)) {
        gpu_.can_fix_subgroup_size = ReadSide(word.substr(kSizeFeature.size()), gpu_.subgroup_size);
        if (gpu_.can_fix_subgroup_size) continue;
        return Error(word, absl::StrCat("expected a power of two up to ", kMaxSide));
      }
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

std::string MatrixShape::name() const {
  return absl::StrCat(kMatrixFeature, operand.name(), ":", m, "x", n, "x", k);
}

std::string SubgroupSizeFeature(int64_t size) { return absl::StrCat(kSizeFeature, size); }

int64_t GpuDescription::ShuffleWidth(int64_t threads) const {
  const bool has_full_subgroups =
      can_fix_subgroup_size && threads % subgroup_size == 0 && threads <= max_workgroup_size[0];
  return has_full_subgroups && Has(GpuFeature::kSubgroupShuffle) ? subgroup_size : 1;
}

const MatrixShape* GpuDescription::MatrixFor(DataType operand) const {
  // Which part of a tile a subgroup takes depends on how many there are.
  if (!can_fix_subgroup_size || vulkan_minor < 3 ||
      !Has(operand.bits == 8 ? GpuFeature::kInt8 : GpuFeature::kInt16))
    return nullptr;
  const MatrixShape* largest = nullptr;
  for (const MatrixShape& shape : matrices) {
    if (shape.operand == operand &&
        (largest == nullptr || shape.m * shape.n * shape.k > largest->m * largest->n * largest->k))
      largest = &shape;
  }
  return largest;
}

std::optional<GpuDescription> BuiltInGpu(std::string_view name) {
  if (name == "portable") return GpuDescription();
  if (name == "nvidia") return *ParseGpuProfile(kNvidia);
  return std::nullopt;
}

absl::StatusOr<GpuDescription> ParseGpuProfile(std::string_view text, std::string_view file_name) {
  return ProfileReader(text, file_name).Read();
}

}  // namespace tenon
