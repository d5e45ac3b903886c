#include "tenon/transforms/schedule/primitives/loop_kinds.h"

#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/races.h"
#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/concurrency.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

absl::StatusOr<PrimFunc> Change(const PrimFunc& func, const Var& var, std::string_view verb,
                                bool strict_fp, absl::FunctionRef<void(For&)> change) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  const For& loop = *path.back().As<For>();
  if (loop.kind != LoopKind::kSerial) return RefuseLoop(verb, loop, "it is not a serial loop");
  const Stmt changed = Edit<For>(path.back(), change);
  Analyzer analyzer = AnalyzerAt(func, path);
  if (AxisOf(changed) && !IsBoundTo(ThreadLevel::kWorkgroup, *changed.As<For>()) &&
      analyzer.BoundsOf(Simplify(loop.extent, analyzer)).high > kMaxBoundedThreads &&
      !AsInt(Simplify(loop.extent, analyzer)))
    return RefuseLoop(
        verb, loop, "the number of threads must be a constant; split it, and bind the inner part");
  const std::optional<Race> race =
      AxisOf(changed) ? FindRaceInBoundLoop(changed, strict_fp, analyzer)
                      : FindRaceInLoop(changed, strict_fp, /*trusts_author=*/false, analyzer);
  if (race && !(race->example.empty() && loop.directives.is_independent))
    return RefuseLoop(verb, loop, race->Describe());
  return ReplaceAt(func, path, changed);
}

absl::StatusOr<PrimFunc> Serialize(const PrimFunc& func, const Var& var) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  if (AxisOf(path.back())) return RefuseLoop("serialize", *path.back().As<For>(), "it is bound");
  return ReplaceAt(func, path,
                   Edit<For>(path.back(), [](For& loop) { loop.kind = LoopKind::kSerial; }));
}

}  // namespace

absl::StatusOr<PrimFunc> SetLoopKind(const PrimFunc& func, const Var& var, LoopKind kind,
                                     bool strict_fp) {
  if (kind == LoopKind::kSerial) return Serialize(func, var);
  const std::string_view verb = kind == LoopKind::kParallel     ? "parallelize"
                                : kind == LoopKind::kVectorized ? "vectorize"
                                                                : "unroll";
  return Change(func, var, verb, strict_fp, [&](For& loop) { loop.kind = kind; });
}

absl::StatusOr<PrimFunc> BindLoop(const PrimFunc& func, const Var& var, ThreadAxis axis,
                                  bool strict_fp) {
  return Change(func, var, "bind", strict_fp, [&](For& loop) {
    loop.kind = LoopKind::kThreadBound;
    loop.thread = axis.name();
    // Change proves that the loop has no race. The mark keeps that proof, which would be harder to
    // repeat on lowered code.
    loop.directives.is_independent = true;
  });
}

}  // namespace tenon
