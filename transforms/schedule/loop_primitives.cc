

#include "tenon/transforms/schedule/loop_primitives.h"

#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence.h"
#include "tenon/analysis/init_hoisting.h"
#include "tenon/analysis/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/entry_checks.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/reduction_nest.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/span.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/loop_tree.h"

namespace tenon {
namespace {

absl::Status Refuse(std::string_view verb, const For& loop, std::string_view reason) {
  return ErrorAt(loop.var.span(),
                 absl::StrCat("cannot ", verb, " '", loop.var.name(), "': ", reason));
}

// Bounds that read memory could change if they were evaluated at another time.
absl::Status CheckMovable(std::string_view verb, const Stmt& stmt, const Stmt& nest) {
  const For& loop = *stmt.As<For>();
  if (loop.kind != LoopKind::kSerial) return Refuse(verb, loop, "it is not a serial loop");
  const Expr bounds = loop.min + loop.extent;
  if (!IsPure(bounds) && Overlap(EffectsOf(bounds).reads, EffectsOf(nest).writes)) {
    return Refuse(verb, loop, "its bounds read memory that it writes");
  }
  return absl::OkStatus();
}

// Puts the guard in block predicates where it can, so that the nest stays perfect.
Stmt WithGuard(const Stmt& stmt, const Expr& guard) {
  if (stmt.As<Block>())
    return Edit<Block>(stmt, [&](Block& copy) { copy.predicate = And(guard, copy.predicate); });
  const auto* loop = stmt.As<For>();
  const auto is_nest = [](const Stmt& s) { return s.As<For>() || s.As<Block>(); };
  if (loop != nullptr ? IsPure(loop->min + loop->extent)
                      : absl::c_all_of(StatementsOf(stmt), is_nest)) {
    return MapChildren(stmt, [&](const Stmt& child) { return WithGuard(child, guard); });
  }
  return Guarded(guard, stmt);
}

// For each initializer under `nest`, which of `loops` it runs inside of. Moving a
// loop from one side to the other would change how often it runs.
std::vector<std::vector<bool>> RepeatedInitializers(const Stmt& nest,
                                                    const std::vector<Var>& loops) {
  std::vector<std::vector<bool>> repeats;
  for (const ReductionNest& reduction : ReductionNest::FindAll(nest)) {
    repeats.emplace_back();
    for (const Var& loop : loops)
      repeats.back().push_back(!absl::c_linear_search(reduction.reduction_loops(), loop));
  }
  return repeats;
}

}  // namespace

absl::StatusOr<WithLoops> SplitLoop(const PrimFunc& func, const Var& var, int64_t factor,
                                    Tail tail) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  const For& loop = *path.back().As<For>();
  TENON_TRY(CheckMovable("split", path.back(), path.back()));
  if (factor < 1 || factor > kMaxSize)
    return Refuse("split", loop, "the factor must be from 1 to 2^40");
  // Only the sizes are known: an initializer runs even where the loops around it do not.
  Analyzer analyzer(func);
  const Expr extent =
      Simplify(analyzer.BoundsOf(loop.extent).has_low() ? loop.extent : Max(loop.extent, Index(0)),
               analyzer);
  const bool divides = IsInt(Simplify(FloorMod(extent, Index(factor)), analyzer), 0);
  if (!divides && tail == Tail::kRefuse) {
    return Refuse("split", loop,
                  absl::StrCat(factor, " is not known to divide ", ToScript(extent)));
  }
  const Var outer(absl::StrCat(var.name(), "_0"), kInt64, var.span());
  const Var inner(absl::StrCat(var.name(), "_1"), kInt64, var.span());
  const Expr step = outer * factor + inner;
  Stmt body = Substitute(loop.body, {{var, loop.min + step}});
  Expr inner_extent = Index(factor);
  if (!divides && tail == Tail::kGuard) body = WithGuard(body, Lt(step, extent));
  if (!divides && tail == Tail::kShorten) inner_extent = Min(inner_extent, extent - outer * factor);
  const Expr outer_extent = Simplify(FloorDiv(extent - 1, Index(factor)) + 1, analyzer);
  if (IsInt(outer_extent, 1) && tail == Tail::kShorten) inner_extent = extent;
  const Span& span = path.back().span();
  const Stmt nest(
      For{outer, Index(0), outer_extent, Stmt(For{inner, Index(0), inner_extent, body}, span)},
      span);
  return WithLoops{ReplaceAt(func, path, nest), {outer, inner}};
}

absl::StatusOr<WithLoops> FuseLoops(const PrimFunc& func, const std::vector<Var>& vars) {
  if (vars.empty()) return ErrorAt(func.span, "cannot fuse no loops");
  const Path path = TENON_TRY(PathToLoop(func, vars.front()));
  Analyzer analyzer(func);
  std::vector<const For*> loops;
  std::vector<Expr> extents;
  std::string name;
  Stmt body = path.back();
  for (const Var& var : vars) {
    const auto* loop = body.As<For>();
    if (loop == nullptr || loop->var != var) {
      return Refuse("fuse", *loops.back(),
                    absl::StrCat("'", var.name(), "' is not all that is directly inside it"));
    }
    TENON_TRY(CheckMovable("fuse", body, path.back()));
    const Expr bounds = loop->min + loop->extent;
    if (MentionsAny(bounds, vars) || !IsPure(bounds))
      return Refuse("fuse", *loop, "its bounds are not fixed");
    loops.push_back(loop);
    extents.push_back(Simplify(Max(loop->extent, Index(0)), analyzer));
    absl::StrAppend(&name, var.name(), "_");
    body = loop->body;
  }
  for (const std::vector<bool>& repeats : RepeatedInitializers(path.back(), vars)) {
    if (absl::c_count(repeats, repeats.front()) != repeats.size()) {
      return Refuse("fuse", *loops.front(),
                    "that would mix reduction loops with others around a T.init");
    }
  }
  const Var fused(absl::StrCat(name, "fused"), kInt64, vars.front().span());
  VarMap values;
  Expr rest = fused;
  for (size_t i = vars.size() - 1; i > 0; --i) {
    // Unfolded, so that a block still shows which loop feeds each axis.
    values[vars[i]] = loops[i]->min + Expr(Binary{BinaryOp::kFloorMod, rest, extents[i]});
    rest = Expr(Binary{BinaryOp::kFloorDiv, rest, extents[i]});
  }
  values[vars.front()] = loops.front()->min + rest;
  Expr extent = extents.front();
  for (const Expr& factor : extents | std::views::drop(1))
    extent = Expr(Binary{BinaryOp::kMul, extent, factor});
  const Stmt nest(For{fused, Index(0), extent, Substitute(body, values)}, path.back().span());
  return WithLoops{ReplaceAt(func, path, nest), {fused}};
}

absl::StatusOr<PrimFunc> ReorderLoops(const PrimFunc& func, const std::vector<Var>& order,
                                      bool strict_fp) {
  Path path;
  for (const Var& var : order) {
    Path candidate = TENON_TRY(PathToLoop(func, var));
    if (absl::c_count(order, var) > 1)
      return Refuse("reorder", *candidate.back().As<For>(), "it is given twice");
    if (path.empty() || candidate.size() < path.size()) path = std::move(candidate);
  }
  if (order.size() < 2) return func;

  // The perfect nest that holds them all.
  std::vector<Stmt> band;
  std::vector<size_t> slots;
  for (Stmt stmt = path.back(); slots.size() < order.size(); stmt = stmt.As<For>()->body) {
    if (!stmt.As<For>())
      return Refuse("reorder", *band.back().As<For>(), "the loops are not perfectly nested");
    TENON_TRY(CheckMovable("reorder", stmt, path.back()));
    if (absl::c_linear_search(order, stmt.As<For>()->var)) slots.push_back(band.size());
    band.push_back(stmt);
  }
  const std::vector<const For*> before = LoopsOn(band);
  std::vector<const For*> after = before;
  for (size_t i = 0; i < order.size(); ++i) {
    after[slots[i]] =
        *absl::c_find_if(before, [&](const For* loop) { return loop->var == order[i]; });
  }
  if (after == before) return func;
  std::vector<Var> inside;
  for (const For* loop : std::views::reverse(after)) {
    const Expr bounds = loop->min + loop->extent;
    if (MentionsAny(bounds, inside))
      return Refuse("reorder", *loop, "its bounds depend on a loop that would be inside it");
    if (!IsPure(bounds)) return Refuse("reorder", *loop, "its bounds read memory");
    inside.push_back(loop->var);
  }
  const Stmt nest = InsideLoops(after, before.back()->body);
  if (RepeatedInitializers(nest, inside) != RepeatedInitializers(path.back(), inside)) {
    return Refuse("reorder", *before.front(), "that would change how often a T.init runs");
  }

  // Loops that carry no dependence may go anywhere; the others must keep their order.
  Analyzer analyzer(func);
  AssumeOutside(path, analyzer);
  const auto init_ignores_order = [&](const PrimFunc& version) {
    return absl::c_all_of(
        ReductionNest::FindAll(version.body), [&](const ReductionNest& reduction) {
          Analyzer sizes(version);
          return !Overlap(EffectsOf(reduction.block()).writes, EffectsOf(nest).writes) ||
                 CanHoistInit(reduction, sizes);
        });
  };
  PrimFunc reordered = ReplaceAt(func, path, nest);
  if (IsReorderableReduction(nest, strict_fp) && init_ignores_order(func) &&
      init_ignores_order(reordered))
    return reordered;
  auto earliest = after.begin();
  for (const For* loop : before) {
    const std::optional<Conflict> conflict = FindConflict(path.back(), loop->var, analyzer);
    if (!conflict) continue;
    earliest = std::find(earliest, after.end(), loop);
    if (earliest == after.end()) return Refuse("reorder", *loop, DescribeConflict(*conflict));
  }
  return reordered;
}

absl::StatusOr<PrimFunc> SetLoopKind(const PrimFunc& func, const Var& var, LoopKind kind,
                                     bool strict_fp) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  const Stmt& stmt = path.back();
  const std::string_view verb = kind == LoopKind::kParallel     ? "parallelize"
                                : kind == LoopKind::kVectorized ? "vectorize"
                                                                : "unroll";
  if (stmt.As<For>()->kind != LoopKind::kSerial)
    return Refuse(verb, *stmt.As<For>(), "it is not a serial loop");
  if (kind == LoopKind::kParallel ||
      (kind == LoopKind::kVectorized && !ReducesToOneElement(stmt, strict_fp))) {
    Analyzer analyzer(func);
    AssumeOutside(path, analyzer);
    if (const std::optional<Conflict> conflict = FindConflict(stmt, var, analyzer)) {
      return Refuse(verb, *stmt.As<For>(), DescribeConflict(*conflict));
    }
  }
  return ReplaceAt(func, path, Edit<For>(stmt, [&](For& copy) { copy.kind = kind; }));
}

}  // namespace tenon
