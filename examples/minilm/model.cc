#include "tenon/examples/minilm/model.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/ops/ops.h"
#include "tenon/te/te.h"

namespace minilm {
namespace {

namespace te = tenon::te;
namespace ops = tenon::te::ops;
using te::Tensor;

class Model {
 public:
  explicit Model(const Config& config) : config_(config) {}

  absl::StatusOr<tenon::PrimFunc> Define() {
    const Tensor ids = te::Placeholder({batch_, length_}, tenon::kInt32, "ids");
    const Tensor mask = te::Placeholder({batch_, length_}, tenon::kBool, "mask");
    Tensor x = Embed(ids);
    for (int n = 0; n < config_.layers; ++n) x = Layer(x, mask, absl::StrCat("encoder.layer.", n));
    weights_.insert(weights_.begin(), {ids, mask, Pool(x, mask)});
    return te::Lower(weights_, "minilm");
  }

 private:
  Tensor Weight(const te::Shape& shape, const std::string& name) {
    Tensor weight = te::Placeholder(shape, name);
    weights_.emplace_back(weight);
    return weight;
  }

  Tensor Linear(const Tensor& x, int64_t width, const std::string& name) {
    const Tensor weight = Weight({width, x.shape().back()}, name + ".weight");
    return ops::Add(ops::Dense(x, weight, std::nullopt, name + ".product"),
                    Weight({width}, name + ".bias"), name);
  }

  Tensor Norm(const Tensor& x, const std::string& owner) {
    const std::string name = owner + ".LayerNorm";
    const Tensor scale = Weight({config_.width}, name + ".weight");
    return ops::LayerNorm(x, scale, Weight({config_.width}, name + ".bias"), config_.epsilon, name);
  }

  Tensor Embed(const Tensor& ids) {
    const auto table = [&](int64_t rows, const char* kind) {
      return Weight({rows, config_.width}, absl::StrCat("embeddings.", kind, "_embeddings.weight"));
    };
    const Tensor words = ops::Take(table(config_.vocabulary, "word"), ids);
    const Tensor places = ops::Slice(table(config_.positions, "position"), 0, 0, length_);
    const Tensor first_type = ops::Slice(table(config_.token_types, "token_type"), 0, 0, 1);
    return Norm(words + first_type + places, "embeddings");
  }

  Tensor Attend(const Tensor& x, const Tensor& mask, const std::string& name) {
    const auto by_head = [&](const char* part) {
      const Tensor all = Linear(x, config_.width, name + part);
      return ops::Transpose(ops::Reshape(all, {batch_, length_, config_.heads, -1}), {0, 2, 1, 3});
    };
    const Tensor query = by_head(".query");
    const Tensor key = by_head(".key");
    const Tensor heads = ops::Attention(
        query, key, by_head(".value"), {.mask = ops::Reshape(mask, {batch_, 1, 1, length_})}, name);
    return ops::Reshape(ops::Transpose(heads, {0, 2, 1, 3}), x.shape());
  }

  // Projects `change`, and adds it to `x`.
  Tensor Update(const Tensor& x, const Tensor& change, const std::string& name) {
    return Norm(Linear(change, config_.width, name + ".dense") + x, name);
  }

  Tensor Layer(const Tensor& x, const Tensor& mask, const std::string& name) {
    const Tensor y =
        Update(x, Attend(x, mask, name + ".attention.self"), name + ".attention.output");
    const Tensor inner = ops::Gelu(Linear(y, config_.inner_width, name + ".intermediate.dense"));
    return Update(y, inner, name + ".output");
  }

  // The mean of the tokens that are not padding.
  Tensor Pool(const Tensor& x, const Tensor& mask) const {
    const Tensor counts = ops::Cast(tenon::kFloat32, ops::Reshape(mask, {batch_, length_, 1}));
    return ops::Divide(ops::Sum(x * counts, 1), ops::Sum(counts, 1), "embeddings");
  }

  const Config& config_;
  const te::Value batch_ = te::Size("batch");
  const te::Value length_ = te::Size("length");
  std::vector<te::Arg> weights_;
};

}  // namespace

absl::StatusOr<tenon::PrimFunc> DefineModel(const Config& config) { return Model(config).Define(); }

}  // namespace minilm
