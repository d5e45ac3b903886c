#include "tenon/analysis/verify/barriers.h"

#include "tenon/analysis/dependence/divergence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

absl::Status CheckInKernel(const Stmt& stmt, const Divergence& divergence, Axes threads) {
  if (!ContainsBarrier(stmt)) return absl::OkStatus();
  const auto* loop = stmt.As<For>();
  const Expr control = loop != nullptr    ? loop->extent
                       : stmt.As<If>()    ? stmt.As<If>()->condition
                       : stmt.As<While>() ? stmt.As<While>()->condition
                                          : Expr();
  if ((divergence.Of(control) & threads) != 0)
    return ErrorAt(Diagnostic::kInternal, stmt.span(),
                   "just some threads of the workgroup may reach a barrier in this");
  for (const Stmt& child : ChildrenOf(stmt)) TENON_TRY(CheckInKernel(child, divergence, threads));
  return absl::OkStatus();
}

absl::Status Check(const Stmt& stmt) {
  if (!AxisOf(stmt)) {
    for (const Stmt& child : ChildrenOf(stmt)) TENON_TRY(Check(child));
    return absl::OkStatus();
  }
  if (!ContainsBarrier(stmt)) return absl::OkStatus();
  const Launch launch = Launch::Of(stmt);
  const Divergence divergence(stmt);
  Axes threads = 0;
  for (const For* loop : launch.threads) {
    if (!IsInt(loop->extent, 1)) threads |= divergence.AxisOfLoop(loop->var);
  }
  return CheckInKernel(launch.body, divergence, threads);
}

}  // namespace

absl::Status CheckBarriers(const PrimFunc& func) { return Check(func.body); }

}  // namespace tenon
