

#include "tenon/transforms/serialize_loops.h"

#include <functional>
#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence.h"
#include "tenon/analysis/reduction.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"

namespace tenon {

PrimFunc SerializeUnprovedLoops(const PrimFunc& func, bool strict_fp,
                                std::vector<std::string>& warnings) {
  Analyzer analyzer(func);
  const auto warn = [&](const Stmt& loop, std::string_view reason) {
    warnings.push_back(FormatDiagnostic(
        loop.span(), "warning",
        absl::StrCat("the loop over '", loop.As<For>()->var.name(), "' runs serially: ", reason)));
  };
  const auto keeps_kind = [&](const Stmt& stmt, const For& loop) {
    if (loop.kind == LoopKind::kSerial || loop.kind == LoopKind::kUnrolled) return true;
    if (loop.kind == LoopKind::kThreadBound) {
      if (!AxisOf(loop)) warn(stmt, absl::StrCat("there is no thread axis '", loop.thread, "'"));
      return AxisOf(loop).has_value();
    }
    if (loop.kind == LoopKind::kVectorized && ReducesToOneElement(stmt, strict_fp)) return true;
    const std::optional<Conflict> conflict = FindConflict(stmt, loop.var, analyzer);
    if (conflict) warn(stmt, DescribeConflict(*conflict));
    return !conflict;
  };
  const std::function<Stmt(const Stmt&)> visit = [&](const Stmt& stmt) {
    const bool keep = !stmt.As<For>() || keeps_kind(stmt, *stmt.As<For>());
    Stmt visited = MapChildren(stmt, analyzer, visit);
    if (keep) return visited;
    return Edit<For>(visited, [](For& copy) {
      copy.kind = LoopKind::kSerial;
      copy.thread.clear();
    });
  };
  return func.WithBody(visit(func.body));
}

PrimFunc SerializeHostLoops(const PrimFunc& func) {
  const std::function<Stmt(const Stmt&)> visit = [&](const Stmt& stmt) {
    if (stmt.As<For>() && stmt.As<For>()->kind == LoopKind::kThreadBound) return stmt;
    Stmt visited = MapChildren(stmt, visit);
    return !visited.As<For>()
               ? visited
               : Edit<For>(visited, [](For& copy) { copy.kind = LoopKind::kSerial; });
  };
  return func.WithBody(visit(func.body));
}

}  // namespace tenon
