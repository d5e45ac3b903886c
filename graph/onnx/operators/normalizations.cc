#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/neural.h"
#include "tenon/te/ops/reduce.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/reduction.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

namespace ops = te::ops;
using te::Indices;
using te::Tensor;
using te::Value;
using te::Values;

std::vector<int> DimensionsFrom(int first, const Tensor& x) {
  std::vector<int> dimensions(std::max(x.rank() - first, 0));
  absl::c_iota(dimensions, first);
  return dimensions;
}

Outputs Normalized(const Operator& op, const ops::Moments& moments, const Tensor& scale,
                   const std::optional<Tensor>& bias) {
  te::Tensors operands = {op[0], moments.mean, moments.inverse_deviation, scale};
  if (bias) operands.push_back(*bias);
  return TENON_TRY(op.Map(operands, [&](const Values& v) {
    const Value standard = (v[0] - v[1]) * v[2];
    return te::Cast(op[0].dtype(), bias ? te::Fma(standard, v[3], v[4]) : standard * v[3]);
  }));
}

Outputs LayerNormalization(const Operator& op) {
  const ops::Moments moments = ops::MomentsOf(op[0], DimensionsFrom(TENON_TRY(op.Axis()), op[0]),
                                              op.Float("epsilon"), op.name);
  const DataType stash = TENON_TRY(op.Type("stash_type"));
  return te::Tensors{
      TENON_TRY(Normalized(op, moments, op[1], op.Has(2) ? op.inputs[2] : std::nullopt))[0],
      ops::Cast(stash, moments.mean, op.Name("saved_mean")),
      ops::Cast(stash, moments.inverse_deviation, op.Name("saved_factor"))};
}

// Over the dimensions from `first` on, which the scale broadcasts to.
absl::StatusOr<Tensor> RootMeanSquare(const Operator& op, const Tensor& x, int first,
                                      const Tensor& scale, float usual_epsilon) {
  const Tensor factor = ops::InverseRootMeanSquare(x, DimensionsFrom(first, x),
                                                   op.Float("epsilon", usual_epsilon), op.name);
  return op.Map({x, factor, scale},
                [&](const Values& v) { return te::Cast(scale.dtype(), v[0] * v[1] * v[2]); });
}

Outputs SimplifiedLayerNormalization(const Operator& op) {
  const int first = TENON_TRY(Operator::Dimension(op.Int("axis", -1), op[0].rank()));
  return TENON_TRY(RootMeanSquare(op, op[0], first, op[1], 1e-5F));
}

// Normalizes the sum of the first two inputs and a bias, and gives that sum as its fourth output.
template <bool kIsSimplified>
Outputs SkipNormalization(const Operator& op) {
  constexpr float kUsualEpsilon = 1e-12F;
  constexpr size_t kBias = kIsSimplified ? 3 : 4;
  te::Tensors terms = {op[0], op[1]};
  if (op.Has(kBias)) terms.push_back(op[kBias]);
  const Tensor sum = TENON_TRY(op.Map(
      terms, [](const Values& v) { return v.size() == 2 ? v[0] + v[1] : v[0] + v[1] + v[2]; },
      "sum"));
  const int last = TENON_TRY(Operator::Dimension(-1, sum.rank()));
  const Tensor result =
      kIsSimplified
          ? TENON_TRY(RootMeanSquare(op, sum, last, op[2], kUsualEpsilon))
          : ops::Normalize(sum,
                           ops::MomentsOf(sum, last, op.Float("epsilon", kUsualEpsilon), op.name),
                           op[2], op.Has(3) ? ops::Operand(op[3]) : 0, op.name);
  const Tensor statistic =
      Tensor::Mistake("Tenon does not give the statistics that training keeps");
  return te::Tensors{result, statistic, statistic, sum};
}

Outputs InstanceNormalization(const Operator& op) {
  return Normalized(op,
                    ops::MomentsOf(op[0], DimensionsFrom(2, op[0]), op.Float("epsilon"), op.name),
                    TENON_TRY(op.Along(op[1], op[0], 1)), TENON_TRY(op.Along(op[2], op[0], 1)));
}

Outputs BatchNormalization(const Operator& op) {
  if (op.Int("training_mode") != 0) return Refusal("Tenon does not run it in training mode");
  // Opset 7 may have a statistic for each element of a sample, and not only for each channel.
  const auto along = [&](const Tensor& each) {
    return op.Int("spatial", 1) == 0 || op[0].rank() < 2 ? each : op.Along(each, op[0], 1);
  };
  const Tensor factor = ops::Apply(
      op[4],
      [&](const Value& variance) { return te::Rsqrt(ops::Wide(variance) + op.Float("epsilon")); },
      op.Name("factor"));
  return Normalized(op, {TENON_TRY(along(op[3])), TENON_TRY(along(factor))},
                    TENON_TRY(along(op[1])), TENON_TRY(along(op[2])));
}

Outputs LpNormalization(const Operator& op) {
  const bool squares = op.Int("p") == 2;
  if (!squares && op.Int("p") != 1) return Refusal("its p must be 1 or 2");
  const Tensor terms = ops::Apply(
      op[0], [&](const Value& x) { return squares ? ops::Wide(x) * x : te::Abs(ops::Wide(x)); },
      op.Name("term"));
  return TENON_TRY(
      op.Map({op[0], ops::Sum(terms, TENON_TRY(op.Axis()), ops::Reduced::kKept, op.Name("sum"))},
             [&](const Values& v) {
               return te::Cast(op[0].dtype(),
                               te::Select(v[1] == 0, 0, v[0] / (squares ? te::Sqrt(v[1]) : v[1])));
             }));
}

Outputs LocalResponseNormalization(const Operator& op) {
  const Tensor x = op[0];
  const int64_t size = op.Int("size");
  if (x.rank() < 2 || size < 1 || size > kMaxSize)
    return Refusal("it needs channels, and a positive size");
  const te::Shape none(x.rank(), 0);
  const Tensor squares =
      ops::Apply(x, [](const Value& each) { return ops::Wide(each) * each; }, op.Name("square"));
  const Tensor padded = ops::Pad(squares, ops::With(none, 1, (size - 1) / 2),
                                 ops::With(none, 1, size / 2), 0, op.Name("pad"));
  const te::Axis k = te::ReduceAxis(size);
  const Tensor sums = te::Compute(
      x.shape(), [&](const Indices& i) { return te::Sum(padded(ops::With(i, 1, i[1] + k)), k); },
      op.Name("sum"));
  return TENON_TRY(op.Map({x, sums}, [&](const Values& v) {
    return te::Cast(x.dtype(), v[0] / te::Pow(op.Float("bias") + op.Float("alpha") / size * v[1],
                                              op.Float("beta")));
  }));
}

constexpr Definition kOperators[] = {
    {"BatchNormalization", BatchNormalization},
    {"InstanceNormalization", InstanceNormalization},
    {"LRN", LocalResponseNormalization},
    {"LayerNormalization", LayerNormalization},
    {"LpNormalization", LpNormalization},
    {"SimplifiedLayerNormalization", SimplifiedLayerNormalization,
     OperatorSignature{"FN", "axis epsilon. stash_type"}},
    {"com.microsoft.SkipLayerNormalization", SkipNormalization<false>,
     OperatorSignature{"FFFff", "epsilon."}},
    {"com.microsoft.SkipSimplifiedLayerNormalization", SkipNormalization<true>,
     OperatorSignature{"FFFf", "epsilon."}},
};

}  // namespace

std::span<const Definition> NormalizationOperators() { return kOperators; }

}  // namespace tenon::graph
