#include "tenon/transforms/threads/kernels.h"

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/threads.h"

namespace tenon {

absl::StatusOr<PrimFunc> MapKernels(
    const PrimFunc& func,
    absl::FunctionRef<absl::StatusOr<Stmt>(const Stmt& kernel, Analyzer& analyzer)> rewrite) {
  if (!ContainsKernel(func.body)) return func;
  Analyzer analyzer(func);
  std::vector<std::string> errors;
  const std::function<Stmt(const Stmt&)> visit = [&](const Stmt& stmt) {
    if (!AxisOf(stmt)) return MapChildren(stmt, analyzer, visit);
    const absl::StatusOr<Stmt> kernel = rewrite(stmt, analyzer);
    if (!kernel.ok()) errors.emplace_back(kernel.status().message());
    return kernel.value_or(stmt);
  };
  const Stmt body = visit(func.body);
  if (!errors.empty()) return absl::InvalidArgumentError(absl::StrJoin(errors, "\n"));
  return func.WithBody(body);
}

}  // namespace tenon
