#include "tenon/transforms/schedule/primitives/rfactor.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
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

constexpr std::string_view kVerb = "factor";

// The loops that the block reduces over. Checks that each point of the nest's other loops has an
// element to itself.
absl::StatusOr<std::vector<Var>> FindReductionLoops(const PrimFunc& func, const SimpleBlock& block,
                                                    bool strict_fp) {
  const size_t start = NestStart(block.path);
  if (!IsReorderableReduction(block.path[start], strict_fp) || !IsPure(block.block().predicate))
    return block.Refuse(kVerb, strict_fp && block.store.value.type().is_float()
                                   ? "--strict-fp keeps the order of its updates"
                               : WithProductsAsSums(block.path[start]) != block.path[start]
                                   ? "a float product keeps its order"
                                   : "its update is not known to be associative and commutative");
  Analyzer analyzer = AnalyzerAt(func, std::span(block.path).first(start + 1));
  std::vector<Var> reducing;
  for (const For* loop : block.NestLoops()) {
    if (block.ReducesOver(loop->var)) {
      reducing.push_back(loop->var);
    } else if (MentionsAny(loop->min + loop->extent, reducing) ||
               FindDependence(block.path[start], loop->var, analyzer)) {
      return block.Refuse(kVerb, absl::StrCat("the iterations of '", loop->var.name(),
                                              "' are not known to have elements of their own"));
    }
  }
  if (block.init && reducing.size() != block.reduction_loops.size())
    return block.Refuse(kVerb, "it shares a reduction loop with other code");
  return reducing;
}

// A block over `factored` that reduces over `others`. It keeps the old block's spatial axes, so
// that it can be moved like any other block.
Stmt PartialBlock(const SimpleBlock& block, std::string name, const For& factored,
                  const std::vector<const For*>& others, const Stmt& update, const Stmt& init) {
  const std::vector<const For*> own = Joined({&factored}, others);
  const std::vector<Var> reducing = Map(others, &For::var);
  const Stmt made =
      BlockOverLoops(std::move(name), own, reducing, update, init, block.block().predicate);
  return Edit<Block>(made, [&](Block& copy) {
    auto position = copy.axes.begin() + 1;
    for (const BlockAxis& axis : block.block().axes) {
      if (!MentionsAny(axis.value, reducing) && !Mentions(axis.value, factored.var)) {
        position = copy.axes.insert(position, axis) + 1;
        position[-1].kind = AxisKind::kSpatial;
      }
    }
  });
}

}  // namespace

absl::StatusOr<WithBlocks> FactorReduction(const PrimFunc& func, const Var& loop, int64_t axis,
                                           bool strict_fp) {
  const Path path = TENON_TRY(PathToLoop(func, loop));
  const For& factored = *path.back().As<For>();
  const std::vector<std::string> inside = BlocksIn(path.back());
  if (inside.size() != 1) return RefuseLoop(kVerb, factored, "it must hold one block");
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(func, inside[0]));
  const size_t start = NestStart(block.path);
  if (start >= path.size()) return RefuseLoop(kVerb, factored, "it must be a perfect nest");
  std::vector<Var> others = TENON_TRY(FindReductionLoops(func, block, strict_fp));
  if (std::erase(others, loop) == 0)
    return RefuseLoop(kVerb, factored, "it is not a reduction loop");
  const std::vector<Var> nested = VarsDefinedBy(block.path[start]);
  if (MentionsAny(factored.min + factored.extent, nested) ||
      !IsPure(factored.min + factored.extent))
    return RefuseLoop(kVerb, factored, "its range is not fixed");
  const int64_t rank = block.store.indices.size() + 1;
  if (axis < -rank || axis >= rank)
    return RefuseLoop(kVerb, factored,
                      absl::StrCat("the factor axis must be from ", -rank, " to ", rank - 1));
  axis = (axis + rank) % rank;

  const std::vector<const For*> all = block.NestLoops();
  std::vector<const For*> dropped;
  std::vector<For> kept;  // The serial loops of the nest that combines the partial results.
  for (const For* each : all) {
    if (absl::c_linear_search(others, each->var)) {
      dropped.push_back(each);
    } else {
      kept.push_back({each->var, each->min, each->extent});
    }
  }
  Expr predicate = block.PredicateWithout(others);
  if (!block.init) {
    // An element that had no update must still not be touched.
    const std::vector<Var> spatial = Without(
        nested, [&](const Var& var) { return var == loop || absl::c_linear_search(others, var); });
    for (const Expr& part : Conjuncts(block.block().predicate)) {
      if (MentionsAny(part, others) && MentionsAny(part, spatial))
        return block.Refuse(kVerb, "its predicate mixes both kinds of loop");
    }
    for (const For* each : dropped) {
      if (!MentionsAny(each->extent, others))
        predicate = And(predicate, Lt(Index(0), each->extent));
    }
  }

  // The old spatial axes stay, and each axis that a reduction loop feeds becomes its value.
  const Block& old = block.block();
  VarMap unbound;
  for (const BlockAxis& each : old.axes) {
    if (MentionsAny(each.value, others) || Mentions(each.value, loop))
      unbound[each.var] = each.value;
  }
  const BufferStore store = *Substitute(old.body, unbound).As<BufferStore>();
  const std::optional<Reduction> reduction = MatchReduction(store);
  if (!reduction)
    return block.Refuse(kVerb, "its update is not known to be associative and commutative");
  std::vector<Expr> shape = store.buffer->shape;
  shape.insert(shape.begin() + axis, factored.extent);
  const Buffer partials =
      TemporaryLike(store.buffer, "rf", reduction->operand.type(), shape, "global");
  std::vector<Expr> element = store.indices;
  element.insert(element.begin() + axis, loop - factored.min);
  const Span& span = old.body.span();
  const Expr partial = LoadFrom(partials, element, span);
  const std::string name = UnusedBlockName(func, old.name + "_rf");
  const Stmt first = PartialBlock(
      block, name, factored, dropped,
      StoreTo(partials, element, Fold(reduction->op, partial, reduction->operand), span),
      StoreTo(partials, element, IdentityOf(reduction->op, partials->dtype), span));

  const Expr total =
      Accumulated(reduction->op, LoadFrom(store.buffer, store.indices, span), partial);
  const Stmt combine = Edit<Block>(
      PartialBlock(block, old.name, factored, {}, StoreTo(store.buffer, store.indices, total, span),
                   old.init ? Substitute(old.init, unbound) : Stmt()),
      [&](Block& copy) {
        copy.axes[0].kind = AxisKind::kReduce;
        copy.predicate = IsTrue(predicate) ? Expr() : predicate;
        std::erase_if(copy.axes,
                      [&](const BlockAxis& each) { return MentionsAny(each.value, others); });
        std::rotate(copy.axes.begin(), copy.axes.begin() + 1, copy.axes.end());
      });
  const Stmt stmts = Seq({Stmt(Allocate{partials}, span), InsideLoops(all, first),
                          Clone(InsideNewLoops(kept, combine))});
  return WithBlocks{ReplaceAt(func, std::span(block.path).first(start + 1), stmts), {name}};
}

}  // namespace tenon
