#include "tenon/transforms/schedule/primitives/reductions.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/reductions/init_hoisting.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/infer_blocks.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

// Turns the result of ForEachSpatialPoint into a perfect nest round a block with no reduction axes.
// That result has a let for each reduction loop, which would break up the nest.
Stmt AsInitBlock(const Stmt& nest, const ReductionNest& reduction, const std::string& name) {
  VarMap first;
  const Stmt perfect = RewriteEach<LetStmt>(nest, [&](const LetStmt& let, const Stmt& stmt) {
    if (!absl::c_linear_search(reduction.reduction_loops(), let.var)) return stmt;
    first[let.var] = Substitute(let.value, first);
    return Seq({});
  });
  return RewriteEach<Block>(Substitute(perfect, first), [&](const Block& block, const Stmt& stmt) {
    if (block.name != reduction.block().As<Block>()->name) return stmt;
    return Edit<Block>(stmt, [&](Block& copy) {
      copy.name = name;
      VarMap dropped;
      for (const BlockAxis& axis : copy.axes) {
        if (axis.kind == AxisKind::kReduce) dropped[axis.var] = axis.value;
      }
      std::erase_if(copy.axes, [&](const BlockAxis& axis) { return dropped.contains(axis.var); });
      copy.body = Substitute(copy.body, dropped);
    });
  });
}

// Checks the spatial loops that stand among the reduction loops from `path[start]` on.
absl::Status CheckRows(const PrimFunc& func, const SimpleBlock& block, size_t start,
                       const std::vector<const For*>& rows) {
  Analyzer analyzer = AnalyzerAt(func, std::span(block.path).first(start + 1));
  const std::vector<const For*> loops = LoopsOn(std::span(block.path).subspan(start));
  for (const For* row : rows) {
    const auto depends_on_it = [&](const For* loop) {
      return Mentions(loop->min + loop->extent, row->var);
    };
    if (!IsInt(row->min, 0) || AsInt(row->extent).value_or(0) < 1 ||
        absl::c_any_of(loops, depends_on_it) ||
        FindDependence(block.path[start], row->var, analyzer))
      return block.Refuse("factor",
                          absl::StrCat("'", row->var.name(),
                                       "' must go over a constant number of elements of its own"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<WithBlocks> SeparateInit(const PrimFunc& func, std::string_view name,
                                        const Var& loop) {
  const Path block = TENON_TRY(PathToBlock(func, name));
  const Path start = TENON_TRY(PathToLoop(func, loop));
  const auto refuse = [&](std::string_view reason) {
    return RefuseBlock("decompose", block.back(), reason);
  };
  std::optional<ReductionNest> nest = ReductionOf(func, block.back());
  if (nest) nest = nest->From(start.back());
  if (!nest)
    return refuse("it needs a T.init, with every reduction loop at or inside the given one");
  Analyzer analyzer(func);
  if (!CanHoistInit(*nest, analyzer))
    return refuse("running its T.init early could change the result");

  const std::string init = UnusedBlockName(func, absl::StrCat(name, "_init"));
  const Stmt before =
      Clone(AsInitBlock(nest->ForEachSpatialPoint(block.back().As<Block>()->init), *nest, init));
  const Stmt updates = ReplaceAt({}, nest->path(), WithoutInit(block.back())).body;
  return WithBlocks{ReplaceAt(func, start, Seq({before, updates})), {init}};
}

absl::StatusOr<WithBlocks> SeparatePartials(const PrimFunc& func, std::string_view name,
                                            const Var& var, bool strict_fp) {
  constexpr std::string_view kVerb = "factor";
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(func, name));
  // The innermost loops that all update one element.
  size_t start = block.path.size() - 1;
  for (size_t n = start; n > NestStart(block.path); --n) {
    const For& loop = *block.path[n - 1].As<For>();
    if (block.ReducesOver(loop.var))
      start = n - 1;
    else if (loop.kind != LoopKind::kUnrolled)
      break;
  }
  const std::vector<const For*> loops = LoopsOn(std::span(block.path).subspan(start));
  std::vector<Var> vars;
  std::vector<const For*> rows;
  for (const For* loop : loops)
    block.ReducesOver(loop->var) ? vars.push_back(loop->var) : rows.push_back(loop);
  if (!absl::c_linear_search(vars, var) || (block.init && vars != block.reduction_loops)) {
    return block.Refuse(kVerb, "its reduction loops must be innermost, and include the given one");
  }
  if (!ReducesToOneElement(block.path[start], strict_fp))
    return block.Refuse(kVerb, "its update cannot be reordered");
  TENON_TRY(CheckRows(func, block, start, rows));
  const For& lanes = **absl::c_find_if(loops, [&](const For* loop) { return loop->var == var; });
  if (!IsInt(lanes.min, 0) || AsInt(lanes.extent).value_or(0) < 1)
    return block.Refuse(kVerb, "the loop needs a constant extent");

  const Reduction reduction = *MatchReduction(block.store);
  const Span& span = block.block().body.span();
  rows.push_back(&lanes);
  const std::vector<Expr> shape = Map(rows, &For::extent);
  const std::vector<Expr> indices = Map<Expr>(rows, &For::var);
  const auto over_partials = [&](const Stmt& body) {
    return Clone(
        RewriteEach<For>(InsideLoops(rows, body), [](const For& /*loop*/, const Stmt& stmt) {
          return Edit<For>(stmt, [](For& copy) { copy.kind = LoopKind::kSerial; });
        }));
  };
  const Buffer partials =
      TemporaryLike(block.store.buffer, "partial", reduction.operand.type(), shape, "local");
  const Expr partial = LoadFrom(partials, indices, span);
  Expr spatial = block.PredicateWithout(vars);
  // Without an initializer, a reduction that never ran must not touch its element.
  if (!block.init) {
    for (const For* loop : loops) {
      if (!MentionsAny(loop->extent, vars)) spatial = And(spatial, Lt(Index(0), loop->extent));
    }
  }
  const std::vector<const For*> around = LoopsOn(block.path);
  const std::string clear = UnusedBlockName(func, partials->name + "_init");
  const std::string combine = UnusedBlockName(func, absl::StrCat(name, "_combine"));
  const auto& [target, element, value, mask] = block.store;
  const Expr result = LoadFrom(target, element, span);
  const Stmt reset = StoreTo(partials, indices, IdentityOf(reduction.op, partials->dtype), span);
  const Stmt update =
      StoreTo(partials, indices, Fold(reduction.op, partial, reduction.operand), span);
  const Stmt total = StoreTo(target, element, Accumulated(reduction.op, result, partial), span);
  const Stmt init = block.init ? StoreTo(target, element, block.init, span) : Stmt();
  const Stmt stmts = Seq({
      Stmt(Allocate{partials}, span),
      over_partials(BlockOverLoops(clear, around, {}, reset)),
      InsideLoops(loops, BlockOverLoops(std::string(name), around, {}, update, Stmt(),
                                        block.block().predicate)),
      over_partials(BlockOverLoops(combine, around, {var}, total, init, spatial)),
  });
  return WithBlocks{ReplaceAt(func, std::span(block.path).first(start + 1), stmts),
                    {clear, combine}};
}

}  // namespace tenon
