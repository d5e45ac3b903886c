#include "tenon/transforms/threads/kernels.h"

#include <functional>

#include "tenon/ir/rewrite.h"
#include "tenon/ir/threads.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {

absl::StatusOr<PrimFunc> MapKernels(
    const PrimFunc& func,
    absl::FunctionRef<absl::StatusOr<Stmt>(const Stmt& kernel, Analyzer& analyzer)> rewrite) {
  if (!ContainsKernel(func.body)) return func;
  Analyzer analyzer(func);
  Findings errors;
  const std::function<Stmt(const Stmt&)> visit = [&](const Stmt& stmt) {
    if (!AxisOf(stmt)) return MapChildren(stmt, analyzer, visit);
    const absl::StatusOr<Stmt> kernel = rewrite(stmt, analyzer);
    errors.Add(kernel.status());
    return kernel.value_or(stmt);
  };
  const Stmt body = visit(func.body);
  TENON_TRY(errors.status());
  return func.WithBody(body);
}

}  // namespace tenon
