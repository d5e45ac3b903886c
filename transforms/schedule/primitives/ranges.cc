#include "tenon/transforms/schedule/primitives/ranges.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/shifts.h"

namespace tenon {
namespace {

// Whether the loop is at or inside the outermost reduction loop of a block that has a T.init.
bool IsInReduction(const PrimFunc& func, const Stmt& loop) {
  return absl::c_any_of(ReductionNest::FindAll(func.body), [&](const ReductionNest& nest) {
    return absl::c_linear_search(nest.path(), loop);
  });
}

// Merges `second` into `first`, which stands before it in one sequence.
absl::StatusOr<PrimFunc> MergePair(const PrimFunc& func, const Var& first, const Var& second) {
  const Path path = TENON_TRY(PathToLoop(func, first));
  const Path other = TENON_TRY(PathToLoop(func, second));
  const For& a = *path.back().As<For>();
  const For& b = *other.back().As<For>();
  const auto refuse = [&](std::string_view reason) { return RefuseLoop("merge", b, reason); };
  if (path.size() != other.size() || path.size() < 2 || path.end()[-2] != other.end()[-2] ||
      !path.end()[-2].As<Sequence>() || first == second)
    return refuse(
        "the loops must stand side by side, or inside loops that do and hold nothing else");
  if (a.kind != LoopKind::kSerial || b.kind != LoopKind::kSerial)
    return refuse("the loops must be serial");
  Analyzer analyzer = AnalyzerAt(func, path);
  if (!IsPure(a.min + a.extent) || !IsInt(Simplify(a.min - b.min, analyzer), 0) ||
      !IsInt(Simplify(a.extent - b.extent, analyzer), 0))
    return refuse(absl::StrCat("its range is not that of '", first.name(), "'"));
  std::vector<Stmt> stmts = StatementsOf(path.end()[-2]);
  const auto from = absl::c_find(stmts, path.back());
  const auto to = absl::c_find(stmts, other.back());
  if (to < from) return refuse("the loops must be given in their order");
  const Effects effects = EffectsOf(other.back());
  if (Interfere(effects, EffectsOf(Seq({from + 1, to}))))
    return refuse("code between the loops touches what it does");
  if (Interfere(effects, EffectsOf(path.back())) &&
      (IsInReduction(func, path.back()) || IsInReduction(func, other.back())))
    return refuse("one loop is part of a reduction that the other depends on");

  const Stmt body = Substitute(b.body, {{second, first}});
  const Stmt moved = Edit<For>(path.back(), [&](For& copy) { copy.body = body; });
  const std::vector<Access> earlier = FindAccesses(Seq({path.back(), moved}));
  const size_t count = FindAccesses(path.back()).size();
  for (const Access& early : std::span(earlier).first(count)) {
    for (const Access& late : std::span(earlier).subspan(count)) {
      if (early.data == late.data && (early.is_write || late.is_write) &&
          FindDependence(late, early, {.one_differs = {first}, .later = first}, analyzer))
        return refuse(
            Dependence{early.is_write ? Conflict{early, late} : Conflict{late, early}}.Describe());
    }
  }
  *from = Edit<For>(path.back(), [&](For& copy) {
    copy.body = Seq({a.body, body});
    copy.annotations.clear();
    copy.directives = {};
  });
  stmts.erase(to);
  return ReplaceAt(func, std::span(path).first(path.size() - 1), Seq(stmts));
}

}  // namespace

absl::StatusOr<WithLoops> PartitionLoop(const PrimFunc& func, const Var& var,
                                        const Factors& sizes) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  const For& loop = *path.back().As<For>();
  const auto refuse = [&](std::string_view reason) {
    return RefuseLoop("partition", loop, reason);
  };
  if (!IsPure(loop.min + loop.extent) || loop.kind != LoopKind::kSerial)
    return refuse("it must be serial, with bounds that read no memory");
  if (IsInReduction(func, path.back()))
    return refuse("it is part of a reduction with a T.init; decompose that first");
  TENON_TRY(CheckFactors("partition", loop, sizes));
  Analyzer analyzer = AnalyzerAt(func, path);
  int64_t given = 0;
  for (const std::optional<int64_t>& size : sizes) given += size.value_or(0);
  Factors all = sizes;
  if (!absl::c_linear_search(all, std::nullopt) && !analyzer.Proves(Le(loop.extent, Index(given))))
    all.emplace_back();

  WithLoops step;
  std::vector<Stmt> pieces;
  Expr done = Index(0);
  for (const std::optional<int64_t>& size : all) {
    const Expr wanted = size ? Index(*size) : Max(loop.extent - given, Index(0));
    const Var& piece =
        step.loops.emplace_back(absl::StrCat(var.name(), step.loops.size()), kInt64, var.span());
    const Expr first = Simplify(loop.min + done, analyzer);
    // In a piece of one iteration, an index such as `k >> var` becomes one that proofs can follow.
    const bool is_fixed = size == 1 && AsInt(first) && ShiftsBy(loop.body, var);
    const Stmt body = RewriteEach<Block>(
        is_fixed ? WithShiftsAsArithmetic(Clone(loop.body, {{var, first}}))
                 : Clone(loop.body, {{var, piece}}),
        [&](const Block& block, const Stmt& stmt) {
          return Edit<Block>(stmt, [&](Block& copy) {
            copy.name = UnusedBlockName(func, absl::StrCat(block.name, "_", piece.name()));
          });
        });
    pieces.emplace_back(
        For{piece, first, Simplify(Min(wanted, loop.extent - done), analyzer), body},
        path.back().span());
    done = done + wanted;
  }
  step.func = ReplaceAt(func, path, Seq(pieces));
  return step;
}

absl::StatusOr<PrimFunc> ExtendLoop(const PrimFunc& func, const Var& var) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  const For& loop = *path.back().As<For>();
  const auto refuse = [&](std::string_view reason) { return RefuseLoop("extend", loop, reason); };
  const Expr end = loop.min + loop.extent;
  if (loop.kind != LoopKind::kSerial) return refuse("it is not a serial loop");
  if (IsInReduction(func, path.back()))
    return refuse("it is part of a reduction with a T.init; decompose that first");
  const size_t start = NestStart(path);
  std::vector<Varying> outer;
  for (const For* each : LoopsOn(std::span(path).subspan(start))) {
    if (!IsPure(each->min + each->extent)) return refuse("the bounds of its nest read memory");
    if (each != &loop) outer.push_back({each->var, {each->min, each->extent}});
  }
  Analyzer analyzer = AnalyzerAt(func, std::span(path).first(start + 1));
  const Expr low = Relax(loop.min, outer, {}, analyzer).low;
  const Expr high = Relax(Simplify(end, analyzer), outer, {}, analyzer).high;
  if (!low || !high || !analyzer.BoundsOf(high - low).FitsIn(kInt64))
    return refuse("its range has no known bounds");
  Analyzer inside = AnalyzerAt(func, path);
  const Range range{Simplify(low, analyzer), Simplify(high - low, analyzer)};
  inside.AssumeLoop(var, range);
  const Expr guard = Simplify(And(Le(loop.min, var), Lt(var, end)), inside);
  return ReplaceAt(func, path, Edit<For>(path.back(), [&](For& copy) {
                     copy.min = range.min;
                     copy.extent = range.extent;
                     if (!IsTrue(guard)) copy.body = WithGuard(copy.body, guard);
                   }));
}

absl::StatusOr<WithLoops> MergeLoops(const PrimFunc& func, const std::vector<Var>& vars) {
  if (vars.size() < 2) return ErrorAt(func.span, "cannot merge fewer than two loops");
  PrimFunc merged = func;
  for (const Var& var : std::span(vars).subspan(1)) {
    const Path first = TENON_TRY(PathToLoop(merged, vars[0]));
    const Path second = TENON_TRY(PathToLoop(merged, var));
    // The loops around the two are merged first, from the outermost inward.
    const size_t common = absl::c_mismatch(first, second).first - first.begin();
    const std::vector<const For*> outer =
        LoopsOn(std::span(first).subspan(std::min(common, first.size() - 1)));
    const std::vector<const For*> other =
        LoopsOn(std::span(second).subspan(std::min(common, second.size() - 1)));
    if (outer.size() != other.size())
      return RefuseLoop("merge", *other.back(), "the loops are not equally deep");
    for (size_t i = 0; i < outer.size(); ++i)
      merged = TENON_TRY(MergePair(merged, outer[i]->var, other[i]->var));
  }
  return WithLoops{merged, {vars[0]}};
}

absl::StatusOr<WithLoops> AddUnitLoopAround(const PrimFunc& func, const Path& path) {
  const Span& span = path.back().span();
  const Var unit("u", kInt64, span);
  return WithLoops{ReplaceAt(func, path, Stmt(For{unit, Index(0), Index(1), path.back()}, span)),
                   {unit}};
}

}  // namespace tenon
