#include "tenon/te/ops/recurrent.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/graph/types.h"
#include "tenon/ir/build.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

namespace ops = te::ops;
using te::Indices;
using te::Tensor;
using te::Value;
using Activation = ops::RecurrentLayer::Activation;

// The inputs that the three operators share, and then an LSTM's.
enum Input : uint8_t {
  kX,
  kWeights,
  kRecurrence,
  kBiases,
  kLengths,
  kFirstHidden,
  kFirstCell,
  kPeepholes
};

struct KnownActivation {
  std::string_view name;
  // The defaults of the parameters that it has.
  std::optional<float> alpha;
  std::optional<float> beta;
  Value (*formula)(const Value& x, double alpha, double beta);
};

constexpr KnownActivation kActivations[] = {
    {"relu", {}, {}, [](const Value& x, double, double) { return te::Max(0, x); }},
    {"tanh", {}, {}, [](const Value& x, double, double) { return te::Tanh(x); }},
    {"sigmoid", {}, {}, [](const Value& x, double, double) { return te::Sigmoid(x); }},
    {"softsign", {}, {}, [](const Value& x, double, double) { return x / (1 + te::Abs(x)); }},
    {"softplus",
     {},
     {},
     [](const Value& x, double, double) {
       return te::Max(x, 0) + te::Log(1 + te::Exp(-te::Abs(x)));
     }},
    {"affine", 1, 0, [](const Value& x, double a, double b) { return a * x + b; }},
    {"leakyrelu",
     0.01,
     {},
     [](const Value& x, double a, double) { return te::Select(x < 0, a * x, x); }},
    {"thresholdedrelu",
     1,
     {},
     [](const Value& x, double a, double) { return te::Select(x > a, x, 0); }},
    {"scaledtanh", 1, 1, [](const Value& x, double a, double b) { return a * te::Tanh(b * x); }},
    {"hardsigmoid", 0.2, 0.5,
     [](const Value& x, double a, double b) { return te::Max(0, te::Min(1, a * x + b)); }},
    {"elu",
     1,
     {},
     [](const Value& x, double a, double) { return te::Select(x < 0, a * (te::Exp(x) - 1), x); }},
};

// Those of the first direction, and then any of the second.
absl::StatusOr<std::vector<Activation>> ActivationsOf(const Operator& op,
                                                      const std::vector<std::string>& defaults,
                                                      int directions) {
  const auto* listed = op.node.Find<std::vector<std::string>>("activations");
  const std::vector<std::string> names =
      listed != nullptr && !listed->empty() ? *listed : Joined(defaults, defaults);
  if (names.size() < defaults.size() * directions)
    return Refusal("it needs ", defaults.size(), " activation(s) for each direction");
  std::map<std::string_view, size_t> taken;
  const auto next = [&](std::string_view attribute, std::optional<float> otherwise) {
    const auto* list = op.node.Find<std::vector<float>>(attribute);
    return otherwise && list != nullptr && taken[attribute] < list->size()
               ? (*list)[taken[attribute]++]
               : otherwise.value_or(0);
  };
  std::vector<Activation> activations;
  for (const std::string& name : names) {
    const auto* known = absl::c_find_if(kActivations, [&](const KnownActivation& each) {
      return absl::EqualsIgnoreCase(each.name, name);
    });
    if (known == std::end(kActivations))
      return Refusal("it has the unknown activation '", Printable(name), "'");
    // The clip is for the gates and the candidate, and not for an LSTM's cell.
    const double clip = activations.size() % defaults.size() < 2 ? op.Float("clip") : 0;
    activations.emplace_back([known, clip, alpha = next("activation_alpha", known->alpha),
                              beta = next("activation_beta", known->beta)](const Value& x) {
      return known->formula(clip > 0 ? te::Min(clip, te::Max(-clip, x)) : x, alpha, beta);
    });
  }
  return activations;
}

// With `layout` set, the batch comes before the steps or the directions.
Tensor BatchSecond(const Operator& op, const Tensor& x) {
  return op.Int("layout") != 0 ? ops::Transpose(x, {1, 0, 2}, op.Name("swapped")) : x;
}

absl::StatusOr<ops::RecurrentLayer> LayerOf(const Operator& op, int direction, int directions,
                                            const Value& batch) {
  const auto own = [&](const Tensor& both) -> absl::StatusOr<Tensor> {
    if (both.rank() == 0 || !IsInt(both.shape()[0].expr(), directions))
      return Refusal(ops::Described(both), ", but must be for ", directions, " direction(s)");
    const te::Shape shape = both.shape();
    return te::Compute(
        {shape.begin() + 1, shape.end()},
        [&](const Indices& i) { return both(Joined<Value>({direction}, i)); },
        op.Name("direction"));
  };
  ops::RecurrentLayer layer{TENON_TRY(own(op[kWeights])), TENON_TRY(own(op[kRecurrence]))};
  if (op.Has(kBiases)) {
    const Value rows = layer.weights.shape()[0];
    const Tensor both = TENON_TRY(op.Fitted(TENON_TRY(own(op[kBiases])), {rows * 2}));
    layer.input_bias = ops::Slice(both, 0, 0, rows, 1, op.Name("input_bias"));
    layer.recurrence_bias = ops::Slice(both, 0, rows, rows * 2, 1, op.Name("recurrence_bias"));
  }
  for (const auto& [input, state] :
       {std::pair(kFirstHidden, &layer.first_hidden), {kFirstCell, &layer.first_cell}}) {
    if (op.Has(input))
      *state = TENON_TRY(op.Fitted(TENON_TRY(own(BatchSecond(op, op[input]))),
                                   {batch, layer.recurrence.shape()[1]}));
  }
  if (op.Has(kLengths)) layer.lengths = TENON_TRY(op.Fitted(op[kLengths], {batch}));
  if (op.Has(kPeepholes)) layer.peepholes = TENON_TRY(own(op[kPeepholes]));
  layer.resets_after_product = op.Int("linear_before_reset") != 0;
  layer.forgets_what_enters = op.Int("input_forget") != 0;
  return layer;
}

Outputs Recur(const Operator& op,
              ops::RecurrentResult (*run)(const Tensor&, const ops::RecurrentLayer&,
                                          const std::string&),
              const std::vector<std::string>& defaults) {
  const int mode = TENON_TRY(op.Choice("direction", {"forward", "reverse", "bidirectional"}));
  const int directions = mode == 2 ? 2 : 1;
  const std::vector<Activation> activations = TENON_TRY(ActivationsOf(op, defaults, directions));
  const Tensor x = BatchSecond(op, op[kX]);
  std::array<te::Tensors, 3> parts;
  for (int direction = 0; direction < directions; ++direction) {
    ops::RecurrentLayer layer = TENON_TRY(LayerOf(op, direction, directions, x.shape()[1]));
    const std::span own =
        std::span(activations).subspan(direction * defaults.size(), defaults.size());
    std::tie(layer.gate, layer.candidate, layer.output) =
        std::tie(own.front(), own[std::min<size_t>(1, own.size() - 1)], own.back());
    layer.is_reversed = mode == 1 || direction == 1;
    const ops::RecurrentResult result = run(x, layer, op.name);
    const te::Shape shape = result.all.shape();
    TENON_TRY(result.all.status());
    parts[0].push_back(
        TENON_TRY(op.Reshaped(result.all, {shape[0], 1, shape[1], shape[2]}, "steps")));
    parts[1].push_back(
        TENON_TRY(op.Reshaped(result.last_hidden, {1, shape[1], shape[2]}, "hidden")));
    parts[2].push_back(TENON_TRY(op.Reshaped(result.last_cell, {1, shape[1], shape[2]}, "cell")));
  }
  const Tensor all = TENON_TRY(op.Concatenated(parts[0], 1));
  return te::Tensors{
      op.Int("layout") != 0 ? ops::Transpose(all, {2, 0, 1, 3}, op.Name("swapped")) : all,
      BatchSecond(op, TENON_TRY(op.Concatenated(parts[1], 0))),
      BatchSecond(op, TENON_TRY(op.Concatenated(parts[2], 0)))};
}

constexpr Definition kOperators[] = {
    {"GRU", [](const Operator& op) { return Recur(op, ops::Gru, {"Sigmoid", "Tanh"}); }},
    {"LSTM", [](const Operator& op) { return Recur(op, ops::Lstm, {"Sigmoid", "Tanh", "Tanh"}); }},
    {"RNN", [](const Operator& op) { return Recur(op, ops::Rnn, {"Tanh"}); }},
};

}  // namespace

std::span<const Definition> RecurrentOperators() { return kOperators; }

}  // namespace tenon::graph
