#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/graph/clean_up.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/graph/types.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/blocks.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/indexing.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

// The operators that make tensors from shapes, and those that move elements by their positions
// alone.

namespace ops = te::ops;
using te::Indices;
using te::Shape;
using te::Tensor;
using te::Value;

// A bound that stands for "to the end" is brought near enough that sums of it cannot wrap.
Value Bounded(const Value& index) {
  const std::optional<int64_t> number = AsInt(index.As(kInt64));
  return Value(number ? Index(std::clamp(*number, -2 * kMaxSize, 2 * kMaxSize)) : index.As(kInt64));
}

Outputs ConstantNode(const Operator& op) {
  const std::optional<Array> value = ValueOfConstant(op.node);
  if (!value) return Refusal("its value is no dense tensor of numbers");
  return TENON_TRY(TensorOf(*value, op.name));
}

Outputs ConstantOfShape(const Operator& op) {
  const Array* given = op.node.Find<Array>("value");
  const std::optional<Value> fill = op.KnownElementOf(
      TENON_TRY(TensorOf(given != nullptr ? *given : ArrayOf(std::vector{0.0F}, {}), op.name)));
  if (!fill) return Refusal("its value must have one element");
  return te::Compute(
      TENON_TRY(op.Formulas(0)), [&](const Indices& /*i*/) { return *fill; }, op.name);
}

Outputs ShapeOf(const Operator& op) {
  const Shape shape = op[0].shape();
  const auto bound = [&](int64_t given) {
    return shape.begin() +
           std::clamp<int64_t>(given < 0 ? given + op[0].rank() : given, 0, op[0].rank());
  };
  const auto start = bound(op.Int("start"));
  return ListOf({start, std::max(start, bound(op.Int("end", op[0].rank())))}, kInt64, op.name);
}

Outputs RangeOf(const Operator& op) {
  const Value start = TENON_TRY(op.Formula(0));
  const Value limit = TENON_TRY(op.Formula(1));
  const Value step = TENON_TRY(op.Formula(2));
  if (IsInt((step == 0).expr(), 1)) return Refusal("its step is 0");
  const Value count =
      step.dtype().is_float()
          ? te::Maths(Intrinsic::kCeil, {(te::Cast(kFloat64, limit) - start) / step})
          : -((te::Cast(kInt64, start) - limit) / step);
  return te::Compute(
      {op.sizes.Simplified(te::Max(op.Evaluated(te::Cast(kInt64, count)), 0))},
      [&](const Value& i) { return start + te::Cast(step.dtype(), i) * step; }, op.name);
}

Outputs EyeLike(const Operator& op) {
  const DataType type = op.Int("dtype") != 0 ? TENON_TRY(op.Type("dtype")) : op[0].dtype();
  return te::Compute(
      op[0].shape(),
      [&](const Value& row, const Value& column) {
        return te::Cast(type, column - row == op.Int("k"));
      },
      op.name);
}

Outputs Reshape(const Operator& op) {
  Shape shape = TENON_TRY(op.Formulas(1));
  std::optional<size_t> open;
  for (size_t d = 0; d < shape.size(); ++d) {
    if (IsInt(shape[d].expr(), 0) && op.Int("allowzero") == 0) shape[d] = op[0].shape()[d];
    if (IsInt(shape[d].expr(), -1) && std::exchange(open, d))
      return Refusal("only one extent may be -1");
  }
  TENON_TRY(te::StatusOf(shape));
  if (open && shape.size() <= Operator::kMaxRank) {
    if (Tensor plain = ops::Reshape(op[0], shape, op.name); plain.status().ok()) return plain;
    shape[*open] = op.sizes.Simplified(ops::CountOf(op[0].shape()) /
                                       te::Max(ops::CountOf(ops::With(shape, *open, 1)), 1));
  }
  return TENON_TRY(op.Reshaped(op[0], shape));
}

Outputs Flatten(const Operator& op) {
  const Shape shape = op[0].shape();
  const int d = op.Int("axis") == op[0].rank() ? op[0].rank() : TENON_TRY(op.Axis());
  return TENON_TRY(op.Reshaped(
      op[0], {ops::CountOf(std::span(shape).first(d)), ops::CountOf(std::span(shape).subspan(d))}));
}

Outputs Squeeze(const Operator& op) {
  const std::vector<int> dimensions =
      TENON_TRY(Operator::Dimensions(TENON_TRY(op.Numbers("axes", 1)), op[0].rank()));
  Shape ones = op[0].shape();
  Shape kept;
  for (int d = 0; d < op[0].rank(); ++d) {
    if (dimensions.empty() && !AsInt(ones[d].expr()))
      return Refusal("with no axes, its result's rank would depend on a named dimension");
    if (dimensions.empty() ? IsInt(ones[d].expr(), 1) : absl::c_linear_search(dimensions, d)) {
      ones[d] = 1;
    } else {
      kept.push_back(ones[d]);
    }
  }
  return TENON_TRY(op.Reshaped(TENON_TRY(op.Fitted(op[0], ones)), kept));
}

Outputs Unsqueeze(const Operator& op) {
  const std::vector<int64_t> axes = TENON_TRY(op.Numbers("axes", 1));
  if (axes.size() > Operator::kMaxRank) return Refusal("it has too many axes");
  std::vector<int> dimensions = TENON_TRY(Operator::Dimensions(axes, op[0].rank() + axes.size()));
  absl::c_sort(dimensions);
  Shape shape = op[0].shape();
  for (const int d : dimensions) shape.insert(shape.begin() + d, 1);
  return TENON_TRY(op.Reshaped(op[0], shape));
}

Outputs Transpose(const Operator& op) {
  const std::vector<int> order = TENON_TRY(Operator::Dimensions(op.Ints("perm"), op[0].rank()));
  Tensor result = ops::Transpose(op[0], order, op.name);
  for (const int d : {0, 1}) {
    if (const ops::BlockQuantized* blocks = op.notes.BlocksOf(op[0], d);
        blocks != nullptr && result.status().ok())
      op.notes.SetBlocks(result, {*blocks, order.empty() ? 1 - d : order[d]});
  }
  return result;
}

Outputs Expand(const Operator& op) {
  const Shape shape = TENON_TRY(op.Broadcast({op[0].shape(), TENON_TRY(op.Formulas(1))}));
  if (absl::c_equal(shape, op[0].shape(), ops::IsSame)) return op[0];
  return te::Compute(
      shape, [&](const Indices& i) { return op[0](ops::BroadcastIndices(op[0].shape(), i)); },
      op.name);
}

Outputs Concat(const Operator& op) {
  const int d = TENON_TRY(op.Axis());
  return TENON_TRY(op.Concatenated(op.AllInputs(), d));
}

// `count` elements along a dimension, from `start` on.
Tensor Run(const Tensor& x, int d, const Value& start, const Value& count, int64_t step,
           const std::string& name) {
  if (step == 1 && ops::IsSame(start, 0) && ops::IsSame(count, x.shape()[d])) return x;
  return te::Compute(
      ops::With(x.shape(), d, count),
      [&](const Indices& i) { return x(ops::With(i, d, start + i[d] * step)); }, name);
}

Outputs Split(const Operator& op) {
  const int d = TENON_TRY(op.Axis());
  const Value extent = op[0].shape()[d];
  const int64_t parts = op.node.outputs.size();
  const std::vector<int64_t> listed = op.Ints("split");
  te::Values counts =
      op.Has(1) ? TENON_TRY(op.Formulas(1)) : te::Values(listed.begin(), listed.end());
  if (counts.empty()) {
    // The last part is the short one.
    counts.assign(parts, op.sizes.Simplified((extent + (parts - 1)) / parts));
    if (op.node.opset >= 18) counts.back() = op.sizes.Simplified(extent - counts[0] * (parts - 1));
  }
  if (counts.size() != parts)
    return Refusal("it has ", parts, " output(s), but ", counts.size(), " length(s)");
  te::Tensors outputs;
  Value start(Index(0));
  for (const Value& count : counts)
    outputs.push_back(
        Run(op[0], d, std::exchange(start, op.sizes.Simplified(start + count)), count, 1, op.name));
  TENON_TRY(op.sizes.RequireSame(start, extent, Describe(op.node)));
  return outputs;
}

Outputs Slice(const Operator& op) {
  const auto bounds = [&](std::string_view attribute, size_t input) -> absl::StatusOr<te::Values> {
    const std::vector<int64_t> listed = op.Ints(attribute);
    return op.Has(input) ? op.Formulas(input) : te::Values(listed.begin(), listed.end());
  };
  const te::Values starts = TENON_TRY(bounds("starts", 1));
  const te::Values ends = TENON_TRY(bounds("ends", 2));
  std::vector<int64_t> axes = TENON_TRY(op.Numbers("axes", 3));
  if (axes.empty()) absl::c_iota(axes = std::vector<int64_t>(starts.size()), 0);
  const std::vector<int64_t> steps =
      op.Has(4) ? TENON_TRY(op.Numbers(4)) : std::vector<int64_t>(starts.size(), 1);
  if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size())
    return Refusal("its starts, ends, axes and steps differ in number");

  Tensor x = op[0];
  const std::vector<int> dimensions = TENON_TRY(Operator::Dimensions(axes, x.rank()));
  for (size_t n = 0; n < dimensions.size(); ++n) {
    const int64_t step = std::clamp(steps[n], -kMaxSize, kMaxSize);
    if (step == 0) return Refusal("a step is 0");
    const Value extent = x.shape()[dimensions[n]];
    const auto clamped = [&](const Value& given, int low) {
      const Value index = op.sizes.Simplified(ops::FromEitherEnd(Bounded(given), extent));
      return op.sizes.Simplified(te::Min(te::Max(index, low), step > 0 ? extent : extent - 1));
    };
    const Value start = clamped(starts[n], 0);
    const Value distance = (clamped(ends[n], step > 0 ? 0 : -1) - start) * (step > 0 ? 1 : -1);
    x = Run(x, dimensions[n], start,
            op.sizes.Simplified(te::Max((distance + (std::abs(step) - 1)) / std::abs(step), 0)),
            step, op.name);
  }
  return x;
}

Outputs Pad(const Operator& op) {
  Tensor x = op[0];
  const std::vector<int64_t> listed = op.Ints("pads");
  const te::Values widths =
      op.Has(1) ? TENON_TRY(op.Formulas(1)) : te::Values(listed.begin(), listed.end());
  std::vector<int> dimensions(x.rank());
  absl::c_iota(dimensions, 0);
  if (op.Has(3)) dimensions = TENON_TRY(Operator::Dimensions(TENON_TRY(op.Numbers(3)), x.rank()));
  if (widths.size() != 2 * dimensions.size())
    return Refusal("it needs two widths for each of ", dimensions.size(), " dimension(s)");

  // A negative width cuts elements off first.
  Shape before(x.rank(), 0);
  Shape after = before;
  const auto positive = [&](const Value& width) { return op.sizes.Simplified(te::Max(width, 0)); };
  for (size_t n = 0; n < dimensions.size(); ++n) {
    const int d = dimensions[n];
    const Value first = Bounded(widths[n]);
    const Value last = Bounded(widths[n + dimensions.size()]);
    before[d] = positive(first);
    after[d] = positive(last);
    x = Run(x, d, positive(-first), x.shape()[d] - positive(-first) - positive(-last), 1,
            op.Name("cut"));
  }
  const int mode = TENON_TRY(op.Choice("mode", {"constant", "edge", "reflect", "wrap"}));
  if (mode > 0) return ops::Extend(x, before, after, static_cast<ops::Edge>(mode - 1), op.name);
  return ops::Pad(x, before, after, op.Has(2) ? op.Only(2) : te::Cast(x.dtype(), op.Float("value")),
                  op.name);
}

Outputs Trilu(const Operator& op) {
  const Tensor x = op[0];
  if (x.rank() < 2) return Refusal(ops::Described(x), ", but must be at least a matrix");
  const Value k = op.Has(1) ? op.Only(1) : 0;
  return te::Compute(
      x.shape(),
      [&](const Indices& i) {
        const Value diagonal = i.back() - i[i.size() - 2];
        return te::Select(op.Int("upper") != 0 ? diagonal >= k : diagonal <= k, x(i),
                          te::Cast(x.dtype(), 0));
      },
      op.name);
}

// Both of the next two take [n, c, h, w], and move blocks of `side` x `side` pixels.
absl::StatusOr<int64_t> SideOfBlocks(const Operator& op) {
  const int64_t side = op.Int("blocksize");
  if (op[0].rank() != 4 || side < 1 || side > 1 << 16)
    return Refusal("it needs four dimensions, and a block size from 1 to 65536");
  return side;
}

Outputs DepthToSpace(const Operator& op) {
  const int64_t side = TENON_TRY(SideOfBlocks(op));
  const bool is_depth_first = TENON_TRY(op.Choice("mode", {"DCR", "CRD"})) == 0;
  const Shape s = op[0].shape();
  const Value channels = s[1] / (side * side);
  const Tensor blocks =
      TENON_TRY(op.Reshaped(op[0],
                            is_depth_first ? Shape{s[0], side, side, channels, s[2], s[3]}
                                           : Shape{s[0], channels, side, side, s[2], s[3]},
                            "blocks"));
  const Tensor moved = ops::Transpose(
      blocks, is_depth_first ? std::vector{0, 3, 4, 1, 5, 2} : std::vector{0, 1, 4, 2, 5, 3},
      op.Name("moved"));
  return TENON_TRY(op.Reshaped(moved, {s[0], channels, s[2] * side, s[3] * side}));
}

Outputs SpaceToDepth(const Operator& op) {
  const int64_t side = TENON_TRY(SideOfBlocks(op));
  const Shape s = op[0].shape();
  const Tensor blocks =
      TENON_TRY(op.Reshaped(op[0], {s[0], s[1], s[2] / side, side, s[3] / side, side}, "blocks"));
  return TENON_TRY(op.Reshaped(ops::Transpose(blocks, {0, 3, 5, 1, 2, 4}, op.Name("moved")),
                               {s[0], s[1] * (side * side), s[2] / side, s[3] / side}));
}

constexpr Definition kOperators[] = {
    {"Concat", Concat},
    {"Constant", ConstantNode},
    {"ConstantOfShape", ConstantOfShape},
    {"DepthToSpace", DepthToSpace},
    {"Expand", Expand},
    {"EyeLike", EyeLike},
    {"Flatten", Flatten},
    {"Pad", Pad},
    {"Range", RangeOf},
    {"Reshape", Reshape},
    {"Shape", ShapeOf},
    {"Slice", Slice},
    {"SpaceToDepth", SpaceToDepth},
    {"Split", Split},
    {"Squeeze", Squeeze},
    {"Transpose", Transpose},
    {"Trilu", Trilu},
    {"Unsqueeze", Unsqueeze},
    {"Size",
     [](const Operator& op) -> Outputs {
       return te::Compute({}, [&] { return ops::CountOf(op[0].shape()); }, op.name);
     }},
    {"Tile",
     [](const Operator& op) -> Outputs {
       return ops::Tile(op[0], TENON_TRY(op.Formulas(1)), op.name);
     }},
};

}  // namespace

std::span<const Definition> ShapeOperators() { return kOperators; }

}  // namespace tenon::graph
