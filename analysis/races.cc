#include "tenon/analysis/races.h"

#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/arith/example.h"
#include "tenon/analysis/dependence/collision.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"

namespace tenon {
namespace {

// Each search may take its whole budget.
constexpr int kMaxFruitlessSearches = 2;

}  // namespace

std::string Race::Describe() const {
  return absl::StrCat(DescribeConflict(conflict), example.empty() ? "" : ": ", example);
}

std::optional<Race> FindRace(const Stmt& loop, const Var& carrier, Analyzer& analyzer) {
  std::optional<Race> race;
  int fruitless = 0;
  ForEachConflict(loop, carrier, analyzer, Var(), [&](const Conflict& conflict) {
    const Collision collision =
        FindCollision(conflict.write, conflict.other, {carrier}, {}, analyzer);
    if (collision.outcome == Example::kNone) return true;
    if (!race || collision.outcome == Example::kFound) race = {conflict, collision.description};
    return collision.outcome != Example::kFound && ++fruitless < kMaxFruitlessSearches;
  });
  return race;
}

std::optional<Race> FindRaceInLoop(const Stmt& loop, bool strict_fp, bool trusts_author,
                                   Analyzer& analyzer) {
  const For& node = *loop.As<For>();
  // The lanes of a float product go in order.
  if (node.kind != LoopKind::kParallel &&
      (node.kind != LoopKind::kVectorized ||
       ReducesToOneElement(WithProductsAsSums(loop), strict_fp)))
    return std::nullopt;
  std::optional<Race> race = FindRace(loop, node.var, analyzer);
  return race && race->example.empty() && trusts_author && IsMarked(node, kIndependentKey)
             ? std::nullopt
             : race;
}

absl::Status CheckRaces(const PrimFunc& func, bool strict_fp) {
  Analyzer analyzer(func);
  std::vector<std::string> errors;
  const auto check = [&](const Stmt& stmt, const For& loop) {
    if (loop.kind == LoopKind::kThreadBound && !AxisOf(loop)) {
      errors.push_back(FormatDiagnostic(
          stmt.span(), "error", absl::StrCat("there is no thread axis '", loop.thread, "'"),
          "choose from blockIdx, threadIdx and vthread, each with .x, .y or .z"));
    }
    const std::optional<Race> race =
        FindRaceInLoop(stmt, strict_fp, /*trusts_author=*/true, analyzer);
    if (!race) return;
    errors.push_back(FormatDiagnostic(
        race->conflict.write.span ? race->conflict.write.span : stmt.span(), "error",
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
  return errors.empty() ? absl::OkStatus()
                        : absl::InvalidArgumentError(absl::StrJoin(errors, "\n"));
}

}  // namespace tenon
