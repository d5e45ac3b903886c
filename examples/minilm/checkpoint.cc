#include "tenon/examples/minilm/checkpoint.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"

namespace minilm {
namespace {

using nlohmann::json;

// Far past any model, and small enough that no product of two wraps.
constexpr int64_t kMaxSetting = 1 << 24;

absl::Status Fault(const std::string& path, std::string_view what) {
  return absl::InvalidArgumentError(absl::StrCat(path, ": error: ", what));
}

absl::Status ReadFile(const std::string& path, std::string& bytes) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return Fault(path, error.message());
  bytes.resize(size);
  return std::ifstream(path, std::ios::binary)
                 .read(bytes.data(), static_cast<std::streamsize>(size))
             ? absl::OkStatus()
             : Fault(path, "cannot read it");
}

}  // namespace

absl::StatusOr<Checkpoint> Checkpoint::Read(const std::string& folder) {
  Checkpoint checkpoint;
  checkpoint.path_ = folder + "/model.safetensors";
  absl::Status status = checkpoint.ReadConfig(folder + "/config.json");
  if (status.ok()) status = checkpoint.ReadWeights();
  if (!status.ok()) return status;
  return checkpoint;
}

absl::Status Checkpoint::ReadConfig(const std::string& path) try {
  std::string text;
  if (absl::Status status = ReadFile(path, text); !status.ok()) return status;
  const json settings = json::parse(text);
  for (const auto& [key, member] : {std::pair("num_hidden_layers", &Config::layers),
                                    {"hidden_size", &Config::width},
                                    {"num_attention_heads", &Config::heads},
                                    {"intermediate_size", &Config::inner_width},
                                    {"vocab_size", &Config::vocabulary},
                                    {"max_position_embeddings", &Config::positions},
                                    {"type_vocab_size", &Config::token_types}}) {
    const json& value = settings.at(key);
    if (!value.is_number_integer() || value < 1 || value > kMaxSetting)
      return Fault(path,
                   absl::StrCat("'", key, "' must be a whole number from 1 to ", kMaxSetting));
    config_.*member = value.get<int64_t>();
  }
  config_.epsilon = settings.at("layer_norm_eps").get<double>();
  if (settings.value("hidden_act", "gelu") != "gelu")
    return Fault(path, "'hidden_act' must be \"gelu\"");
  return absl::OkStatus();
} catch (const json::exception& error) {
  return Fault(path, error.what());
}

// The length of a JSON header in 8 bytes, the header, and then the tensors.
absl::Status Checkpoint::ReadWeights() try {
  if (absl::Status status = ReadFile(path_, bytes_); !status.ok()) return status;
  uint64_t length = 0;
  std::memcpy(&length, bytes_.data(), std::min(sizeof length, bytes_.size()));
  if (bytes_.size() < sizeof length || length > bytes_.size() - sizeof length)
    return Fault(path_, "it ends before its header does");
  const uint64_t start = sizeof length + length;
  const json header = json::parse(std::string_view(bytes_).substr(sizeof length, length));
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__" || entry.at("dtype") != "F32") continue;
    const auto shape = entry.at("shape").get<std::vector<int64_t>>();
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<uint64_t, uint64_t>>();
    const double bytes = absl::c_accumulate(shape, 1.0 * sizeof(float), std::multiplies<>());
    if (begin > end || end > bytes_.size() - start || bytes != static_cast<double>(end - begin))
      return Fault(path_,
                   absl::StrCat("the bytes of '", name, "' do not fit its shape or the file"));
    float_tensors_[name] = {shape, start + begin};
  }
  if (config_.layers > std::ssize(float_tensors_))
    return Fault(path_, "it has fewer float32 tensors than the model has layers");
  return absl::OkStatus();
} catch (const json::exception& error) {
  return Fault(path_, error.what());
}

absl::StatusOr<DLTensor> Checkpoint::Find(const std::string& name) {
  const auto found = float_tensors_.find(name);
  if (found == float_tensors_.end())
    return Fault(path_, absl::StrCat("it has no float32 tensor '", name, "'"));
  auto& [shape, offset] = found->second;
  return DLTensor{
      bytes_.data(), {kDLCPU, 0}, static_cast<int>(shape.size()), {kDLFloat, 32, 1}, shape.data(),
      nullptr,       offset};
}

}  // namespace minilm
