#include "tenon/graph/onnx/operator.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/span.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/compute.h"
#include "tenon/te/ops/bits.h"
#include "tenon/te/ops/dimensions.h"
#include "tenon/te/ops/shape.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"
#include "tenon/transforms/schedule/trace.h"

namespace tenon::graph {

te::Tensor Operator::operator[](size_t input) const {
  return Has(input) ? *inputs[input]
                    : te::Tensor::Mistake(absl::StrCat("its input ", input, " is left out"));
}

te::Tensors Operator::AllInputs() const {
  te::Tensors all;
  while (all.size() < inputs.size()) all.push_back((*this)[all.size()]);
  return all;
}

absl::StatusOr<int> Operator::Choice(std::string_view attribute,
                                     const std::vector<std::string_view>& choices) const {
  const std::string value = Text(attribute, std::string(choices[0]));
  const auto found = absl::c_find(choices, value);
  if (found == choices.end())
    return Refusal("its ", attribute, " is '", Printable(value),
                   "', but must be one of: ", absl::StrJoin(choices, ", "));
  return found - choices.begin();
}

ElementType Operator::TypeCode(std::string_view attribute) const {
  return static_cast<ElementType>(std::clamp<int64_t>(Int(attribute), 0, INT32_MAX));
}

absl::StatusOr<DataType> Operator::Type(std::string_view attribute) const {
  return DataTypeOf(TypeCode(attribute));
}

absl::StatusOr<te::Values> Operator::Formulas(size_t input) const {
  TENON_TRY((*this)[input].status());
  const std::optional<std::vector<Expr>> elements =
      known.ElementsOf((*this)[input], /*may_use_inputs=*/true);
  if (!elements)
    return ErrorAt({},
                   absl::StrCat("its input '", Printable(node.inputs[input]),
                                "' decides a shape, but depends on data"),
                   "if the model takes that data as an input, give it with --const");
  return tenon::Map<te::Value>(*elements, [](const Expr& each) { return te::Value(each); });
}

absl::StatusOr<te::Value> Operator::Formula(size_t input) const {
  const te::Values values = TENON_TRY(Formulas(input));
  if (values.size() != 1)
    return Refusal("its input '", Printable(node.inputs[input]), "' must have one element");
  return values[0];
}

absl::StatusOr<std::vector<int64_t>> Operator::Numbers(size_t input) const {
  return TryMap(TENON_TRY(Formulas(input)), [&](const te::Value& value) -> absl::StatusOr<int64_t> {
    if (const std::optional<int64_t> number = AsInt(value.As(kInt64))) return *number;
    return ErrorAt({},
                   absl::StrCat("its input '", Printable(node.inputs[input]),
                                "' must not depend on a named dimension"),
                   "fix the dimension with -DNAME=VALUE");
  });
}

absl::StatusOr<std::vector<int64_t>> Operator::Numbers(std::string_view attribute,
                                                       size_t input) const {
  return Has(input) ? Numbers(input) : Ints(attribute);
}

std::optional<te::Value> Operator::KnownElementOf(const te::Tensor& tensor) const {
  if (!IsInt(te::ops::CountOf(tensor.shape()).expr(), 1)) return std::nullopt;
  const std::optional<std::vector<Expr>> elements =
      known.ElementsOf(tensor, /*may_use_inputs=*/false);
  return elements && elements->size() == 1 ? std::optional(te::Value(elements->front()))
                                           : std::nullopt;
}

te::Value Operator::Only(size_t input) const {
  const te::Tensor tensor = (*this)[input];
  if (!IsInt(te::ops::CountOf(tensor.shape()).expr(), 1))
    return te::Value::Mistake(
        absl::StrCat("its input '", Printable(node.inputs[input]), "' must have one element"));
  return KnownElementOf(tensor).value_or(tensor(te::Indices(tensor.rank(), 0)));
}

te::Value Operator::Evaluated(const te::Value& formula) const {
  return KnownElementOf(te::Compute({}, [&] { return formula; })).value_or(formula);
}

absl::StatusOr<int> Operator::Dimension(int64_t given, int rank) {
  if (given < -rank || given >= rank)
    return Refusal("there is no dimension ", given, " among ", rank);
  return given < 0 ? given + rank : given;
}

absl::StatusOr<std::vector<int>> Operator::Dimensions(const std::vector<int64_t>& given, int rank) {
  std::vector<int> dimensions;
  for (const int64_t each : given) {
    const int d = TENON_TRY(Dimension(each, rank));
    if (absl::c_linear_search(dimensions, d)) return Refusal("dimension ", d, " is given twice");
    dimensions.push_back(d);
  }
  return dimensions;
}

absl::StatusOr<te::Tensor> Operator::Fitted(const te::Tensor& tensor,
                                            const te::Shape& shape) const {
  TENON_TRY(tensor.status());
  if (tensor.rank() != shape.size())
    return Refusal(te::ops::Described(tensor), ", but must have ", shape.size(), " dimension(s)");
  if (absl::c_equal(tensor.shape(), shape, te::ops::IsSame)) return tensor;
  for (int d = 0; d < tensor.rank(); ++d)
    TENON_TRY(sizes.RequireSame(tensor.shape()[d], shape[d], Describe(node)));
  return te::Compute(shape, [&](const te::Indices& i) { return tensor(i); }, Name("operand"));
}

absl::StatusOr<te::Tensor> Operator::Reshaped(const te::Tensor& tensor, const te::Shape& shape,
                                              std::string_view role) const {
  TENON_TRY(tensor.status());
  if (shape.size() > kMaxRank)
    return Refusal("a tensor can have at most ", kMaxRank, " dimensions");
  if (absl::c_equal(tensor.shape(), shape, te::ops::IsSame)) return tensor;
  if (te::Tensor plain = te::ops::Reshape(tensor, shape, Name(role)); plain.status().ok())
    return plain;
  const te::Shape from = tensor.shape();
  TENON_TRY(sizes.RequireSame(te::ops::CountOf(from), te::ops::CountOf(shape), Describe(node)));
  return te::Compute(
      shape,
      [&](const te::Indices& i) {
        return tensor(te::ops::IndicesOf(from, te::ops::PositionOf(shape, i)));
      },
      Name(role));
}

absl::StatusOr<te::Tensor> Operator::Concatenated(const te::Tensors& parts, int d) const {
  const auto fit = [&](const te::Tensor& part) {
    return Fitted(part, te::ops::With(parts[0].shape(), d, part.shape()[d]));
  };
  const te::Tensors fitted = TENON_TRY(TryMap(parts, fit));
  const te::Tensors filled =
      Without(fitted, [&](const te::Tensor& part) { return IsInt(part.shape()[d].expr(), 0); });
  return filled.size() > 1 ? te::ops::Concatenate(filled, d, name)
         : filled.empty()  ? parts[0]
                           : filled[0];
}

absl::StatusOr<te::Tensor> Operator::Along(const te::Tensor& vector, const te::Tensor& x,
                                           int d) const {
  TENON_TRY(Dimension(d, x.rank()));
  const te::Tensor fitted = TENON_TRY(Fitted(vector, {x.shape()[d]}));
  return Reshaped(fitted, te::ops::With(te::Shape(x.rank() - d, 1), 0, x.shape()[d]), "channels");
}

absl::StatusOr<te::Tensor> Operator::Map(const te::Tensors& tensors,
                                         absl::FunctionRef<te::Value(const te::Values&)> formula,
                                         std::string_view role) const {
  for (const te::Tensor& tensor : tensors) TENON_TRY(tensor.status());
  const te::Shape shape = TENON_TRY(Broadcast(tenon::Map<te::Shape>(tensors, &te::Tensor::shape)));
  const auto element = [&](const te::Indices& i) {
    return formula(tenon::Map(tensors, [&](const te::Tensor& tensor) {
      // Indices and masks go into the formula. Other constants may differ from layer to layer, and
      // stay tensors so that the layers can share a kernel.
      const bool is_structural = tensor.dtype() == kInt64 || tensor.dtype().is_bool();
      const std::optional<te::Value> value = is_structural ? KnownElementOf(tensor) : std::nullopt;
      return value ? *value : tensor(te::ops::BroadcastIndices(tensor.shape(), i));
    }));
  };
  return te::Compute(shape, [&](const te::Indices& i) { return element(i); }, Name(role));
}

absl::StatusOr<te::Tensor> TensorOf(const Array& array, const std::string& name) {
  if (array.shape.size() > Operator::kMaxRank)
    return Refusal("'", Printable(name), "' has more than ", Operator::kMaxRank, " dimensions");
  const DataType type = TENON_TRY(StoredTypeOf(array.type));
  const int bits = NarrowBitsOf(array.type);
  const Table table(array.owner, array.bytes);
  te::Tensor tensor = bits == 0 ? te::ConstantTensor(array.shape, type, table, Printable(name))
                                : te::ConstantTensor({std::ssize(array.bytes)}, kUInt8, table,
                                                     Printable(name) + "_packed");
  if (bits > 0) {
    const te::Shape shape(array.shape.begin(), array.shape.end());
    const te::Tensor fields = te::ops::UnpackBits(tensor, bits, Printable(name) + "_fields");
    const auto element = [&](const te::Indices& i) {
      return ExtendedField(type, fields(te::ops::PositionOf(shape, i)), bits);
    };
    tensor = te::Compute(shape, element, Printable(name));
  }
  TENON_TRY(tensor.status());
  return tensor;
}

te::Value ExtendedField(DataType type, const te::Value& field, int bits) {
  return type.is_signed() ? te::Cast(type, field << (8 - bits)) >> (8 - bits) : field;
}

te::Tensor ListOf(const te::Values& values, DataType dtype, const std::string& name) {
  return te::Compute(
      {std::ssize(values)},
      [&](const te::Value& i) {
        te::Value value = te::Cast(dtype, values.empty() ? 0 : values.back());
        for (int64_t n = std::ssize(values) - 2; n >= 0; --n)
          value = te::Select(i == n, te::Cast(dtype, values[n]), value);
        return value;
      },
      name);
}

}  // namespace tenon::graph
