#include "tenon/te/extern.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/operation.h"

namespace tenon::te {
namespace {

// The values of the function's scalar parameters, and of the sizes that its inputs show.
absl::StatusOr<VarMap> BindVariables(const PrimFunc& func, const std::vector<Buffer>& buffers,
                                     const Tensors& inputs, const Values& scalars) {
  TENON_TRY(StatusOf(scalars));
  if (const size_t wanted = func.params.size() - buffers.size(); scalars.size() != wanted)
    return Refusal("it takes ", wanted, " scalar(s), but is given ", scalars.size());
  VarMap values;
  for (const Param& param : func.params) {
    if (param.buffer) continue;
    const Value given = scalars[values.size()].Fitted(param.var.type());
    TENON_TRY(given.status());
    const Expr value = given.expr();
    if (!IsPure(value)) return Refusal("its scalar '", param.name(), "' reads a tensor");
    values[param.var] = value;
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::vector<Expr> actual = inputs[i].producer()->shape();
    for (size_t d = 0; d < std::min(actual.size(), buffers[i]->shape.size()); ++d) {
      std::vector<Var> unknowns = VarsOf(buffers[i]->shape[d]);
      std::erase_if(unknowns, [&](const Var& var) { return values.contains(var); });
      if (unknowns.size() != 1) continue;
      if (const Expr value =
              SolveFor(unknowns[0], Substitute(buffers[i]->shape[d], values), actual[d]))
        values[unknowns[0]] = CastTo(unknowns[0].type(), value);
    }
  }
  return values;
}

// Substitutes the caller's values. Where the script widens an int32 size, the caller's int64 value
// is used directly, so that it is not truncated on the way.
class SizeBinder : public Rewriter {
 public:
  SizeBinder(const VarMap& values, const BufferMap& buffers, std::vector<Var> sizes)
      : Rewriter(values, buffers), sizes_(std::move(sizes)) {}

  using Rewriter::Rewrite;
  Expr Rewrite(const Expr& original) override {
    Expr expr = RewriteChildren(original);
    const auto* widened = original.As<tenon::Cast>();
    if (widened == nullptr || widened->type != kInt64 ||
        !absl::c_linear_search(sizes_, widened->value))
      return expr;
    const Expr value = Rewrite(widened->value);
    return CastTo(kInt64, value.As<tenon::Cast>() ? value.As<tenon::Cast>()->value : value);
  }

 private:
  std::vector<Var> sizes_;
};

absl::StatusOr<OperationRef> Define(const PrimFunc& original, const Tensors& inputs,
                                    const Values& scalars) {
  for (const Tensor& input : inputs) TENON_TRY(input.status());
  TENON_TRY(CheckWellFormed(original));
  const PrimFunc func = WidenIndexArithmetic(original);
  std::vector<Buffer> declared;
  for (const Param& param : func.params) {
    if (param.buffer) declared.push_back(param.buffer);
  }
  if (declared.size() <= inputs.size())
    return Refusal("it has ", declared.size(), " buffer(s), which leaves no output after ",
                   inputs.size(), " input(s)");
  VarMap values = TENON_TRY(BindVariables(func, declared, inputs, scalars));
  std::vector<Var> sizes;
  for (const Buffer& buffer : declared) {
    for (const Expr& extent : buffer->shape)
      absl::c_copy(VarsOf(extent), std::back_inserter(sizes));
  }

  ExternBody external{inputs};
  BufferMap renewed;
  std::vector<ArrayType> outputs;
  const absl::flat_hash_set<Var> written = EffectsOf(func.body).writes;
  for (const Buffer& buffer : declared) {
    Shape shape;
    for (const Expr& extent : buffer->shape)
      shape.emplace_back(SizeBinder(values, {}, sizes).Rewrite(extent));
    const ArrayType type{buffer->dtype, TENON_TRY(ExtentsOf(shape))};
    if (const size_t i = external.buffers.size(); i >= inputs.size()) {
      outputs.push_back(type);
    } else if (inputs[i].dtype() != type.dtype ||
               !absl::c_equal(inputs[i].producer()->shape(), type.shape, AreEqual)) {
      return Refusal("'", inputs[i].name(), "' is ", Describe(*inputs[i].producer()),
                     ", which does not fit its buffer '", buffer->name, "'");
    } else if (written.contains(buffer->data)) {
      return Refusal("it writes its input '", buffer->name, "'");
    }
    if (type.dtype.is_vector()) return Refusal("its buffer '", buffer->name, "' holds vectors");
    renewed[buffer] =
        external.buffers.emplace_back(BufferNode{buffer->name, type.dtype, type.shape});
  }
  for (const auto& [from, to] : renewed) values[from->data] = to->data;
  external.body = Clone(SizeBinder(values, renewed, sizes).Rewrite(func.body));
  for (const Var& size : func.sizes) {
    const auto mentions = [&](const ArrayType& output) { return Mentions(output.shape, size); };
    if (absl::c_linear_search(VarsUsedBy(external.body), size) || absl::c_any_of(outputs, mentions))
      return Refusal("no input's shape decides its size '", size.name(), "'");
  }
  return Operation::Make(func.name, outputs, std::move(external));
}

}  // namespace

Items<Tensor> Extern(const PrimFunc& func, const Tensors& inputs, const Values& scalars) {
  const absl::StatusOr<OperationRef> operation = Define(func, inputs, scalars);
  return (operation.ok() ? Tensor(*operation, 0) : MistakeIn(func.name, operation.status()))
      .siblings();
}

}  // namespace tenon::te
