#include "tenon/benchmarks/gpu/models.h"

#include <cmath>
#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace tenon {
namespace {

// Writes a model's text. Each method returns the name of a tensor.
class Writer {
 public:
  Writer(std::string_view type, const std::vector<int>& shape) : type_(type) { Input(type, shape); }

  std::string Input(std::string_view type, const std::vector<int>& shape) {
    const std::string name = absl::StrCat("input", inputs_.size());
    inputs_.push_back(absl::StrCat(type, "[", absl::StrJoin(shape, ", "), "] ", name));
    return name;
  }

  std::string Node(std::string_view op, const std::vector<std::string>& operands) {
    std::string name = absl::StrCat("value", count_++);
    absl::StrAppend(&nodes_, name, " = ", op, " (", absl::StrJoin(operands, ", "), ")\n");
    return name;
  }

  std::string Integers(const std::vector<int>& values, std::string_view type = "int64") {
    return Node(absl::StrFormat("Constant <value = %s[%d] {%s}>", type, values.size(),
                                absl::StrJoin(values, ", ")),
                {});
  }

  std::string Times(const std::string& x, double factor) {
    const std::string number = Node(absl::StrFormat("Constant <value_float = %.8f>", factor), {});
    return Node("Mul", {x, Node("CastLike", {number, x})});
  }

  // Scaled so that a sum of `terms` products keeps the size of its operand.
  std::string Weights(const std::vector<int>& shape, int terms = 3) {
    return Times(Input(type_, shape), std::sqrt(3.0 / terms));
  }

  std::string Text(const std::string& output) const {
    return absl::StrCat(R"(<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]> model ()",
                        absl::StrJoin(inputs_, ", "), ") => (", output, ") {\n", nodes_, "}");
  }

 private:
  std::string type_;
  std::vector<std::string> inputs_;
  std::string nodes_;
  int count_ = 0;
};

// Its normalizations are folded into its convolutions, as exporters leave them.
std::string ResNet(int side, int width, const std::vector<int>& blocks) {
  Writer w("float", {1, 3, side, side});
  const auto convolve = [&](const std::string& x, int from, int to, int size, int stride) {
    const int pad = size / 2;
    return w.Node(absl::StrFormat("Conv <strides = [%d, %d], pads = [%d, %d, %d, %d]>", stride,
                                  stride, pad, pad, pad, pad),
                  {x, w.Weights({to, from, size, size}, from * size * size), w.Weights({to})});
  };
  const auto relu = [&](const std::string& x) { return w.Node("Relu", {x}); };
  std::string x = w.Node("MaxPool <kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>",
                         {relu(convolve("input0", 3, width, 7, 2))});
  int channels = width;
  for (size_t stage = 0; stage < blocks.size(); ++stage, width *= 2) {
    for (int block = 0; block < blocks[stage]; ++block) {
      const int stride = stage > 0 && block == 0 ? 2 : 1;
      std::string y = relu(convolve(x, channels, width, 1, 1));
      y = relu(convolve(y, width, width, 3, stride));
      y = convolve(y, width, 4 * width, 1, 1);
      if (block == 0) x = convolve(x, channels, 4 * width, 1, stride);
      x = relu(w.Node("Add", {x, y}));
      channels = 4 * width;
    }
  }
  x = w.Node("Flatten", {w.Node("GlobalAveragePool", {x})});
  return w.Text(
      w.Node("Gemm <transB = 1>", {x, w.Weights({1000, channels}, channels), w.Weights({1000})}));
}

constexpr int kHeadSize = 64;

// It takes the tokens' embeddings.
std::string Encoder(std::string_view type, int tokens, int heads, int layers) {
  const int width = heads * kHeadSize;
  Writer w(type, {1, tokens, width});
  const auto dense = [&](const std::string& x, int from, int to) {
    return w.Node("Add", {w.Node("MatMul", {x, w.Weights({from, to}, from)}), w.Weights({to})});
  };
  const auto in_heads = [&](const std::string& x, std::string_view order) {
    return w.Node(
        absl::StrCat("Transpose <perm = ", order, ">"),
        {w.Node("Reshape", {dense(x, width, width), w.Integers({1, tokens, heads, kHeadSize})})});
  };
  const auto norm_of_sum = [&](const std::string& x, const std::string& y) {
    return w.Node("LayerNormalization",
                  {w.Node("Add", {x, y}), w.Weights({width}), w.Weights({width})});
  };
  std::string x = "input0";
  for (int layer = 0; layer < layers; ++layer) {
    std::string y = w.Node("MatMul", {in_heads(x, "[0, 2, 1, 3]"), in_heads(x, "[0, 2, 3, 1]")});
    y = w.Node("Softmax", {w.Times(y, 1 / std::sqrt(kHeadSize))});
    y = w.Node("Transpose <perm = [0, 2, 1, 3]>",
               {w.Node("MatMul", {y, in_heads(x, "[0, 2, 1, 3]")})});
    x = norm_of_sum(x, dense(w.Node("Reshape", {y, w.Integers({1, tokens, width})}), width, width));
    x = norm_of_sum(x, dense(w.Node("Gelu", {dense(x, width, 4 * width)}), 4 * width, width));
  }
  return w.Text(x);
}

// It takes the tokens' embeddings, and has no earlier tokens.
std::string Decoder(int tokens, int heads, int layers) {
  constexpr int kBlock = 32;
  constexpr int kMeanSquareOfCode = 22;
  const int width = heads * kHeadSize;
  Writer w("float", {1, tokens, width});
  const auto dense = [&](const std::string& x, int from, int to) {
    return w.Node(
        absl::StrFormat(
            "com.microsoft.MatMulNBits <K = %d, N = %d, block_size = %d, accuracy_level = 4>", from,
            to, kBlock),
        {x, w.Input("uint8", {to, from / kBlock, kBlock / 2}),
         w.Weights({to, from / kBlock}, from * kMeanSquareOfCode)});
  };
  const auto norm = [&](const std::string& x) {
    return w.Node("SimplifiedLayerNormalization <epsilon = 0.00001>", {x, w.Weights({width})});
  };
  const std::string attention = absl::StrFormat(
      "com.microsoft.GroupQueryAttention <num_heads = %d, kv_num_heads = %d>", heads, heads / 2);
  std::string x = "input0";
  for (int layer = 0; layer < layers; ++layer) {
    std::string y =
        w.Node(attention, {dense(norm(x), width, 2 * width), "", "", "", "",
                           w.Integers({tokens - 1}, "int32"), w.Integers({tokens}, "int32")});
    x = w.Node("Add", {x, dense(y, width, width)});
    y = norm(x);
    const std::string gate = dense(y, width, 3 * width);
    y = w.Node("Mul",
               {w.Node("Mul", {gate, w.Node("Sigmoid", {gate})}), dense(y, width, 3 * width)});
    x = w.Node("Add", {x, dense(y, 3 * width, width)});
  }
  return w.Text(norm(x));
}

}  // namespace

std::vector<MadeUpModel> MadeUpModels(bool is_large) {
  // A last place can decide how a value rounds to a float16 or a byte, and each layer adds to that.
  constexpr double kAfterRounding = 0.05;
  if (!is_large) {
    return {{"resnet", ResNet(32, 16, {1, 1})},
            {"encoder", Encoder("float", 70, 1, 1)},
            {"encoder_f16", Encoder("float16", 70, 1, 1), kAfterRounding},
            {"prompt_q4", Decoder(9, 2, 1), kAfterRounding},
            {"token_q4", Decoder(1, 2, 1), kAfterRounding}};
  }
  return {{"resnet50", ResNet(224, 64, {3, 4, 6, 3})},
          {"bert", Encoder("float", 512, 12, 12)},
          {"bert_f16", Encoder("float16", 512, 12, 12), kAfterRounding},
          {"prompt_q4", Decoder(512, 32, 8), kAfterRounding},
          {"token_q4", Decoder(1, 32, 8), kAfterRounding}};
}

}  // namespace tenon
