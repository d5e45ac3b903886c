#include "tenon/analysis/races.h"

#include <functional>

#include "absl/strings/str_cat.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/support/diagnostic.h"

namespace tenon {
std::optional<Race> FindRace(const Stmt& loop, const Var& carrier, Analyzer& analyzer) {
  return FindDependence(loop, carrier, analyzer, {.effort = Effort::kExample});
}

std::optional<Race> FindRaceInLoop(const Stmt& loop, bool strict_fp, bool trusts_author,
                                   Analyzer& analyzer) {
  const For& node = *loop.As<For>();
  // A vectorized float product multiplies its lanes in order, so it is as safe as a sum.
  if (node.kind != LoopKind::kParallel &&
      (node.kind != LoopKind::kVectorized ||
       ReducesToOneElement(WithProductsAsSums(loop), strict_fp)))
    return std::nullopt;
  std::optional<Race> race = FindRace(loop, node.var, analyzer);
  return race && race->example.empty() && trusts_author && node.directives.is_independent
             ? std::nullopt
             : race;
}

absl::Status CheckRaces(const PrimFunc& func, bool strict_fp) {
  Analyzer analyzer(func);
  Findings errors;
  const auto check = [&](const Stmt& stmt, const For& loop) {
    if (loop.kind == LoopKind::kThreadBound && !AxisOf(loop)) {
      errors.Add(ErrorAt(stmt.span(), absl::StrCat("there is no thread axis '", loop.thread, "'"),
                         "choose from blockIdx, threadIdx and vthread, each with .x, .y or .z"));
    }
    const std::optional<Race> race =
        FindRaceInLoop(stmt, strict_fp, /*trusts_author=*/true, analyzer);
    if (!race) return;
    errors.Add(
        ErrorAt(race->conflict.write.span ? race->conflict.write.span : stmt.span(),
                absl::StrCat("the loop over '", loop.var.name(), "' cannot be ",
                             loop.kind == LoopKind::kParallel ? "parallel" : "vectorized", ": ",
                             race->Describe()),
                race->example.empty()
                    ? absl::StrCat("make it serial; or if they never meet, give it annotations={\"",
                                   kIndependentKey, "\": True}")
                    : "make it serial"));
  };
  const std::function<Stmt(const Stmt&)> visit = [&](const Stmt& stmt) {
    if (const auto* loop = stmt.As<For>()) check(stmt, *loop);
    return MapChildren(stmt, analyzer, visit);
  };
  visit(func.body);
  return errors.status();
}

}  // namespace tenon
