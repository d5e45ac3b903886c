#include "tenon/examples/minilm/model.h"

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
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
#include "dlpack/dlpack.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenon/driver/compile.h"
#include "tenon/driver/constants.h"
#include "tenon/ir/build.h"
#include "tenon/ir/function.h"
#include "tenon/tests/backends.h"
#include "tenon/tests/support.h"

namespace minilm {
namespace {

using testing::HasSubstr;
using Sentence = std::vector<int32_t>;
using Row = std::vector<double>;
using Rows = std::vector<Row>;

constexpr Config kSmall{
    .layers = 2, .width = 24, .heads = 3, .inner_width = 52, .vocabulary = 50, .positions = 40};

// Random weights, and the same model in plain loops.
class ModelTest : public testing::Test {
 protected:
  tenon::Kernel Compile(const tenon::LowerOptions& options, TenonContext* context) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> draw(-0.5, 0.5);
    const tenon::PrimFunc model = tenon::Must(DefineModel(kSmall));
    std::map<std::string, std::vector<int64_t>> shapes;
    std::map<std::string, DLTensor> tensors;
    tenon::Constants constants;
    for (const tenon::Param& param : std::span(model.params).subspan(kFirstWeight)) {
      std::vector<int64_t>& shape = shapes[param.name()];
      for (const tenon::Expr& extent : param.buffer->shape)
        shape.push_back(tenon::AsInt(extent).value_or(0));
      std::vector<float>& values = weights_[param.name()];
      values.resize(absl::c_accumulate(shape, int64_t{1}, std::multiplies()));
      absl::c_generate(values, [&] { return draw(random); });
      tensors[param.name()] = {values.data(),
                               {kDLCPU, 0},
                               static_cast<int>(shape.size()),
                               {kDLFloat, 32, 1},
                               shape.data()};
      constants[param.name()] = &tensors[param.name()];
    }
    return tenon::Must(tenon::CompileWithConstants(model, constants, options, context));
  }

  // The sentences are padded to one length, and the mask says which tokens are real.
  static absl::StatusOr<std::vector<float>> Encode(const tenon::Kernel& kernel,
                                                   const std::vector<Sentence>& batch,
                                                   TenonContext* context) {
    size_t length = 0;
    for (const Sentence& sentence : batch) length = std::max(length, sentence.size());
    std::vector<int32_t> ids(batch.size() * length);
    std::vector<uint8_t> mask(ids.size());
    for (size_t n = 0; n < batch.size(); ++n) {
      absl::c_copy(batch[n], &ids[n * length]);
      std::fill_n(&mask[n * length], batch[n].size(), 1);
    }
    std::vector<float> embeddings(batch.size() * kSmall.width);
    int64_t tokens[] = {std::ssize(batch), static_cast<int64_t>(length)};
    int64_t results[] = {std::ssize(batch), kSmall.width};
    DLTensor tensors[] = {{ids.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, tokens},
                          {mask.data(), {kDLCPU, 0}, 2, {kDLBool, 8, 1}, tokens},
                          {embeddings.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, results}};
    const tenon::Argument arguments[] = {&tensors[0], &tensors[1], &tensors[2]};
    if (absl::Status status = kernel.RunFromHost(arguments, context); !status.ok()) return status;
    return embeddings;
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

  std::map<std::string, std::vector<float>> weights_;
};

TEST_F(ModelTest, OneCompilationServesAnyBatchOnBothTargets) {
  Sentence longest(kSmall.positions);
  absl::c_iota(longest, 3);
  tenon::Backends backends;
  for (const tenon::LowerOptions& options :
       {tenon::Must(tenon::HostOptions()), backends.OnVulkan()}) {
    TenonContext* context = options.gpu ? backends.vulkan().context() : nullptr;
    const tenon::Kernel kernel = Compile(options, context);
    for (const std::vector<Sentence>& batch :
         {std::vector<Sentence>{{7}}, {{1, 49, 0}, longest, {5, 4, 3, 2, 1, 9, 9, 8, 7}}}) {
      Row expected;
      for (const Sentence& sentence : batch)
        absl::c_copy(Expected(sentence), std::back_inserter(expected));
      const std::vector<float> actual = tenon::Must(Encode(kernel, batch, context));
      EXPECT_THAT(Row(actual.begin(), actual.end()),
                  testing::Pointwise(testing::DoubleNear(1e-4), expected));
    }
    EXPECT_THAT(tenon::MessageOf(Encode(kernel, {{1, 50}}, context)), HasSubstr("the index is 50"));
    EXPECT_THAT(tenon::MessageOf(Encode(kernel, {Sentence(kSmall.positions + 1)}, context)),
                HasSubstr("out of bounds"));
  }
}

}  // namespace
}  // namespace minilm
