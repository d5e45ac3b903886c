#include "tenon/transforms/schedule/primitives/block_axes.h"

#include <optional>
#include <span>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/infer_blocks.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {

absl::StatusOr<PrimFunc> RebindBlock(const PrimFunc& func, std::string_view name) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  const Block& block = *path.back().As<Block>();
  const auto refuse = [&](std::string_view reason) {
    return RefuseBlock("rebind", path.back(), reason);
  };
  if (Contains<Block>(block.body) || !block.allocations.empty() ||
      !ArePure(Map(block.axes, &BlockAxis::value)))
    return refuse("it holds blocks or buffers, or loads an axis from memory");

  const std::vector<const For*> loops = LoopsOn(WithinBlock(path));
  std::vector<Var> reducing;
  for (const BlockAxis& axis : block.axes) {
    if (axis.kind == AxisKind::kReduce) reducing = Joined(reducing, VarsOf(axis.value));
  }
  if (block.init) {
    const std::optional<ReductionNest> nest = ReductionOf(func, path.back());
    const std::vector<Var> own = Map(loops, &For::var);
    if (!nest || nest->has_shared_loops() ||
        absl::c_any_of(nest->reduction_loops(),
                       [&](const Var& loop) { return !absl::c_linear_search(own, loop); }))
      return refuse("its reduction axes are mixed up with its spatial ones");
    reducing = nest->reduction_loops();
  }

  Analyzer analyzer = AnalyzerAt(func, path);
  const auto simplified = [&](const Stmt& stmt) {
    if (!stmt) return stmt;
    return RewriteExprs(Substitute(stmt, AxisValues(block)), [&](const Expr& expr) {
      return expr.type().is_integer() && expr.As<Binary>() && IsPure(expr)
                 ? Simplify(expr, analyzer)
                 : expr;
    });
  };
  const Stmt rebound = BlockOverLoops(block.name, loops, reducing, simplified(block.body),
                                      simplified(block.init), block.predicate);
  return ReplaceAt(func, path, Edit<Block>(path.back(), [&](Block& copy) {
                     const Annotations annotations = copy.annotations;
                     copy = *rebound.As<Block>();
                     copy.annotations = annotations;
                   }));
}

absl::StatusOr<PrimFunc> ReorderAxesOf(const PrimFunc& func, std::string_view name,
                                       const std::vector<int64_t>& order) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  const std::vector<BlockAxis>& axes = path.back().As<Block>()->axes;
  std::vector<int64_t> positions(axes.size());
  absl::c_iota(positions, 0);
  if (!absl::c_is_permutation(order, positions))
    return RefuseBlock(
        "reorder the axes of", path.back(),
        absl::StrCat("the order must have each number below ", axes.size(), " once"));
  return ReplaceAt(func, path, Edit<Block>(path.back(), [&](Block& copy) {
                     copy.axes = Map(order, [&](int64_t position) { return axes[position]; });
                   }));
}

absl::StatusOr<PrimFunc> TransformAxesOf(const PrimFunc& func, std::string_view name,
                                         const std::vector<Var>& from, const std::vector<Expr>& to,
                                         bool strict_fp) {
  constexpr std::string_view kVerb = "transform the axes of";
  const SimpleBlock simple = TENON_TRY(SimpleBlock::Find(func, name));
  const Block& block = simple.block();
  const std::span<const Stmt> outside = std::span(simple.path).first(NestStart(simple.path) + 1);
  if (from.size() != block.axes.size())
    return simple.Refuse(kVerb, absl::StrCat("the map must take ", block.axes.size(), " indices"));
  if (!simple.WritesWholeDomain() || absl::c_any_of(simple.NestLoops(), [](const For* loop) {
        return loop->kind != LoopKind::kSerial;
      }))
    return simple.Refuse(
        kVerb,
        "each axis must have a serial loop of its own, and each point an element of its own");
  if (simple.init && !IsReorderableReduction(outside.back(), strict_fp))
    return simple.Refuse(kVerb, "its reduction must keep its order");

  std::vector<Var> reduced;
  for (size_t n = 0; n < from.size(); ++n) {
    if (block.axes[n].kind == AxisKind::kReduce) reduced.push_back(from[n]);
  }
  const auto is_reduced = [&](const Var& var) { return absl::c_linear_search(reduced, var); };
  std::vector<For> loops;
  std::vector<Var> reducing;
  for (size_t n = 0; n < to.size(); ++n) {
    const Var& loop = loops.emplace_back(For{Var(absl::StrCat("ax", n), kInt64), Index(0)}).var;
    if (!MentionsAny(to[n], reduced)) continue;
    if (!absl::c_all_of(VarsOf(to[n]), is_reduced))
      return simple.Refuse(kVerb, "the map mixes spatial axes with those that it reduces over");
    reducing.push_back(loop);
  }

  Analyzer analyzer = AnalyzerAt(func, outside);
  VarMap axes;
  Expr predicate;
  // The two kinds of axis are mapped apart, since each spatial point is initialized even if the
  // reduction is empty.
  for (const bool reduces : {false, true}) {
    std::vector<Varying> points;
    for (size_t n = 0; n < from.size(); ++n) {
      if (is_reduced(from[n]) == reduces) points.push_back({from[n], block.axes[n].domain});
    }
    std::vector<size_t> places;
    for (size_t n = 0; n < to.size(); ++n) {
      if (MentionsAny(to[n], reduced) == reduces) places.push_back(n);
    }
    const std::optional<Image> image =
        ImageOf(Map(places, [&](size_t n) { return to[n]; }), points, {}, analyzer);
    if (!image || !image->is_one_to_one)
      return simple.Refuse(kVerb, "the map is not known to keep its points apart");

    std::vector<Expr> point;
    for (size_t n = 0; n < places.size(); ++n) {
      loops[places[n]].extent = image->coordinates[n].range.extent;
      point.push_back(image->coordinates[n].range.min + loops[places[n]].var);
    }
    for (size_t n = 0; n < from.size(); ++n) {
      if (is_reduced(from[n]) != reduces) continue;
      const auto found = image->iteration.find(from[n]);
      axes[block.axes[n].var] = found != image->iteration.end()
                                    ? Substitute(found->second, image->At(point))
                                    : block.axes[n].domain.min;
    }
    for (const Expr& each : image->conditions) {
      const Expr condition = Substitute(each, image->At(point));
      if (!reduces || MentionsAny(condition, reducing)) {
        predicate = And(predicate, condition);
        continue;
      }
      // In the predicate, a test that the reduction has steps would hold back the T.init too.
      if (places.empty())
        return simple.Refuse(kVerb, "the map drops a reduction that may be empty");
      loops[places[0]].extent = Expr(Select{condition, loops[places[0]].extent, Index(0)});
    }
  }
  const Stmt transformed = BlockOverLoops(
      block.name, Map(loops, [](const For& loop) { return &loop; }), reducing,
      Substitute(block.body, axes), block.init ? Substitute(block.init, axes) : Stmt(), predicate);
  return ReplaceAt(func, outside, InsideNewLoops(loops, transformed));
}

}  // namespace tenon
