#include "tenon/examples/minilm/encoder.h"

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <numbers>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tenon/examples/minilm/checkpoint.h"
#include "tenon/examples/minilm/machine.h"
#include "tenon/examples/minilm/model.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/tests/support.h"

namespace minilm {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;
using Row = std::vector<double>;
using Rows = std::vector<Row>;

constexpr Config kSmall{
    .layers = 2, .width = 24, .heads = 3, .inner_width = 52, .vocabulary = 50, .positions = 40};

// A folder with random weights, and the same model in plain loops.
class EncoderTest : public testing::Test {
 protected:
  void SetUp() override {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> draw(-0.5, 0.5);
    const tenon::PrimFunc model = tenon::Must(DefineModel(kSmall));
    for (const tenon::Param& param : std::span(model.params).subspan(kFirstWeight)) {
      json& entry = header_[param.name()] = {{"dtype", "F32"}};
      size_t count = 1;
      for (const tenon::Expr& extent : param.buffer->shape) {
        entry["shape"].push_back(tenon::AsInt(extent).value_or(0));
        count *= tenon::AsInt(extent).value_or(0);
      }
      std::vector<float>& values = weights_[param.name()] = std::vector<float>(count);
      absl::c_generate(values, [&] { return draw(random); });
      entry["data_offsets"] = {data_.size(), data_.size() + count * sizeof(float)};
      data_.append(reinterpret_cast<const char*>(values.data()), count * sizeof(float));
    }
  }

  absl::StatusOr<Encoder> Load(Machine& machine) const {
    const fs::path folder = testing::TempDir();
    std::ofstream(folder / "config.json") << config_;
    const std::string header = header_.dump();
    const uint64_t length = header.size();
    std::ofstream(folder / "model.safetensors")
            .write(reinterpret_cast<const char*>(&length), sizeof length)
        << header << data_;
    absl::StatusOr<Checkpoint> checkpoint = Checkpoint::Read(folder);
    if (!checkpoint.ok()) return checkpoint.status();
    return Encoder::Create(*checkpoint, machine.options, machine.context.get());
  }

  Rows Linear(const Rows& x, const std::string& name) {
    const std::vector<float>& bias = weights_[name + ".bias"];
    Rows y(x.size(), Row(bias.begin(), bias.end()));
    for (size_t t = 0; t < x.size(); ++t) {
      const float* row = weights_[name + ".weight"].data();
      for (double& sum : y[t])
        sum = std::inner_product(x[t].begin(), x[t].end(), std::exchange(row, row + x[t].size()),
                                 sum);
    }
    return y;
  }

  Rows NormOfSum(Rows x, const Rows& y, const std::string& name) {
    for (size_t t = 0; t < x.size(); ++t) {
      Row& row = x[t];
      absl::c_transform(row, y[t], row.begin(), std::plus<>());
      const double mean = absl::c_accumulate(row, 0.0) / kSmall.width;
      const double variance = absl::c_inner_product(row, row, 0.0) / kSmall.width - mean * mean;
      for (size_t c = 0; c < row.size(); ++c)
        row[c] = (row[c] - mean) / std::sqrt(variance) * weights_[name + ".LayerNorm.weight"][c] +
                 weights_[name + ".LayerNorm.bias"][c];
    }
    return x;
  }

  Rows Attend(const Rows& x, const std::string& name) {
    const Rows query = Linear(x, name + ".query");
    const Rows key = Linear(x, name + ".key");
    const Rows value = Linear(x, name + ".value");
    constexpr int kSize = kSmall.width / kSmall.heads;
    Rows y(x.size(), Row(kSmall.width));
    for (size_t t = 0; t < x.size(); ++t) {
      for (int c = 0; c < kSmall.width; ++c) {
        const int head = c - c % kSize;
        double total = 0;
        for (size_t u = 0; u < x.size(); ++u) {
          const double* from = &query[t][head];
          const double share = std::exp(std::inner_product(from, from + kSize, &key[u][head], 0.0) /
                                        std::sqrt(kSize));
          total += share;
          y[t][c] += share * value[u][c];
        }
        y[t][c] /= total;
      }
    }
    return y;
  }

  Row Expected(const Sentence& ids) {
    Rows x(ids.size(), Row(kSmall.width));
    Rows places = x;
    for (size_t t = 0; t < ids.size(); ++t) {
      for (int c = 0; c < kSmall.width; ++c) {
        x[t][c] = weights_["embeddings.word_embeddings.weight"][ids[t] * kSmall.width + c] +
                  weights_["embeddings.token_type_embeddings.weight"][c];
        places[t][c] = weights_["embeddings.position_embeddings.weight"][t * kSmall.width + c];
      }
    }
    x = NormOfSum(x, places, "embeddings");
    for (int n = 0; n < kSmall.layers; ++n) {
      const std::string name = absl::StrCat("encoder.layer.", n);
      x = NormOfSum(x,
                    Linear(Attend(x, name + ".attention.self"), name + ".attention.output.dense"),
                    name + ".attention.output");
      Rows inner = Linear(x, name + ".intermediate.dense");
      for (Row& row : inner) {
        for (double& each : row) each *= (1 + std::erf(each / std::numbers::sqrt2)) / 2;
      }
      x = NormOfSum(x, Linear(inner, name + ".output.dense"), name + ".output");
    }
    Row mean(kSmall.width);
    for (const Row& row : x) {
      for (size_t c = 0; c < row.size(); ++c) mean[c] += row[c] / x.size();
    }
    return mean;
  }

  json config_ = {
      {"num_hidden_layers", kSmall.layers},    {"hidden_size", kSmall.width},
      {"num_attention_heads", kSmall.heads},   {"intermediate_size", kSmall.inner_width},
      {"vocab_size", kSmall.vocabulary},       {"max_position_embeddings", kSmall.positions},
      {"type_vocab_size", kSmall.token_types}, {"layer_norm_eps", kSmall.epsilon}};
  json header_;
  std::string data_;
  std::map<std::string, std::vector<float>> weights_;
};

TEST_F(EncoderTest, OneCompilationServesAnyBatchOnBothTargets) {
  Sentence longest(kSmall.positions);
  absl::c_iota(longest, 3);
  for (const bool on_vulkan : {false, true}) {
    const std::unique_ptr<Machine> machine = tenon::Must(Machine::Open(on_vulkan));
    const Encoder encoder = tenon::Must(Load(*machine));
    for (const std::vector<Sentence>& batch :
         {std::vector<Sentence>{{7}}, {{1, 49, 0}, longest, {5, 4, 3, 2, 1, 9, 9, 8, 7}}}) {
      const std::vector<Embedding> embeddings = tenon::Must(encoder.Encode(batch));
      for (size_t n = 0; n < batch.size(); ++n)
        EXPECT_THAT(Row(embeddings[n].begin(), embeddings[n].end()),
                    testing::Pointwise(testing::DoubleNear(1e-4), Expected(batch[n])))
            << on_vulkan;
    }
    EXPECT_THAT(tenon::MessageOf(encoder.Encode({{1, 50}})), HasSubstr("the index is 50"));
    EXPECT_THAT(tenon::MessageOf(encoder.Encode({Sentence(kSmall.positions + 1)})),
                HasSubstr("out of bounds"));
  }
}

TEST_F(EncoderTest, ADamagedCheckpointIsRefusedWithItsFileNamed) {
  const std::unique_ptr<Machine> machine = tenon::Must(Machine::Open(false));
  const auto error = [&] { return tenon::MessageOf(Load(*machine)); };
  header_.erase("embeddings.LayerNorm.bias");
  EXPECT_THAT(error(), HasSubstr("model.safetensors: error: it has no float32 tensor"));
  data_.pop_back();
  EXPECT_THAT(error(), HasSubstr("do not fit its shape or the file"));
  header_ = {1, 2};
  EXPECT_THAT(error(), HasSubstr("model.safetensors: error"));
  config_["hidden_size"] = -1;
  EXPECT_THAT(error(), HasSubstr("config.json: error: 'hidden_size'"));
}

}  // namespace
}  // namespace minilm
