#include "tenon/analysis/host_support.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

class SharedMemoryFinder : public Visitor {
 public:
  Buffer found;

  void Use(const Buffer& buffer) override {
    if (buffer->scope.starts_with("shared") || buffer->scope == "warp") found = buffer;
  }
};

}  // namespace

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
    if (const auto* call = expr.As<Call>(); call != nullptr && InfoOf(call->callee).arity < 0) {
      report(expr.span(), absl::StrCat("T.", InfoOf(call->callee).name,
                                       " can be read and printed, but not run"));
    }
  });
  absl::flat_hash_set<Buffer> reported;
  ForEachStmt(func.body, [&](const Stmt& stmt) {
    if (const auto* store = stmt.As<ProducerStore>()) report_producer(store->producer, stmt.span());
    if (const auto* realize = stmt.As<ProducerRealize>())
      report_producer(realize->producer, stmt.span());
    const auto* loop = stmt.As<For>();
    if (loop == nullptr || !loop->thread.starts_with("threadIdx")) return;
    SharedMemoryFinder shared;
    shared.Visit(stmt);
    if (shared.found && reported.insert(shared.found).second) {
      report(stmt.span(), absl::StrCat("GPU threads that share the memory of '", shared.found->name,
                                       "' cannot run on the CPU"));
    }
  });
  return findings.empty() ? absl::OkStatus()
                          : absl::InvalidArgumentError(absl::StrJoin(findings, "\n"));
}

}  // namespace tenon
