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
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/graph/clean_up.h"
#include "tenon/graph/types.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"

namespace tenon::graph {
namespace {

// The first opset that has every operator that the rewrites make.
constexpr int kOpset = 20;

class Rewrites {
 public:
  explicit Rewrites(Graph& graph) : graph_(graph) {
    for (const Port& input : graph.inputs) names_.insert(input.name);
    for (const Port& output : graph.outputs) ++readers_[output.name];
    for (const Node& node : graph.nodes) {
      for (const std::string& name : UsesOf(node)) ++readers_[name];
      names_.insert(node.outputs.begin(), node.outputs.end());
      if (node.outputs.size() == 1) sources_[node.outputs[0]] = &node;
    }
  }

  void Run() {
    for (const Node& node : graph_.nodes) {
      if (node.outputs.size() != 1 ||
          !(AddGelu(node) || AddLayerNorm(node) || AddScaledConvolution(node)))
        nodes_.push_back(node);
    }
    graph_.nodes = std::move(nodes_);
  }

 private:
  using Name = std::string;

  // The node that gives a value, if it is of that operator and has at least `inputs`.
  const Node* From(const Name& value, std::string_view op, size_t inputs = 2) const {
    const auto found = sources_.find(value);
    return found != sources_.end() && found->second->op == op &&
                   found->second->inputs.size() >= inputs
               ? found->second
               : nullptr;
  }

  const Array* Floats(const Name& value) const {
    const auto found = graph_.constants.find(value);
    return found != graph_.constants.end() && found->second.type == ElementType::kFloat32
               ? &found->second
               : nullptr;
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
        if (!IsNear(factors[0], 0.5) || ArgumentOfErf(factors[1]) != factors[2]) continue;
        nodes_.push_back({node.name, "Gelu", kOpset, {factors[2]}, node.outputs});
        return true;
      } while (absl::c_next_permutation(factors));
    }
    return false;
  }

  // What a value is the mean of, along the last dimension, which it keeps.
  std::optional<Name> AveragedIn(const Name& value) const {
    const Node* mean = From(value, "ReduceMean", 1);
    if (mean == nullptr ||
        (mean->Find<int64_t>("keepdims") != nullptr && *mean->Find<int64_t>("keepdims") == 0))
      return std::nullopt;
    const std::vector<int64_t> last = {-1};
    const auto* axes = mean->Find<std::vector<int64_t>>("axes");
    const auto given =
        mean->inputs.size() > 1 ? graph_.constants.find(mean->inputs[1]) : graph_.constants.end();
    const bool is_last = given != graph_.constants.end()
                             ? given->second.bytes == ArrayOf(last, {1}).bytes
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
    nodes_.push_back({node.name,
                      "LayerNormalization",
                      kOpset,
                      {deviation->inputs[0], scaled->first, shifted->first},
                      node.outputs,
                      {{"epsilon", NumberIn(padded->first)}}});
    return true;
  }

  Name NewName() {
    Name name;
    do {
      name = absl::StrCat("folded", ++made_);
    } while (graph_.constants.contains(name) || !names_.insert(name).second);
    return name;
  }

  Name Constant(Array value) {
    return graph_.constants.emplace(NewName(), std::move(value)).first->first;
  }

  // The arithmetic is left as nodes, which read only constants and so are folded later.
  bool AddScaledConvolution(const Node& node) {
    const Node* convolution = node.op == "BatchNormalization" && node.inputs.size() == 5
                                  ? From(node.inputs[0], "Conv")
                                  : nullptr;
    const Array* weights = convolution != nullptr ? Floats(convolution->inputs[1]) : nullptr;
    if (weights == nullptr || weights->shape.empty() || readers_[node.inputs[0]] > 1 ||
        (node.Find<int64_t>("training_mode") != nullptr &&
         *node.Find<int64_t>("training_mode") != 0))
      return false;
    const Name bias = convolution->inputs.size() > 2 ? convolution->inputs[2] : "";
    const auto is_per_channel = [&](const Name& each) {
      return IsVector(each) && Floats(each)->shape[0] == weights->shape[0];
    };
    if (!std::all_of(node.inputs.begin() + 1, node.inputs.end(), is_per_channel) ||
        (!bias.empty() && !is_per_channel(bias)))
      return false;

    const auto apply = [&](const char* op, std::vector<Name> inputs) {
      return nodes_.emplace_back(Node{node.name, op, kOpset, std::move(inputs), {NewName()}})
          .outputs[0];
    };
    const float* epsilon = node.Find<float>("epsilon");
    const Name factor = apply(
        "Div",
        {node.inputs[1],
         apply("Sqrt",
               {apply("Add", {node.inputs[4],
                              Constant(ArrayOf(std::vector{epsilon != nullptr ? *epsilon : 1e-5F},
                                               {}))})})});
    std::vector<int64_t> column(weights->shape.size(), 1);
    column[0] = weights->shape[0];
    const Name mean = bias.empty() ? node.inputs[3] : apply("Sub", {node.inputs[3], bias});
    Node folded = *convolution;
    folded.inputs = {
        convolution->inputs[0],
        apply("Mul", {convolution->inputs[1],
                      apply("Reshape", {factor, Constant(ArrayOf(column, {std::ssize(column)}))})}),
        apply("Sub", {node.inputs[2], apply("Mul", {mean, factor})})};
    folded.outputs = node.outputs;
    nodes_.push_back(std::move(folded));
    return true;
  }

  Graph& graph_;
  absl::flat_hash_map<Name, const Node*> sources_;
  absl::flat_hash_map<Name, int> readers_;
  absl::flat_hash_set<Name> names_;
  int made_ = 0;
  std::vector<Node> nodes_;
};

}  // namespace

void RewriteMathematically(Graph& graph) { Rewrites(graph).Run(); }

}  // namespace tenon::graph
