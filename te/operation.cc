#include "tenon/te/operation.h"

#include <cstdint>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon::te {

Formula Formula::Mapped(absl::FunctionRef<Expr(const Expr&)> change) const {
  Formula mapped = *this;
  for (Expr& value : mapped.values) value = change(value);
  if (!reduce) return mapped;
  for (auto* list : {&mapped.reduce->combined, &mapped.reduce->identity, &mapped.reduce->init}) {
    for (Expr& value : *list) value = change(value);
  }
  mapped.reduce->where = change(reduce->where);
  return mapped;
}

std::vector<Expr> Formula::Expressions() const {
  std::vector<Expr> exprs;
  Mapped([&](const Expr& expr) { return exprs.emplace_back(expr); });
  for (const Axis& axis : AllAxes())
    exprs.insert(exprs.end(), {axis.range().min, axis.range().extent});
  return exprs;
}

Axes Formula::AllAxes() const {
  Axes all = axes;
  if (reduce) all.insert(all.end(), reduce->axes.begin(), reduce->axes.end());
  return all;
}

std::vector<Tensor> Overwriting::Inputs() const {
  return Joined<Tensor>(TensorsIn({start}), {rows, base});
}

std::string Output::name() const {
  return operation->outputs.size() == 1
             ? operation->name
             : absl::StrCat(operation->name, ".v", std::distance(operation->outputs.data(), this));
}

Sources::~Sources() {
  while (!operations.empty()) {
    const OperationRef last = std::move(operations.back());
    operations.pop_back();
    if (last.use_count() == 1)
      absl::c_copy(last->sources.operations, std::back_inserter(operations));
  }
}

OperationRef Operation::Make(std::string name, const std::vector<ArrayType>& types, Kind kind,
                             absl::Status status) {
  auto operation = std::make_shared<Operation>(
      Operation{std::move(name), {}, {}, std::move(kind), std::move(status)});
  if (const auto* formula = std::get_if<Formula>(&operation->kind))
    operation->sources.operations = Map(TensorsIn(formula->Expressions()), &Tensor::operation);
  if (const auto* overwriting = std::get_if<Overwriting>(&operation->kind))
    operation->sources.operations = Map(overwriting->Inputs(), &Tensor::operation);
  for (const ArrayType& type : types) {
    Output& output = operation->outputs.emplace_back();
    output.operation = operation.get();
    output.type = type;
  }
  return operation;
}

std::vector<Tensor> OutputsOf(const OperationRef& operation) {
  std::vector<Tensor> outputs;
  outputs.reserve(operation->outputs.size());
  for (size_t i = 0; i < operation->outputs.size(); ++i) outputs.emplace_back(operation, i);
  return outputs;
}

std::vector<Tensor> TensorsIn(const std::vector<Expr>& exprs) {
  std::vector<Tensor> tensors;
  absl::flat_hash_set<ProducerRef> seen;
  for (const Expr& expr : exprs) {
    ForEach<ProducerLoad>(expr, [&](const ProducerLoad& load) {
      const std::optional<Tensor> tensor = Tensor::From(load.producer);
      if (tensor && seen.insert(load.producer).second) tensors.push_back(*tensor);
    });
  }
  return tensors;
}

Axes AxesOver(const std::vector<Expr>& shape) {
  Axes axes;
  for (const Expr& extent : shape)
    axes.emplace_back(absl::StrCat("i", axes.size()), 0, Value(extent), false);
  return axes;
}

absl::StatusOr<std::vector<Expr>> ExtentsOf(const Shape& shape) {
  std::vector<Expr> extents;
  Analyzer analyzer;
  for (const Value& given : shape) {
    const std::string role = absl::StrCat("the extent of dimension ", extents.size());
    const Value extent = AsIndex(given, role);
    TENON_TRY(extent.status());
    if (!IsPure(extent.expr())) return Refusal(role, " reads a tensor");
    const int64_t constant =
        AsInt(extents.emplace_back(Simplify(extent.expr(), analyzer))).value_or(0);
    if (constant < 0 || constant > kMaxSize)
      return Refusal(role, " is ", constant, ", but must be from 0 to 2^40");
  }
  return extents;
}

bool AreEqual(const Expr& a, const Expr& b) {
  Analyzer analyzer;
  return StructurallyEqual(a, b) || IsInt(Simplify(a - b, analyzer), 0);
}

std::string Describe(const Expr& extent) {
  return AsInt(extent) ? absl::StrCat(*AsInt(extent)) : ToScript(extent);
}

std::string Describe(const Producer& tensor) {
  const auto print = [](std::string* out, const Expr& extent) { out->append(Describe(extent)); };
  return absl::StrCat(tensor.dtype().name(), "[", absl::StrJoin(tensor.shape(), ", ", print), "]");
}

absl::Status StageError(std::string_view stage, const absl::Status& problem) {
  return EditDiagnostics(problem, [&](Diagnostic& each) {
    if (each.place.stage.empty()) each.place.stage = stage;
  });
}

absl::Status StageError(std::string_view stage, std::string_view problem) {
  return StageError(stage, ErrorAt({}, problem));
}

absl::Status StageError(std::string_view stage, const Axis& axis, std::string_view problem) {
  return StageError(stage, AxisError(axis, problem));
}

Tensor MistakeIn(std::string_view stage, const absl::Status& problem) {
  return Tensor::Mistake(StageError(stage, problem));
}

}  // namespace tenon::te
