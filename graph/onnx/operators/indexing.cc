#include "tenon/te/ops/indexing.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/blocks.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/neural.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/overwrite.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

// The operators whose indices are data.

namespace ops = te::ops;
using te::Indices;
using te::Shape;
using te::Tensor;
using te::Value;

Outputs Gather(const Operator& op) {
  const int d = TENON_TRY(op.Axis());
  const Tensor x = op[0];
  const Value extent = x.shape()[d];
  if (const ops::BlockQuantized* blocks = op.notes.BlocksOf(x, 1); blocks != nullptr && d == 0) {
    const Tensor rows = ops::Apply(
        op[1], [&](const Value& index) { return ops::FromEitherEnd(index, extent); },
        op.Name("rows"));
    return ops::Slice(ops::Take(*blocks, rows, op.Name("blocks")), -1, 0, x.shape()[1], 1, op.name);
  }
  const std::optional<Value> fixed = op.KnownElementOf(op[1]);
  const Value only = fixed ? op.sizes.Simplified(ops::FromEitherEnd(*fixed, extent)) : 0;
  if (fixed && IsInt((only < 0 || only >= extent).expr(), 1))
    return Refusal("its index is out of bounds where ", ops::Described(x));
  const Shape picks = op[1].shape();
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin() + d), picks.begin(), picks.end());
  return te::Compute(
      shape,
      [&](const Indices& i) {
        Indices own = i;
        const auto first = own.begin() + d;
        const Value picked =
            fixed ? only : ops::FromEitherEnd(op[1](Indices(first, first + picks.size())), extent);
        own.insert(own.erase(first, first + picks.size()), picked);
        return x(own);
      },
      op.name);
}

absl::StatusOr<ops::Update> UpdateOf(const Operator& op) {
  return static_cast<ops::Update>(
      TENON_TRY(op.Choice("reduction", {"none", "add", "mul", "min", "max"})));
}

Outputs ScatterElements(const Operator& op) {
  return ops::PutAlong(op[0], op[1], TENON_TRY(op.Fitted(op[2], op[1].shape())),
                       TENON_TRY(op.Axis()), TENON_TRY(UpdateOf(op)), op.name);
}

Outputs ScatterNd(const Operator& op) {
  const Shape data = op[0].shape();
  Shape rows = op[1].shape();
  const int64_t depth = rows.empty() ? -1 : AsInt(rows.back().expr()).value_or(-1);
  if (depth < 0 || depth > op[0].rank())
    return Refusal(ops::Described(op[1]), ", whose rows do not pick slices where ",
                   ops::Described(op[0]));
  rows.pop_back();
  const Tensor updates =
      TENON_TRY(op.Fitted(op[2], Joined<Value>(rows, {data.begin() + depth, data.end()})));
  return ops::PutSlices(op[0], op[1], updates, TENON_TRY(UpdateOf(op)), op.name);
}

Outputs GatherNd(const Operator& op) {
  return ops::TakeSlices(
      op[0], op[1], std::clamp<int64_t>(op.Int("batch_dims"), -1, Operator::kMaxRank), op.name);
}

Outputs OneHot(const Operator& op) {
  const int d = TENON_TRY(Operator::Dimension(op.Int("axis"), op[0].rank() + 1));
  const Value depth = op.sizes.Simplified(TENON_TRY(op.Formula(1)));
  const Tensor values = TENON_TRY(op.Fitted(op[2], {2}));
  Shape shape = op[0].shape();
  shape.insert(shape.begin() + d, depth);
  return te::Compute(
      shape,
      [&](const Indices& i) {
        Indices own = i;
        own.erase(own.begin() + d);
        const Value index = te::Cast(kInt64, op[0](own));
        return te::Select((op.node.opset >= 11 ? ops::FromEitherEnd(index, depth) : index) == i[d],
                          values(1), values(0));
      },
      op.name);
}

Outputs ReverseSequence(const Operator& op) {
  const std::vector<int> axes =
      TENON_TRY(Operator::Dimensions({op.Int("batch_axis"), op.Int("time_axis")}, op[0].rank()));
  const Tensor lengths = TENON_TRY(op.Fitted(op[1], {op[0].shape()[axes[0]]}));
  return te::Compute(
      op[0].shape(),
      [&](const Indices& i) {
        const Value length = lengths(i[axes[0]]);
        return op[0](ops::With(
            i, axes[1], te::Select(i[axes[1]] < length, length - 1 - i[axes[1]], i[axes[1]])));
      },
      op.name);
}

// Writes each sequence's new steps into its cache, from its own position on.
Outputs TensorScatter(const Operator& op) {
  const int d = TENON_TRY(op.Axis());
  if (d == 0) return Refusal("its axis cannot be the batch's");
  const bool wraps = TENON_TRY(op.Choice("mode", {"linear", "circular"})) == 1;
  const Tensor update = TENON_TRY(op.Fitted(op[1], ops::With(op[0].shape(), d, op[1].shape()[d])));
  const auto start = [&](const Indices& i) { return op.Has(2) ? op[2](i[0]) : 0; };
  if (!wraps) return te::Overwrite(op[0], update, d, start, op.name);
  return te::Compute(
      op[0].shape(),
      [&](const Indices& i) {
        const Value step = (i[d] - start(i)) % op[0].shape()[d];
        return te::IfThenElse(step < update.shape()[d], update(ops::With(i, d, step)), op[0](i));
      },
      op.name);
}

constexpr Definition kOperators[] = {
    {"Gather", Gather},
    {"GatherND", GatherNd},
    {"OneHot", OneHot},
    {"ReverseSequence", ReverseSequence},
    {"Scatter", ScatterElements},
    {"ScatterElements", ScatterElements},
    {"TensorScatter", TensorScatter},
    {"GatherElements",
     [](const Operator& op) -> Outputs {
       return ops::TakeAlong(op[0], op[1], TENON_TRY(op.Axis()), op.name);
     }},
    {"ScatterND", ScatterNd},
};

}  // namespace

std::span<const Definition> IndexingOperators() { return kOperators; }

}  // namespace tenon::graph
