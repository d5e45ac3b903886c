#include "tenon/te/overwrite.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/operation.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te {
namespace {

absl::StatusOr<OperationRef> Define(const Tensor& base, const Tensor& rows, int dimension,
                                    absl::FunctionRef<Value(const Indices&)> start,
                                    const std::string& name) {
  TENON_TRY(base.status());
  TENON_TRY(rows.status());
  if (dimension < -base.rank() || dimension >= base.rank())
    return Refusal("'", base.name(), "' has no dimension ", dimension);
  const int d = dimension < 0 ? dimension + base.rank() : dimension;
  const std::vector<Expr> whole = base.producer()->shape();
  std::vector<Expr> widened = rows.producer()->shape();
  if (rows.rank() == base.rank()) widened[d] = whole[d];
  if (rows.dtype() != base.dtype() || !absl::c_equal(widened, whole, AreEqual))
    return Refusal("'", rows.name(), "' is ", Describe(*rows.producer()), ", which is not rows of ",
                   Describe(*base.producer()));
  const Axes axes = AxesOver(rows.producer()->shape());
  const Value first = AsIndex(start({axes.begin(), axes.begin() + d}), "its start");
  TENON_TRY(first.status());
  return Operation::Make(name, {{base.dtype(), whole}},
                         Overwriting{base, rows, d, axes, first.expr()});
}

}  // namespace

Tensor Overwrite(const Tensor& base, const Tensor& rows, int dimension, const Value& start,
                 const std::string& name) {
  return Overwrite(base, rows, dimension, [&](const Indices& /*leading*/) { return start; }, name);
}

Tensor Overwrite(const Tensor& base, const Tensor& rows, int dimension,
                 absl::FunctionRef<Value(const Indices&)> start, const std::string& name) {
  const absl::StatusOr<OperationRef> operation = Define(base, rows, dimension, start, name);
  return operation.ok() ? Tensor(*operation, 0) : MistakeIn(name, operation.status());
}

}  // namespace tenon::te
