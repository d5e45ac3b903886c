#include "tenon/te/tensor.h"

#include <bit>
#include <iterator>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "tenon/support/diagnostic.h"
#include "tenon/te/operation.h"

namespace tenon::te {

Tensor Tensor::Mistake(absl::Status error) {
  return {Operation::Make("?", {{kFloat32}}, Input(), std::move(error)), 0};
}

std::optional<Tensor> Tensor::From(const ProducerRef& producer) {
  const auto* output = dynamic_cast<const Output*>(producer.get());
  if (output == nullptr) return std::nullopt;
  return Tensor(OperationRef(producer, output->operation),
                std::distance(output->operation->outputs.data(), output));
}

const absl::Status& Tensor::status() const { return operation_->status; }

Items<Value> Tensor::shape() const {
  Shape shape;
  for (const Expr& extent : producer()->shape()) shape.emplace_back(extent);
  return {shape, status().ok() ? Value::Mistake(absl::StrCat("'", name(), "' has only ", rank(),
                                                             " dimension(s)"))
                               : Value::Mistake(status())};
}

Value Tensor::operator()(const Indices& indices) const {
  if (!status().ok()) return Value::Mistake(status());
  if (indices.size() != rank())
    return Value::Mistake(absl::StrCat("'", name(), "' has ", rank(),
                                       " dimension(s), but is given ", indices.size(),
                                       " index(es)"));
  ProducerLoad load{producer()};
  for (const Value& given : indices) {
    Value index = AsIndex(given, absl::StrCat("an index of '", name(), "'"));
    if (!index.status().ok()) return index;
    load.indices.push_back(index.expr());
  }
  return Value(Expr(std::move(load)));
}

Items<Tensor> Tensor::siblings() const {
  const std::string problem =
      absl::StrCat("it has only ", operation_->outputs.size(), " output(s)");
  return {OutputsOf(operation_),
          status().ok() ? Mistake(StageError(operation_->name, problem)) : *this};
}

ProducerRef Tensor::producer() const { return {operation_, &operation_->outputs[index_]}; }

Tensor Placeholder(const Shape& shape, DataType dtype, std::string name) {
  const absl::StatusOr<std::vector<Expr>> extents = ExtentsOf(shape);
  if (!extents.ok()) return MistakeIn(name, extents.status());
  if (!dtype.is_number() || dtype.is_vector())
    return MistakeIn(name, Refusal("a tensor cannot hold ", dtype.name()));
  return {Operation::Make(std::move(name), {{dtype, *extents}}, Input()), 0};
}

Tensor ConstantTensor(const std::vector<int64_t>& shape, DataType dtype, Table bytes,
                      std::string name) {
  Tensor like = Placeholder({shape.begin(), shape.end()}, dtype, name);
  if (!like.status().ok()) return like;
  if (!bytes ||
      absl::c_accumulate(shape, 1.0 * dtype.bytes(), std::multiplies()) != bytes.bytes().size())
    return MistakeIn(name, Refusal("it is ", Describe(*like.producer()), ", but is given ",
                                   bytes.bytes().size(), " byte(s)"));
  if (std::bit_cast<uintptr_t>(bytes.bytes().data()) % dtype.bytes() != 0)
    bytes = Table(std::string(bytes.bytes()));
  return {Operation::Make(std::move(name), {like.operation()->outputs[0].type},
                          Input{std::move(bytes)}),
          0};
}

}  // namespace tenon::te
