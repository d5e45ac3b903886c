#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/indexing.h"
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

using Reducer = Tensor (*)(const Tensor&, const te::List<int>&, ops::Reduced, const std::string&);

// The dimensions that a node reduces over, and whether they stay.
struct Reduction {
  static absl::StatusOr<Reduction> Of(const Operator& op) {
    const std::vector<int> dimensions =
        TENON_TRY(Operator::Dimensions(TENON_TRY(op.Numbers("axes", 1)), op[0].rank()));
    return Reduction{dimensions,
                     op.Int("keepdims") != 0 ? ops::Reduced::kKept : ops::Reduced::kDropped,
                     dimensions.empty() && op.Int("noop_with_empty_axes") != 0};
  }

  Tensor By(Reducer reducer, const Tensor& x, const std::string& name) const {
    return is_skipped ? x : reducer(x, dimensions, reduced, name);
  }

  std::vector<int> dimensions;
  ops::Reduced reduced;
  bool is_skipped;
};

Value AsFloat(const Value& x) {
  return x.dtype().is_float() ? ops::Wide(x) : te::Cast(kFloat64, x);
}

template <Reducer kReducer>
Outputs Reduce(const Operator& op) {
  return TENON_TRY(Reduction::Of(op)).By(kReducer, op[0], op.name);
}

// `after` of the sum of `before` of each element.
Outputs AroundSum(const Operator& op, Value (*before)(const Value&), Value (*after)(const Value&)) {
  const Tensor terms =
      ops::Apply(op[0], [&](const Value& x) { return before(ops::Wide(x)); }, op.Name("term"));
  const Tensor sums = TENON_TRY(Reduction::Of(op)).By(ops::Sum, terms, op.Name("sum"));
  return ops::Apply(
      sums, [&](const Value& sum) { return te::Cast(op[0].dtype(), after(sum)); }, op.name);
}

Value Same(const Value& x) { return x; }
Value Square(const Value& x) { return x * x; }

Outputs ReduceMean(const Operator& op) {
  const Reduction reduction = TENON_TRY(Reduction::Of(op));
  if (op[0].dtype().is_float()) return reduction.By(ops::Mean, op[0], op.name);
  return ops::Cast(
      op[0].dtype(),
      reduction.By(ops::Mean, ops::Cast(kFloat64, op[0], op.Name("float")), op.Name("mean")),
      op.name);
}

Outputs ReduceLogSumExp(const Operator& op) {
  const Reduction reduction = TENON_TRY(Reduction::Of(op));
  Reduction keeping = reduction;
  keeping.reduced = ops::Reduced::kKept;
  const Tensor x = ops::Apply(op[0], AsFloat, op.Name("float"));
  // Without the largest taken out, the exponentials could overflow.
  const Tensor shift = ops::Apply(
      keeping.By(ops::ReduceMax, x, op.Name("max")),
      [](const Value& most) {
        return te::Select(te::Maths(Intrinsic::kIsFinite, {most}), most, 0);
      },
      op.Name("shift"));
  const Tensor sums = keeping.By(
      ops::Sum,
      ops::Elementwise(
          {x, shift}, [](const te::Values& v) { return te::Exp(v[0] - v[1]); }, op.Name("exp")),
      op.Name("sum"));
  const Tensor kept = ops::Elementwise(
      {sums, shift},
      [&](const te::Values& v) { return te::Cast(op[0].dtype(), te::Log(v[0]) + v[1]); }, op.name);
  return TENON_TRY(op.Reshaped(kept, reduction.By(ops::Sum, x, "").shape(), "dropped"));
}

// The int64 index of the first extreme, or `from_end` of the last. The dimension stays, with an
// extent of 1.
Tensor ArgExtreme(const Tensor& x, int d,
                  te::Reduction (*reducer)(const Value&, const te::Axis&, DataType), bool from_end,
                  const std::string& name) {
  const Value last = x.shape()[d] - 1;
  const te::Axis k = te::ReduceAxis(x.shape()[d]);
  const Tensor found = te::Compute<2>(
      ops::With(x.shape(), d, 1),
      [&](const Indices& i) {
        return reducer(x(ops::With(i, d, from_end ? last - k : Value(k))), k, kInt64);
      },
      name)[0];
  return from_end ? ops::Subtract(last, found, name + "_from_end") : found;
}

template <te::Reduction (*kReducer)(const Value&, const te::Axis&, DataType)>
Outputs Arg(const Operator& op) {
  const int d = TENON_TRY(op.Axis());
  te::Shape shape = op[0].shape();
  op.Int("keepdims") != 0 ? void(shape[d] = 1) : void(shape.erase(shape.begin() + d));
  return TENON_TRY(op.Reshaped(
      ArgExtreme(op[0], d, kReducer, op.Int("select_last_index") != 0, op.name), shape, "dropped"));
}

Tensor Hardmax(const Tensor& x, int d, const std::string& name) {
  const Tensor first = ArgExtreme(x, d, te::ArgMax, /*from_end=*/false, name + "_index");
  return te::Compute(
      x.shape(),
      [&](const Indices& i) { return te::Cast(x.dtype(), first(ops::With(i, d, 0)) == i[d]); },
      name);
}

// Before opset 13, these take all the dimensions from the axis on as one.
template <Tensor (*kAlong)(const Tensor&, int, const std::string&)>
Outputs AlongRows(const Operator& op) {
  const int d = TENON_TRY(op.Axis());
  if (op.node.opset >= 13) return kAlong(op[0], d, op.name);
  const te::Shape shape = op[0].shape();
  const te::Shape rows = Joined<Value>({shape.begin(), shape.begin() + d},
                                       {ops::CountOf(std::span(shape).subspan(d))});
  return TENON_TRY(
      op.Reshaped(kAlong(TENON_TRY(op.Reshaped(op[0], rows, "rows")), d, op.name), shape, "whole"));
}

template <Tensor (*kAccumulate)(const Tensor&, int, const std::string&), int kIdentity>
Outputs Cumulative(const Operator& op) {
  const std::vector<int64_t> axis = TENON_TRY(op.Numbers(1));
  if (axis.size() != 1) return Refusal("it takes one axis");
  const int d = TENON_TRY(Operator::Dimension(axis[0], op[0].rank()));
  const auto flipped = [&](const Tensor& x) {
    return op.Int("reverse") == 0 ? x
                                  : ops::Slice(x, d, x.shape()[d] - 1, -1, -1, op.Name("reversed"));
  };
  const Tensor running = kAccumulate(flipped(op[0]), d, op.name);
  if (op.Int("exclusive") == 0) return flipped(running);
  return flipped(te::Compute(
      running.shape(),
      [&](const Indices& i) {
        return te::IfThenElse(i[d] > 0, running(ops::With(i, d, i[d] - 1)), kIdentity);
      },
      op.Name("earlier")));
}

Outputs TopK(const Operator& op) {
  const Value k = op.Has(1) ? TENON_TRY(op.Formula(1)) : op.Int("k");
  const auto [values, indices] = ops::TopK(
      op[0], k, TENON_TRY(op.Axis()),
      op.Int("largest", 1) != 0 ? ops::Order::kLargestFirst : ops::Order::kSmallestFirst, op.name);
  return te::Tensors{values, indices};
}

constexpr Definition kOperators[] = {
    {"ArgMax", Arg<te::ArgMax>},
    {"ArgMin", Arg<te::ArgMin>},
    {"CumProd", Cumulative<ops::CumulativeProduct, 1>},
    {"CumSum", Cumulative<ops::CumulativeSum, 0>},
    {"Hardmax", AlongRows<Hardmax>},
    {"LogSoftmax", AlongRows<ops::LogSoftmax>},
    {"ReduceLogSumExp", ReduceLogSumExp},
    {"ReduceMax", Reduce<ops::ReduceMax>},
    {"ReduceMean", ReduceMean},
    {"ReduceMin", Reduce<ops::ReduceMin>},
    {"ReduceProd", Reduce<ops::Product>},
    {"ReduceSum", Reduce<ops::Sum>},
    {"Softmax", AlongRows<ops::Softmax>},
    {"TopK", TopK},
    {"ReduceL1", [](const Operator& op) { return AroundSum(op, te::Abs, Same); }},
    {"ReduceL2",
     [](const Operator& op) {
       return AroundSum(op, Square, [](const Value& sum) { return te::Sqrt(AsFloat(sum)); });
     }},
    {"ReduceLogSum",
     [](const Operator& op) {
       return AroundSum(op, Same, [](const Value& sum) { return te::Log(AsFloat(sum)); });
     }},
    {"ReduceSumSquare", [](const Operator& op) { return AroundSum(op, Square, Same); }},
};

}  // namespace

std::span<const Definition> ReductionOperators() { return kOperators; }

}  // namespace tenon::graph
