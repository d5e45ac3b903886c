#include "tenon/graph/rewrites.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/graph/editor.h"
#include "tenon/graph/types.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"

namespace tenon::graph {
namespace {

class Rewrites : Editor {
 public:
  explicit Rewrites(Graph& graph) : Editor(graph) {}

  void Run() {
    Edit([&](const Node& node) {
      return AddGelu(node) || AddLayerNorm(node) || AddScaledConvolution(node);
    });
  }

 private:
  const Array* Floats(const Name& value) const {
    const Array* array = ConstantIn(value);
    return array != nullptr && array->type == ElementType::kFloat32 ? array : nullptr;
  }

  bool IsVector(const Name& value) const {
    return Floats(value) != nullptr && Floats(value)->shape.size() == 1;
  }

  // NaN unless it is a constant scalar.
  float NumberIn(const Name& value) const {
    const Array* array = Floats(value);
    return array != nullptr && array->shape.empty()
               ? Scalar::Read(kFloat32, array->bytes.data()).ToDouble()
               : NAN;
  }

  bool IsNear(const Name& value, double number) const {
    return std::abs(NumberIn(value) - number) <= 1e-6 * number;
  }

  // Of a commutative node's two inputs: the one for which `test` holds, and then the other.
  template <class Test>
  static std::optional<std::pair<Name, Name>> Pick(const Node* node, Test test) {
    for (int n = 0; node != nullptr && node->inputs.size() == 2 && n < 2; ++n) {
      if (test(node->inputs[n])) return std::pair(node->inputs[n], node->inputs[1 - n]);
    }
    return std::nullopt;
  }

  // The x of `1 + erf(x / sqrt(2))`.
  std::optional<Name> ArgumentOfErf(const Name& value) const {
    const auto sum = Pick(From(value, "Add"), [&](const Name& each) { return IsNear(each, 1); });
    const Node* erf = sum ? From(sum->second, "Erf", 1) : nullptr;
    if (erf == nullptr) return std::nullopt;
    if (const Node* quotient = From(erf->inputs[0], "Div");
        quotient != nullptr && IsNear(quotient->inputs[1], std::numbers::sqrt2))
      return quotient->inputs[0];
    const auto product = Pick(From(erf->inputs[0], "Mul"), [&](const Name& each) {
      return IsNear(each, std::numbers::sqrt2 / 2);
    });
    return product ? std::optional(product->second) : std::nullopt;
  }

  bool AddGelu(const Node& node) {
    for (int n = 0; node.op == "Mul" && node.inputs.size() == 2 && n < 2; ++n) {
      const Node* inner = From(node.inputs[n], "Mul");
      if (inner == nullptr) continue;
      std::array factors = {inner->inputs[0], inner->inputs[1], node.inputs[1 - n]};
      absl::c_sort(factors);
      do {
        if (IsNear(factors[0], 0.5) && ArgumentOfErf(factors[1]) == factors[2])
          return Finish("Gelu", {factors[2]});
      } while (absl::c_next_permutation(factors));
    }
    return false;
  }

  // What a value is the mean of, along the last dimension, which it keeps.
  std::optional<Name> AveragedIn(const Name& value) const {
    const Node* mean = From(value, "ReduceMean", 1);
    if (mean == nullptr || IntOf(*mean, "keepdims", 1) == 0) return std::nullopt;
    const std::vector<int64_t> last = {-1};
    const auto* axes = mean->Find<std::vector<int64_t>>("axes");
    const Array* given = ConstantIn(InputOf(*mean, 1));
    const bool is_last = given != nullptr ? given->bytes == ArrayOf(last, {1}).bytes
                                          : axes != nullptr && *axes == last;
    return is_last ? std::optional(mean->inputs[0]) : std::nullopt;
  }

  bool IsSquareOf(const Name& value, const Name& base) const {
    const Node* power = From(value, "Pow");
    const Node* product = From(value, "Mul");
    return power != nullptr ? power->inputs[0] == base && NumberIn(power->inputs[1]) == 2
                            : product != nullptr && product->inputs == std::vector{base, base};
  }

  bool AddLayerNorm(const Node& node) {
    const auto is_vector = [&](const Name& each) { return IsVector(each); };
    const auto shifted = Pick(node.op == "Add" ? &node : nullptr, is_vector);
    const auto scaled = Pick(shifted ? From(shifted->second, "Mul") : nullptr, is_vector);
    const Node* quotient = scaled ? From(scaled->second, "Div") : nullptr;
    if (quotient == nullptr) return false;
    const Node* deviation = From(quotient->inputs[0], "Sub");
    const Node* root = From(quotient->inputs[1], "Sqrt", 1);
    const auto padded = Pick(root != nullptr ? From(root->inputs[0], "Add") : nullptr,
                             [&](const Name& each) { return NumberIn(each) >= 0; });
    const std::optional<Name> squares = padded ? AveragedIn(padded->second) : std::nullopt;
    if (deviation == nullptr || !squares || !IsSquareOf(*squares, quotient->inputs[0]) ||
        AveragedIn(deviation->inputs[1]) != deviation->inputs[0])
      return false;
    return Finish("LayerNormalization", {deviation->inputs[0], scaled->first, shifted->first},
                  {{"epsilon", NumberIn(padded->first)}});
  }

  // The arithmetic is left as nodes, which read only constants and so are folded later.
  bool AddScaledConvolution(const Node& node) {
    const Node* convolution = node.op == "BatchNormalization" && node.inputs.size() == 5
                                  ? From(node.inputs[0], "Conv")
                                  : nullptr;
    const Array* weights = convolution != nullptr ? Floats(convolution->inputs[1]) : nullptr;
    if (weights == nullptr || weights->shape.empty() || !HasOneReader(node.inputs[0]) ||
        IntOf(node, "training_mode", 0) != 0)
      return false;
    const Name bias = InputOf(*convolution, 2);
    const auto is_per_channel = [&](const Name& each) {
      return IsVector(each) && Floats(each)->shape[0] == weights->shape[0];
    };
    if (!std::all_of(node.inputs.begin() + 1, node.inputs.end(), is_per_channel) ||
        (!bias.empty() && !is_per_channel(bias)))
      return false;

    const float* epsilon = node.Find<float>("epsilon");
    const Name factor = Apply(
        "Div",
        {node.inputs[1],
         Apply("Sqrt",
               {Apply("Add", {node.inputs[4],
                              Constant(ArrayOf(std::vector{epsilon != nullptr ? *epsilon : 1e-5F},
                                               {}))})})});
    std::vector<int64_t> column(weights->shape.size(), 1);
    column[0] = weights->shape[0];
    const Name mean = bias.empty() ? node.inputs[3] : Apply("Sub", {node.inputs[3], bias});
    return Finish("Conv",
                  {convolution->inputs[0],
                   Apply("Mul", {convolution->inputs[1],
                                 Apply("Reshape",
                                       {factor, Constant(ArrayOf(column, {std::ssize(column)}))})}),
                   Apply("Sub", {node.inputs[2], Apply("Mul", {mean, factor})})},
                  convolution->attributes);
  }
};

}  // namespace

void RewriteMathematically(Graph& graph) { Rewrites(graph).Run(); }

}  // namespace tenon::graph
