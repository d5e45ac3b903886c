#include "tenon/transforms/lower/lower_init.h"

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/init_hoisting.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// What takes the place of one initializer.
struct Replacement {
  Stmt before;  // Goes ahead of the outermost reduction loop.
  Stmt in_block;
  Stmt after;
};

// A box round the values that the spatial axes take during the reduction.
absl::StatusOr<std::vector<Range>> SpatialBox(const ReductionNest& nest,
                                              const std::vector<BlockAxis>& axes,
                                              Analyzer& analyzer) {
  const Stmt mark = StoreAtSpatialPoint(axes);
  const Buffer& probe = mark.As<BufferStore>()->buffer;
  const Stmt probed = RewriteStmts(nest.outermost(), [&](const Stmt& stmt) {
    return stmt == nest.block()
               ? Edit<Block>(stmt, [&](Block& copy) { copy.body = Seq({mark, copy.body}); })
               : stmt;
  });
  std::vector<Access> visits =
      AccessesOf(probe, Seq({probed, Clone(nest.ForEachSpatialPoint(mark))}));
  for (Access& visit : visits) visit.conditions.clear();
  std::vector<Range> box = RegionOf(probe, BoundingBox(visits, analyzer), analyzer).ranges;
  for (size_t d = 0; d < box.size(); ++d) {
    const Expr bounds = box[d].min + box[d].extent;
    if (IsPure(bounds) && !nest.VariesInside(bounds)) continue;
    return ErrorAt(nest.block().span(),
                   absl::StrCat("cannot place this T.init: the range of '", axes[d].var.name(),
                                "' is not known"),
                   "initialize in a loop of its own");
  }
  return box;
}

absl::StatusOr<Replacement> WithFlags(const ReductionNest& nest, Analyzer& analyzer) {
  const Block& block = *nest.block().As<Block>();
  const Span& span = nest.block().span();
  const std::vector<BlockAxis> axes = Without(block.axes, [&](const BlockAxis& axis) {
    return axis.kind == AxisKind::kReduce || !nest.VariesInside(axis.value);
  });
  const std::vector<Range> box = TENON_TRY(SpatialBox(nest, axes, analyzer));
  BufferNode node{.name = "initialized", .dtype = kBool, .span = span};
  std::vector<Expr> point;
  std::vector<Expr> every;
  Expr inside;
  for (size_t d = 0; d < box.size(); ++d) {
    node.shape.push_back(box[d].extent);
    point.push_back(axes[d].var - box[d].min);
    every.push_back(Var("point", kInt64));
    inside = And(inside, And(Le(Index(0), point[d]), Lt(point[d], box[d].extent)));
  }
  const Buffer flags(std::move(node));
  Stmt clear(BufferStore{flags, every, BoolConstant(false)}, span);
  for (size_t d = box.size(); d-- > 0;)
    clear = Stmt(For{Var::From(every[d]), Index(0), box[d].extent, clear}, span);
  const Stmt once = Seq(
      {inside ? Stmt(Assert{inside, "an axis of this block is outside its domain"}, span) : Stmt(),
       Guarded(Negated(Expr(BufferLoad{flags, point}, span)),
               Seq({Stmt(BufferStore{flags, point, BoolConstant(true)}, span), block.init}))});
  return Replacement{Seq({Stmt(Allocate{flags}, span), clear}), once,
                     Clone(nest.ForEachSpatialPoint(once))};
}

absl::StatusOr<Stmt> LowerOnce(const Stmt& root, Analyzer& analyzer) {
  absl::flat_hash_map<const For*, std::vector<Replacement>> at_loop;
  absl::flat_hash_map<const Block*, Stmt> at_block;
  for (const ReductionNest& nest : ReductionNest::FindAll(root)) {
    const Block* block = nest.block().As<Block>();
    const auto* loop = nest.outermost().As<For>();
    at_block[block] = block->init;
    if (loop == nullptr) continue;
    at_loop[loop].push_back(CanHoistInit(nest, analyzer)
                                ? Replacement{Clone(nest.ForEachSpatialPoint(block->init))}
                                : TENON_TRY(WithFlags(nest, analyzer)));
    at_block[block] = at_loop[loop].back().in_block;
  }
  const std::function<Stmt(const Stmt&)> visit = [&](const Stmt& original) {
    Stmt stmt = MapChildren(original, visit);
    if (const auto init = at_block.find(original.As<Block>()); init != at_block.end()) {
      return Edit<Block>(stmt, [&](Block& copy) {
        copy.init = Stmt();
        copy.body = Seq({init->second, copy.body});
        copy.reads = copy.writes = std::nullopt;
      });
    }
    const auto found = at_loop.find(original.As<For>());
    if (found == at_loop.end()) return stmt;
    return Seq({Seq(Map(found->second, &Replacement::before)), stmt,
                Seq(Map(found->second, &Replacement::after))});
  };
  return visit(root);
}

}  // namespace

absl::StatusOr<PrimFunc> LowerInit(const PrimFunc& func) {
  Analyzer analyzer(func);
  // A copied initializer may hold reductions of its own.
  Stmt body = func.body;
  for (Stmt previous; body != previous;) {
    previous = body;
    body = TENON_TRY(LowerOnce(body, analyzer));
  }
  return func.WithBody(body);
}

}  // namespace tenon
