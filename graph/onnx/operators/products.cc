#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tenon/graph/graph.h"
#include "tenon/graph/onnx/operator.h"
#include "tenon/graph/onnx/operators/operators.h"
#include "tenon/graph/types.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/operation.h"
#include "tenon/te/ops/blocks.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/elementwise.h"
#include "tenon/te/ops/linear.h"
#include "tenon/te/ops/quantized.h"
#include "tenon/te/ops/reduce.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::graph {
namespace {

// Products of matrices, and the conversions to and from quantized integers.

namespace ops = te::ops;
using te::Indices;
using te::Shape;
using te::Tensor;
using te::Value;
using te::Values;

// The operands of a MatMul, with their symbolic extents made to agree.
absl::StatusOr<std::pair<Tensor, Tensor>> FitForProduct(const Operator& op, const Tensor& a,
                                                        const Tensor& b) {
  if (a.rank() == 0 || b.rank() == 0) return Refusal("it cannot multiply scalars");
  std::array<Shape, 2> shapes = {a.shape(), b.shape()};
  Value& depth = shapes[1][std::max(b.rank() - 2, 0)];
  depth = shapes[0].back() =
      TENON_TRY(op.sizes.RequireSame(shapes[0].back(), depth, Describe(op.node)));
  const auto batch_of = [](const Shape& shape) {
    return Shape(shape.begin(), shape.end() - std::min<size_t>(shape.size(), 2));
  };
  const Shape batch = TENON_TRY(op.Broadcast({batch_of(shapes[0]), batch_of(shapes[1])}));
  for (Shape& shape : shapes) {
    for (size_t d = 0, count = batch_of(shape).size(); d < count; ++d) {
      if (!IsInt(shape[d].expr(), 1)) shape[d] = batch[batch.size() - count + d];
    }
  }
  return std::pair(TENON_TRY(op.Fitted(a, shapes[0])), TENON_TRY(op.Fitted(b, shapes[1])));
}

// Of a float32 softmax along the last dimension: its exponentials, and each row's factor. Empty for
// any other tensor.
te::Tensors PartsOfSoftmax(const Tensor& x) {
  const auto value_of = [](const Tensor& tensor) {
    const auto* formula = std::get_if<te::Formula>(&tensor.operation()->kind);
    return formula != nullptr && !formula->reduce && formula->values.size() == 1
               ? formula->values[0]
               : Expr();
  };
  const Expr value = x.dtype() == kFloat32 && x.rank() >= 2 ? value_of(x) : Expr();
  const te::Tensors parts = value ? te::TensorsIn({value}) : std::vector<Tensor>();
  // Only a softmax has a stage that subtracts and exponentiates at once.
  const Call* exp = parts.size() == 2 && value_of(parts[0])
                        ? AsCall(value_of(parts[0]), Intrinsic::kExp)
                        : nullptr;
  if (exp == nullptr || AsBinary(exp->args[0], BinaryOp::kSub) == nullptr ||
      !absl::c_equal(parts[0].shape(), x.shape(), ops::IsSame) ||
      !absl::c_equal(parts[1].shape(), ops::With(x.shape(), x.rank() - 1, 1), ops::IsSame))
    return {};
  const te::Axes& axes = std::get<te::Formula>(x.operation()->kind).axes;
  const auto element = [&](const Tensor& part) {
    return part(ops::BroadcastIndices(part.shape(), {axes.begin(), axes.end()}));
  };
  return StructurallyEqual(value, (element(parts[0]) * element(parts[1])).expr()) ? parts
                                                                                  : te::Tensors();
}

Outputs MatMul(const Operator& op) {
  const auto [a, b] = TENON_TRY(FitForProduct(op, op[0], op[1]));
  if (const ops::BlockQuantized* blocks = op.notes.BlocksOf(b, 0))
    return ops::Dense(a, *blocks, ops::Activations::kAsGiven, op.name);
  // Attention's weighted sum has fewer elements to normalize than its scores have.
  if (const te::Tensors parts =
          op.strict_fp || !a.status().ok() || b.rank() < 2 ? te::Tensors() : PartsOfSoftmax(a);
      !parts.empty()) {
    return ops::Elementwise(
        {ops::Matmul(parts[0], b, std::nullopt, op.Name("sums")), parts[1]},
        [length = a.shape().back()](const Values& v) {
          return te::Select(length == 0, 0, v[0] * v[1]);
        },
        op.name);
  }
  return ops::Matmul(a, b, std::nullopt, op.name);
}

Outputs Gemm(const Operator& op) {
  const bool flips_a = op.Int("transA") != 0;
  const bool flips_b = op.Int("transB") != 0;
  if (op[0].rank() != 2 || op[1].rank() != 2)
    return Refusal("it multiplies matrices, but ", ops::Described(op[0]), " and ",
                   ops::Described(op[1]));
  const Tensor a = TENON_TRY(
      op.Fitted(op[0], ops::With(op[0].shape(), flips_a ? 0 : 1, op[1].shape()[flips_b ? 1 : 0])));
  const DataType type = a.dtype();
  const ops::BlockQuantized* blocks = flips_a ? nullptr : op.notes.BlocksOf(op[1], flips_b ? 1 : 0);
  Tensor product =
      blocks != nullptr
          ? ops::Dense(a, *blocks, ops::Activations::kAsGiven, op.name)
          : ops::Einsum(absl::StrCat(flips_a ? "ki," : "ik,", flips_b ? "jk" : "kj", "->ij"),
                        {a, op[1]}, AccumulatorType(type), op.name);
  const bool adds = op.Has(2) && op.Float("beta") != 0;
  if (!adds && op.Float("alpha") == 1 && product.dtype() == type) return product;
  const auto times = [](double factor, const Value& x) {
    return factor == 1 ? x : factor * (x.dtype().is_float() ? ops::Wide(x) : te::Cast(kFloat64, x));
  };
  return TENON_TRY(op.Map(
      adds ? te::Tensors{product, op[2]} : te::Tensors(product),
      [&](const Values& v) {
        const Value scaled = times(op.Float("alpha"), v[0]);
        return te::Cast(type, adds ? scaled + times(op.Float("beta"), v[1]) : scaled);
      },
      "bias"));
}

// A label for each dimension of an Einsum's operand. Those of an ellipsis count from its end, as
// they broadcast. It is empty if the term does not fit, which ops::Einsum then reports.
std::vector<int> LabelsOf(std::string_view term, int rank) {
  const std::string letters = absl::StrReplaceAll(term, {{" ", ""}, {"...", "."}});
  std::vector<int> labels;
  for (const char letter : letters) {
    if (letter != '.') labels.push_back(letter);
    for (int left = rank + 1 - std::ssize(letters); letter == '.' && left > 0; --left)
      labels.push_back(-left);
  }
  return std::ssize(labels) == rank ? labels : std::vector<int>();
}

// The extents of one label must agree in each call, or be 1.
Outputs Einsum(const Operator& op) {
  const std::string equation = op.Text("equation");
  const std::vector<std::string> terms =
      absl::StrSplit(equation.substr(0, equation.find("->")), ',');
  te::Tensors operands = op.AllInputs();
  std::vector<std::vector<int>> labels;
  std::map<int, Shape> extents;
  for (size_t n = 0; n < std::min(terms.size(), operands.size()); ++n) {
    labels.push_back(LabelsOf(terms[n], operands[n].rank()));
    for (size_t d = 0; d < labels[n].size(); ++d)
      extents[labels[n][d]] =
          TENON_TRY(op.Broadcast({extents[labels[n][d]], {operands[n].shape()[d]}}));
  }
  for (size_t n = 0; n < labels.size(); ++n) {
    const Shape shape = Map(labels[n], [&](int label) { return extents[label][0]; });
    if (shape.empty() || absl::c_equal(shape, op[n].shape(), ops::IsSame)) continue;
    operands[n] = te::Compute(
        shape, [&](const Indices& i) { return op[n](ops::BroadcastIndices(op[n].shape(), i)); },
        op.Name("operand"));
  }
  return ops::Einsum(equation, operands, std::nullopt, op.name);
}

// A scale or a zero point for `x`: one number, one for each index of dimension `d`, or one for each
// block of those.
absl::StatusOr<ops::Operand> ParameterOf(const Operator& op, size_t input, const Tensor& x,
                                         int64_t axis) {
  if (!op.Has(input)) return ops::Operand(0);
  const Tensor given = op[input];
  if (const std::optional<std::vector<Expr>> known =
          given.dtype().is_float() ? std::nullopt : op.known.ElementsOf(given, false);
      known && absl::c_all_of(*known, [](const Expr& each) { return IsInt(each, 0); }))
    return ops::Operand(0);
  if (IsInt(ops::CountOf(given.shape()).expr(), 1))
    return ops::Operand(given(Indices(given.rank(), 0)));
  const int d = TENON_TRY(Operator::Dimension(axis, x.rank()));
  const int64_t block = op.Int("block_size");
  if (block <= 0) return ops::Operand(given.rank() > 1 ? given : TENON_TRY(op.Along(given, x, d)));
  const Tensor blocks =
      TENON_TRY(op.Fitted(given, ops::With(x.shape(), d, (x.shape()[d] + (block - 1)) / block)));
  return ops::Operand(te::Compute(
      x.shape(), [&](const Indices& i) { return blocks(ops::With(i, d, i[d] / block)); },
      op.Name("blocks")));
}

Outputs QuantizeLinear(const Operator& op) {
  const auto asked =
      static_cast<ElementType>(std::clamp<int64_t>(op.Int("output_dtype"), 0, INT32_MAX));
  const ElementType element = op.Has(2)                        ? op.notes.TypeOf(op[2])
                              : asked != ElementType::kUnknown ? asked
                                                               : ElementType::kUInt8;
  const DataType type = TENON_TRY(StoredTypeOf(element));
  if (!type.is_integer()) return Refusal("it cannot quantize to ", type.name());
  const int64_t axis = op.Int("axis", 1);
  Tensor result = ops::Quantize(op[0], TENON_TRY(ParameterOf(op, 1, op[0], axis)),
                                TENON_TRY(ParameterOf(op, 2, op[0], axis)), type, op.name);
  const int bits = NarrowBitsOf(element);
  if (bits == 0) return result;
  const int least = type.is_signed() ? -(1 << (bits - 1)) : 0;
  Tensor narrow = ops::Clip(result, least, least + (1 << bits) - 1, op.Name("narrow"));
  op.notes.SetType(narrow, element);
  return narrow;
}

Outputs DequantizeLinear(const Operator& op) {
  const DataType type =
      op.Int("output_dtype") != 0 ? TENON_TRY(op.Type("output_dtype")) : op[1].dtype();
  const int64_t axis = op.Int("axis", 1);
  Tensor floats = ops::Dequantize(op[0], TENON_TRY(ParameterOf(op, 1, op[0], axis)),
                                  TENON_TRY(ParameterOf(op, 2, op[0], axis)), type, op.name);
  NoteBlocks(op, floats);
  return floats;
}

Outputs DynamicQuantizeLinear(const Operator& op) {
  const Tensor low = ops::ReduceMin(op[0], {}, ops::Reduced::kDropped, op.Name("min"));
  const Tensor high = ops::ReduceMax(op[0], {}, ops::Reduced::kDropped, op.Name("max"));
  const Tensor scale = ops::Elementwise(
      {low, high},
      [](const Values& v) {
        const Value range = te::Max(v[1], 0) - te::Min(v[0], 0);
        return te::Select(range == 0, 1, range / 255);
      },
      op.Name("scale"));
  const Tensor zero = ops::Elementwise(
      {low, scale},
      [](const Values& v) { return te::Cast(kUInt8, te::Round(-te::Min(v[0], 0) / v[1])); },
      op.Name("zero"));
  return te::Tensors{ops::Quantize(op[0], scale, zero, kUInt8, op.name), scale, zero};
}

absl::StatusOr<Tensor> IntegerProduct(const Operator& op, size_t a, size_t a_zero, size_t b,
                                      size_t b_zero, std::string_view role) {
  const auto [left, right] = TENON_TRY(FitForProduct(op, op[a], op[b]));
  const Tensor rows =
      left.rank() == 1 ? ops::Reshape(left, {1, left.shape()[0]}, op.Name("row")) : left;
  const Tensor columns =
      right.rank() == 1 ? ops::Reshape(right, {right.shape()[0], 1}, op.Name("column")) : right;
  Tensor sums =
      ops::QuantizedMatmul(rows, TENON_TRY(ParameterOf(op, a_zero, rows, -2)), columns,
                           TENON_TRY(ParameterOf(op, b_zero, columns, -1)), op.Name(role));
  if (!sums.status().ok() || (left.rank() > 1 && right.rank() > 1)) return sums;
  Shape shape = sums.shape();
  if (left.rank() == 1) shape.erase(shape.end() - 2);
  if (right.rank() == 1) shape.pop_back();
  return ops::Reshape(sums, shape, op.Name("vector"));
}

Outputs QLinearMatMul(const Operator& op) {
  const Tensor sums = TENON_TRY(IntegerProduct(op, 0, 2, 3, 5, "sums"));
  const Tensor steps = ops::OfOperands(
      {sums, TENON_TRY(ParameterOf(op, 1, op[0], -2)), TENON_TRY(ParameterOf(op, 4, op[3], -1)),
       TENON_TRY(ParameterOf(op, 6, sums, -2))},
      [](const Values& v) { return te::Cast(kFloat32, v[0]) * (ops::Wide(v[1]) * v[2] / v[3]); },
      op.Name("steps"));
  return ops::Quantize(steps, 1, TENON_TRY(ParameterOf(op, 7, sums, -2)), op[7].dtype(), op.name);
}

constexpr Definition kOperators[] = {
    {"DequantizeLinear", DequantizeLinear},
    {"DynamicQuantizeLinear", DynamicQuantizeLinear},
    {"Gemm", Gemm},
    {"MatMul", MatMul},
    {"QLinearMatMul", QLinearMatMul},
    {"QuantizeLinear", QuantizeLinear},
    {"Einsum", Einsum},
    {"MatMulInteger",
     [](const Operator& op) -> Outputs { return TENON_TRY(IntegerProduct(op, 0, 2, 1, 3, "")); }},
};

}  // namespace

std::span<const Definition> ProductOperators() { return kOperators; }

}  // namespace tenon::graph
