#include "tenon/graph/quantization.h"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/strip.h"
#include "tenon/graph/editor.h"
#include "tenon/graph/types.h"

namespace tenon::graph {
namespace {

// A longer sum of products of bytes, each less its zero point, might not fit an int32.
constexpr int64_t kMaxDepth = INT32_MAX / (255 * 255);

Attributes ToFloat() { return {{"to", static_cast<int64_t>(ElementType::kFloat32)}}; }

class Expansion : Editor {
 public:
  explicit Expansion(Graph& graph) : Editor(graph) {}

  void Run() {
    Edit([&](const Node& node) {
      std::string_view op = node.op;
      if (op == "com.microsoft.QGemm") return AddGemm(node);
      if (!absl::ConsumePrefix(&op, "com.microsoft.QLinear")) return false;
      if (op == "Concat")
        return node.inputs.size() % 3 == 2 && AddPlain(op, node, 2, node.inputs.size() / 3, 0);
      if (op == "Add" || op == "Mul") return node.inputs.size() == 8 && AddPlain(op, node, 0, 2, 6);
      // Before opset 13 a softmax ran over all the later dimensions too.
      const bool is_known =
          op == "Sigmoid" || op == "LeakyRelu" || op == "AveragePool" ||
          op == "GlobalAveragePool" ||
          (op == "Softmax" && (IntOf(node, "opset", 0) >= 13 || IntOf(node, "axis", -1) == -1));
      return is_known && node.inputs.size() == 5 && IntOf(node, "channels_last", 0) == 0 &&
             AddPlain(op, node, 0, 1, 3);
    });
  }

 private:
  Name Dequantized(const Node& node, size_t first, int64_t axis = 1) {
    return Apply("DequantizeLinear",
                 {node.inputs[first], node.inputs[first + 1], node.inputs[first + 2]},
                 {{"axis", axis}});
  }

  // Each operand comes with a scale and a zero point, and the result's are at `result`.
  bool AddPlain(std::string_view op, const Node& node, size_t first, size_t operands,
                size_t result) {
    // Only the zero point tells the result's type.
    if (node.inputs[result + 1].empty()) return false;
    std::vector<Name> inputs(operands);
    for (size_t n = 0; n < operands; ++n) inputs[n] = Dequantized(node, first + 3 * n);
    Attributes attributes = node.attributes;
    attributes.erase("channels_last");
    attributes.erase("opset");
    return Finish("QuantizeLinear",
                  {Apply(op, inputs, attributes), node.inputs[result], node.inputs[result + 1]});
  }

  // Its bias is in the units of the integer sums.
  bool AddGemm(const Node& node) {
    if (node.inputs.size() < 6 || InputOf(node, 7).empty() != InputOf(node, 8).empty())
      return false;
    std::vector<Name> inputs = {Dequantized(node, 0),
                                Dequantized(node, 3, IntOf(node, "transB", 0) != 0 ? 0 : 1)};
    if (!InputOf(node, 6).empty())
      inputs.push_back(Apply("Mul", {Apply("Cast", {node.inputs[6]}, ToFloat()),
                                     Apply("Mul", {node.inputs[1], node.inputs[4]})}));
    Attributes attributes = node.attributes;
    if (const auto* alpha = node.Find<float>("alpha")) attributes["beta"] = *alpha;
    if (InputOf(node, 7).empty()) return Finish("Gemm", inputs, attributes);
    return Finish("QuantizeLinear",
                  {Apply("Gemm", inputs, attributes), node.inputs[7], node.inputs[8]});
  }
};

class IntegerProducts : Editor {
 public:
  explicit IntegerProducts(Graph& graph) : Editor(graph) {}

  void Run() {
    Edit([&](const Node& node) {
      const bool is_plain_gemm = node.op == "Gemm" && IntOf(node, "transA", 0) == 0 &&
                                 IsOne(node, "alpha") && IsOne(node, "beta");
      return (node.op == "Conv" || node.op == "MatMul" || is_plain_gemm) &&
             node.inputs.size() >= 2 && Add(node);
    });
  }

 private:
  static bool IsOne(const Node& node, std::string_view attribute) {
    return node.Find<float>(attribute) == nullptr || *node.Find<float>(attribute) == 1;
  }

  static bool IsBytes(const Array* array) {
    return array != nullptr &&
           (array->type == ElementType::kInt8 || array->type == ElementType::kUInt8);
  }

  // The scales of a DequantizeLinear of bytes to float32, if it has one or a vector of them.
  const Array* ScalesOf(const Node* node) const {
    const Array* scales = node != nullptr ? ConstantIn(node->inputs[1]) : nullptr;
    return scales != nullptr && scales->type == ElementType::kFloat32 &&
                   scales->shape.size() <= 1 && IntOf(*node, "block_size", 0) == 0 &&
                   IntOf(*node, "output_dtype", 0) == 0
               ? scales
               : nullptr;
  }

  bool Add(const Node& node) {
    const Node* x = From(node.inputs[0], "DequantizeLinear", 3);
    const Node* w = From(node.inputs[1], "DequantizeLinear");
    const auto is_single = [](const Array* scales) {
      return scales->bytes.size() == sizeof(float);
    };
    if (ScalesOf(x) == nullptr || ScalesOf(w) == nullptr || !is_single(ScalesOf(x)) ||
        !IsBytes(ConstantIn(x->inputs[2])) || ConstantIn(x->inputs[2])->bytes.size() != 1 ||
        !IsBytes(ConstantIn(w->inputs[0])))
      return false;
    const std::vector<int64_t>& shape = ConstantIn(w->inputs[0])->shape;
    const bool is_convolution = node.op == "Conv";
    const bool flips = node.op == "Gemm" && IntOf(node, "transB", 0) != 0;
    const int64_t rank = shape.size();
    const int64_t outputs = is_convolution || flips ? 0 : 1;
    const int64_t axis = IntOf(*w, "axis", 1);
    if ((is_convolution ? rank < 3 : rank != 2) ||
        !(is_single(ScalesOf(w)) || ((axis == outputs || axis == outputs - rank) &&
                                     ScalesOf(w)->shape[0] == shape[outputs])) ||
        absl::c_accumulate(shape, 1.0, std::multiplies<>()) > 1.0 * kMaxDepth * shape[outputs])
      return false;

    const Name sums =
        Apply(is_convolution ? "ConvInteger" : "MatMulInteger",
              {x->inputs[0], flips ? Apply("Transpose", {w->inputs[0]}) : w->inputs[0],
               x->inputs[2], InputOf(*w, 2)},
              is_convolution ? node.attributes : Attributes());
    const auto along_channels = [&](const Name& vector) {
      std::vector<int64_t> column(rank - 1, 1);
      column[0] = -1;
      return is_convolution ? Apply("Reshape", {vector, Constant(ArrayOf(column, {rank - 1}))})
                            : vector;
    };
    const std::vector<Name> factors = {Apply("Cast", {sums}, ToFloat()),
                                       along_channels(Apply("Mul", {x->inputs[1], w->inputs[1]}))};
    return InputOf(node, 2).empty()
               ? Finish("Mul", factors)
               : Finish("Add", {Apply("Mul", factors), along_channels(node.inputs[2])});
  }
};

}  // namespace

void ExpandQuantizedOperators(Graph& graph) { Expansion(graph).Run(); }

void MultiplyInIntegers(Graph& graph) { IntegerProducts(graph).Run(); }

}  // namespace tenon::graph
