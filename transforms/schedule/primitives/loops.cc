#include "tenon/transforms/schedule/primitives/loops.h"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/races.h"
#include "tenon/analysis/reductions/init_hoisting.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

constexpr size_t kMaxFactors = 32;

// Bounds that read memory could change if they were evaluated at another time.
absl::Status CheckMovable(std::string_view verb, const Stmt& stmt, const Stmt& nest) {
  const For& loop = *stmt.As<For>();
  if (loop.kind != LoopKind::kSerial && verb != "reorder")
    return RefuseLoop(verb, loop, "it is not a serial loop");
  const Expr bounds = loop.min + loop.extent;
  if (!IsPure(bounds) && Overlap(EffectsOf(bounds).reads, EffectsOf(nest).writes)) {
    return RefuseLoop(verb, loop, "its bounds read memory that it writes");
  }
  return absl::OkStatus();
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

absl::Status CheckFactors(std::string_view verb, const For& loop, const Factors& factors) {
  if (factors.empty() || factors.size() > kMaxFactors || absl::c_count(factors, std::nullopt) > 1)
    return RefuseLoop(
        verb, loop,
        absl::StrCat("it takes from 1 to ", kMaxFactors, " factors, and at most one None"));
  const auto is_valid = [](const std::optional<int64_t>& factor) {
    return factor.value_or(1) >= 1 && factor.value_or(1) <= kMaxSize;
  };
  return absl::c_all_of(factors, is_valid)
             ? absl::OkStatus()
             : RefuseLoop(verb, loop, "a factor must be from 1 to 2^40");
}

absl::StatusOr<WithLoops> SplitLoop(const PrimFunc& func, const Var& var, const Factors& factors,
                                    Tail tail) {
  const Path path = TENON_TRY(PathToLoop(func, var));
  const For& loop = *path.back().As<For>();
  const auto refuse = [&](std::string_view reason) { return RefuseLoop("split", loop, reason); };
  TENON_TRY(CheckMovable("split", path.back(), path.back()));
  TENON_TRY(CheckFactors("split", loop, factors));
  int64_t product = 1;
  for (const std::optional<int64_t>& factor : factors) {
    if (__builtin_mul_overflow(product, factor.value_or(1), &product) || product > kMaxSize)
      return refuse("the factors multiply to more than 2^40");
  }
  // Nothing is assumed from the loops around, since a T.init runs even where they are empty.
  Analyzer analyzer(func);
  const Expr extent =
      Simplify(analyzer.BoundsOf(loop.extent).has_low() ? loop.extent : Max(loop.extent, Index(0)),
               analyzer);
  const bool is_open = absl::c_linear_search(factors, std::nullopt);
  if (!is_open && !analyzer.Proves(Le(extent, Index(product))))
    return refuse(absl::StrCat("the factors multiply to ", product,
                               ", which may be less than its extent ", ToScript(extent)));
  const bool divides = is_open ? IsInt(Simplify(FloorMod(extent, Index(product)), analyzer), 0)
                               : IsInt(extent, product);
  if (!divides && tail == Tail::kRefuse)
    return refuse(absl::StrCat(product, " is not known to divide ",
                               AsInt(extent) ? absl::StrCat(*AsInt(extent)) : ToScript(extent)));
  if (tail == Tail::kShorten && (factors.size() != 2 || factors[0]))
    return refuse("only the factors [None, n] can have a short tail");

  WithLoops result;
  std::vector<For> loops;
  Expr step = Index(0);
  for (const std::optional<int64_t>& factor : factors) {
    const Var& part =
        result.loops.emplace_back(absl::StrCat(var.name(), "_", loops.size()), kInt64, var.span());
    Expr count =
        factor ? Index(*factor) : Simplify(FloorDiv(extent - 1, Index(product)) + 1, analyzer);
    // Two negative extents must not make a positive step.
    if (!factor && !loops.empty()) count = Simplify(Max(count, Index(0)), analyzer);
    loops.push_back({part, Index(0), count});
    loops.back().directives.is_independent = loop.directives.is_independent;
    step = step * count + part;
  }
  loops[0].annotations = loop.annotations;
  loops[0].directives = loop.directives;
  Stmt body = Substitute(loop.body, {{var, loop.min + step}});
  if (!divides && tail == Tail::kGuard) body = WithGuard(body, Lt(step, extent));
  if (!divides && tail == Tail::kShorten)
    loops[1].extent =
        IsInt(loops[0].extent, 1) ? extent : Min(Index(product), extent - loops[0].var * product);
  result.func = ReplaceAt(func, path, InsideNewLoops(loops, body));
  return result;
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
      return RefuseLoop("fuse", *loops.back(),
                        absl::StrCat("'", var.name(), "' is not all that is directly inside it"));
    }
    TENON_TRY(CheckMovable("fuse", body, path.back()));
    const Expr bounds = loop->min + loop->extent;
    if (MentionsAny(bounds, vars) || !IsPure(bounds))
      return RefuseLoop("fuse", *loop, "its bounds are not fixed");
    loops.push_back(loop);
    extents.push_back(Simplify(Max(loop->extent, Index(0)), analyzer));
    absl::StrAppend(&name, var.name(), "_");
    body = loop->body;
  }
  for (const std::vector<bool>& repeats : RepeatedInitializers(path.back(), vars)) {
    if (absl::c_count(repeats, repeats.front()) != repeats.size()) {
      return RefuseLoop("fuse", *loops.front(),
                        "that would mix reduction loops with others around a T.init");
    }
  }
  const Var fused(absl::StrCat(name, "fused"), kInt64, vars.front().span());
  VarMap values;
  Expr rest = fused;
  for (size_t i = vars.size() - 1; i > 0; --i) {
    // These are not constant-folded, so that a block still shows which loop feeds each axis.
    values[vars[i]] = loops[i]->min + Expr(Binary{BinaryOp::kFloorMod, rest, extents[i]});
    rest = Expr(Binary{BinaryOp::kFloorDiv, rest, extents[i]});
  }
  values[vars.front()] = loops.front()->min + rest;
  Expr extent = extents.front();
  for (const Expr& factor : extents | std::views::drop(1)) extent = extent * factor;
  For loop{fused, Index(0), extent, Substitute(body, values)};
  loop.directives.is_independent =
      absl::c_all_of(loops, [](const For* each) { return each->directives.is_independent; });
  loop.directives.prefetches = loops.back()->directives.prefetches;
  const Stmt nest(std::move(loop), path.back().span());
  return WithLoops{ReplaceAt(func, path, nest), {fused}};
}

absl::StatusOr<PrimFunc> ReorderLoops(const PrimFunc& func, const std::vector<Var>& order,
                                      bool strict_fp) {
  Path path;
  for (const Var& var : order) {
    Path candidate = TENON_TRY(PathToLoop(func, var));
    if (absl::c_count(order, var) > 1)
      return RefuseLoop("reorder", *candidate.back().As<For>(), "it is given twice");
    if (path.empty() || candidate.size() < path.size()) path = std::move(candidate);
  }
  if (order.size() < 2) return func;

  // The perfect nest that holds them all.
  std::vector<Stmt> band;
  std::vector<size_t> slots;
  for (Stmt stmt = path.back(); slots.size() < order.size(); stmt = stmt.As<For>()->body) {
    if (!stmt.As<For>())
      return RefuseLoop("reorder", *band.back().As<For>(), "the loops are not perfectly nested");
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
      return RefuseLoop("reorder", *loop, "its bounds depend on a loop that would be inside it");
    if (!IsPure(bounds)) return RefuseLoop("reorder", *loop, "its bounds read memory");
    inside.push_back(loop->var);
  }
  const Stmt nest = InsideLoops(after, before.back()->body);
  if (RepeatedInitializers(nest, inside) != RepeatedInitializers(path.back(), inside)) {
    return RefuseLoop("reorder", *before.front(), "that would change how often a T.init runs");
  }

  // Loops that carry no dependence may go anywhere; the others must keep their order.
  Analyzer analyzer = AnalyzerAt(func, path);
  const auto init_ignores_order = [&](const PrimFunc& version) {
    return absl::c_all_of(
        ReductionNest::FindAll(version.body), [&](const ReductionNest& reduction) {
          Analyzer sizes(version);
          return !Overlap(EffectsOf(reduction.block()).writes, EffectsOf(nest).writes) ||
                 CanHoistInit(reduction, sizes);
        });
  };
  for (const Stmt& version : {path.back(), nest}) {
    for (const ReductionNest& reduction : ReductionNest::FindAll(version)) {
      if (InitDependsOnRepeatedLoop(reduction, analyzer))
        return RefuseLoop("reorder", *before.front(), "that could change how often a T.init runs");
    }
  }
  PrimFunc reordered = ReplaceAt(func, path, nest);
  if (IsReorderableReduction(nest, strict_fp) && init_ignores_order(func) &&
      init_ignores_order(reordered))
    return reordered;
  auto earliest = after.begin();
  for (const For* loop : before) {
    if (!FindDependence(path.back(), loop->var, analyzer)) continue;
    earliest = std::find(earliest, after.end(), loop);
    if (earliest != after.end()) continue;
    const std::optional<Race> race = FindRace(path.back(), loop->var, analyzer);
    return RefuseLoop("reorder", *loop,
                      race ? race->Describe() : "its iterations are not known to be independent");
  }
  return reordered;
}

}  // namespace tenon
