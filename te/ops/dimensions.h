#ifndef TENON_TE_OPS_DIMENSIONS_H_
#define TENON_TE_OPS_DIMENSIONS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/te/axis.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te::ops {

// What the operators share: checks of shapes, and ways from one tensor's indices to another's.

// Runs an operator's definition, and turns its error into a tensor that names the stage.
Tensor Define(std::string_view name, const std::vector<Tensor>& inputs,
              absl::FunctionRef<absl::StatusOr<Tensor>()> definition);

// Such as "'A' is float32[n, 3]".
std::string Described(const Tensor& tensor);

absl::Status CheckFloats(const Tensor& x);

// Whether two extents are equal whatever the sizes.
bool IsSame(const Value& a, const Value& b);

// An extent that follows from those of `source`, or 0 where it would be less.
Value NotNegative(const Value& extent, const Tensor& source);

// A dimension's number, which counts from the end if it is negative.
absl::StatusOr<int> DimensionOf(const Tensor& tensor, int dimension);

// The shape that these broadcast to, by NumPy's rules. Symbolic extents must be known to be equal.
absl::StatusOr<Shape> BroadcastShape(const std::vector<Shape>& shapes);
// The indices into `shape` of an element of a shape that it broadcasts to.
Indices BroadcastIndices(const Shape& shape, const Indices& indices);

// `indices` with one of them replaced.
Indices With(Indices indices, int dimension, const Value& index);

// The number of elements, and the position of one in row-major order.
Value CountOf(std::span<const Value> shape);
Value PositionOf(std::span<const Value> shape, std::span<const Value> indices);
// The reverse of PositionOf.
Indices IndicesOf(std::span<const Value> shape, Value position);

// A number as its AccumulatorType.
Value Wide(const Value& value);

// A stage that gives `Sum(term(indices), axes)` as `dtype`, accumulated in its AccumulatorType.
Tensor Accumulate(const Shape& shape, DataType dtype, const Axes& axes,
                  absl::FunctionRef<Value(const Indices&, DataType accumulator)> term,
                  const std::string& name);

}  // namespace tenon::te::ops

#endif  // TENON_TE_OPS_DIMENSIONS_H_
