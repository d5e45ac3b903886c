#include "tenon/te/ops/dimensions.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/support/diagnostic.h"
#include "tenon/te/compute.h"
#include "tenon/te/operation.h"
#include "tenon/te/reduction.h"

namespace tenon::te::ops {

Tensor Define(std::string_view name, const std::vector<Tensor>& inputs,
              absl::FunctionRef<absl::StatusOr<Tensor>()> definition) {
  for (const Tensor& input : inputs) {
    if (!input.status().ok()) return input;
  }
  const absl::StatusOr<Tensor> result = definition();
  return result.ok() ? *result : MistakeIn(name, result.status());
}

std::string Described(const Tensor& tensor) {
  return absl::StrCat("'", tensor.name(), "' is ", Describe(*tensor.producer()));
}

absl::Status CheckFloats(const Tensor& x) {
  return x.dtype().is_float() ? absl::OkStatus() : Refusal(Described(x), ", but must hold floats");
}

bool IsSame(const Value& a, const Value& b) { return AreEqual(a.As(kInt64), b.As(kInt64)); }

Value NotNegative(const Value& extent, const Tensor& source) {
  // A bare size stays as it is, so that it still equals other tensors' extents. It needs no clamp,
  // since a call checks that no extent is negative.
  if (Var::From(extent.expr())) return extent;
  Analyzer analyzer;
  for (const Expr& known : source.producer()->shape())
    analyzer.Assume(And(Le(Index(0), known), Le(known, Index(kMaxSize))));
  return analyzer.Proves(Le(Index(0), extent.As(kInt64))) ? extent : te::Max(extent, 0);
}

absl::StatusOr<int> DimensionOf(const Tensor& tensor, int dimension) {
  if (dimension < -tensor.rank() || dimension >= tensor.rank())
    return Refusal(Described(tensor), ", and has no dimension ", dimension);
  return dimension < 0 ? dimension + tensor.rank() : dimension;
}

absl::StatusOr<Shape> BroadcastShape(const std::vector<Shape>& shapes) {
  Shape result;
  for (const Shape& shape : shapes) {
    if (shape.size() > result.size())
      result.insert(result.begin(), shape.size() - result.size(), 1);
    for (size_t back = 1; back <= shape.size(); ++back) {
      Value& extent = result[result.size() - back];
      const Value& other = shape[shape.size() - back];
      if (IsSame(extent, 1)) extent = other;
      if (!IsSame(other, 1) && !IsSame(extent, other))
        return Refusal("cannot broadcast dimension -", back, ": its extents are ",
                       Describe(extent.As(kInt64)), " and ", Describe(other.As(kInt64)));
    }
  }
  return result;
}

Indices BroadcastIndices(const Shape& shape, const Indices& indices) {
  Indices own(indices.end() - shape.size(), indices.end());
  for (size_t d = 0; d < shape.size(); ++d) {
    if (IsSame(shape[d], 1)) own[d] = 0;
  }
  return own;
}

Indices With(Indices indices, int dimension, const Value& index) {
  indices[dimension] = index;
  return indices;
}

Value CountOf(std::span<const Value> shape) {
  return absl::c_accumulate(shape, Value(Index(1)), std::multiplies<Value>());
}

Value PositionOf(std::span<const Value> shape, std::span<const Value> indices) {
  Value position(Index(0));
  for (size_t d = 0; d < shape.size(); ++d) position = position * shape[d] + indices[d];
  return position;
}

Indices IndicesOf(std::span<const Value> shape, Value position) {
  Indices indices(shape.size());
  for (size_t d = shape.size(); d-- > 0; position = position / shape[d])
    indices[d] = d == 0 ? position : position % shape[d];
  return indices;
}

Value Wide(const Value& value) { return te::Cast(AccumulatorType(value.dtype()), value); }

Tensor Accumulate(const Shape& shape, DataType dtype, const Axes& axes,
                  absl::FunctionRef<Value(const Indices&, DataType)> term,
                  const std::string& name) {
  const DataType wide = AccumulatorType(dtype);
  Tensor sums = Compute(
      shape, [&](const Indices& i) { return te::Sum(term(i, wide), axes); },
      wide == dtype ? name : name + "_sum");
  return wide == dtype
             ? sums
             : Compute(shape, [&](const Indices& i) { return te::Cast(dtype, sums(i)); }, name);
}

}  // namespace tenon::te::ops
