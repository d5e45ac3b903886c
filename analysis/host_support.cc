

#include "tenon/analysis/host_support.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {

absl::Status CheckHostSupport(const PrimFunc& func) {
  std::vector<std::string> findings;
  const auto report = [&](const Span& span, std::string_view message) {
    findings.push_back(FormatDiagnostic(span, "error", message));
  };
  const auto report_producer = [&](const ProducerRef& producer, const Span& span) {
    report(span, absl::StrCat("the tensor '", producer->name(), "' has no buffer"));
  };
  ForEachExpr(func.body, [&](const Expr& expr) {
    if (const auto* load = expr.As<ProducerLoad>()) report_producer(load->producer, expr.span());
    if (const auto* call = expr.As<Call>(); call != nullptr && IsExternal(call->callee)) {
      report(expr.span(), absl::StrCat("T.", InfoOf(call->callee).name,
                                       " can be read and printed, but not run"));
    }
  });

  ForEachStmt(func.body, [&](const Stmt& stmt) {
    if (const auto* store = stmt.As<ProducerStore>()) report_producer(store->producer, stmt.span());
    if (const auto* realize = stmt.As<ProducerRealize>())
      report_producer(realize->producer, stmt.span());
  });
  return findings.empty() ? absl::OkStatus()
                          : absl::InvalidArgumentError(absl::StrJoin(findings, "\n"));
}

}  // namespace tenon
