#include "tenon/ir/semantics/reduction_nest.h"

#include <cstddef>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

void FindBlocksWithInit(std::vector<Stmt>& path, absl::FunctionRef<void()> found) {
  const Stmt stmt = path.back();
  if (const auto* block = stmt.As<Block>(); block != nullptr && block->init) found();
  for (const Stmt& child : ChildrenOf(stmt)) {
    path.push_back(child);
    FindBlocksWithInit(path, found);
    path.pop_back();
  }
}

// The statements of a sequence that define something for its statement `child`.
std::vector<Stmt> DefinitionsBefore(const Sequence& sequence, const Stmt& child) {
  std::vector<Stmt> definitions;
  for (const Stmt& stmt : sequence.stmts) {
    if (stmt == child) break;
    if (IsDefinition(stmt)) definitions.push_back(stmt);
  }
  return definitions;
}

}  // namespace

std::vector<ReductionNest> ReductionNest::FindAll(const Stmt& root) {
  std::vector<ReductionNest> nests;
  std::vector<Stmt> path = {root};
  FindBlocksWithInit(path, [&] { nests.push_back(ReductionNest(path)); });
  return nests;
}

ReductionNest::ReductionNest(const std::vector<Stmt>& ancestors) : ancestors_(ancestors) {
  for (size_t i = 0; i + 1 < ancestors.size(); ++i) {
    if (const auto* loop = ancestors[i].As<For>()) {
      loops_feeding_[loop->var] = {loop->var};
    } else if (const auto* outer = ancestors[i].As<Block>()) {
      for (const BlockAxis& axis : outer->axes) loops_feeding_[axis.var] = LoopsFeeding(axis.value);
    } else if (const auto* sequence = ancestors[i].As<Sequence>()) {
      for (const Stmt& stmt : DefinitionsBefore(*sequence, ancestors[i + 1])) {
        if (const auto* let = stmt.As<LetStmt>())
          loops_feeding_[let->var] = LoopsFeeding(let->value);
      }
    }
  }

  absl::flat_hash_set<Var> reducing;

  for (const BlockAxis& axis : ancestors.back().As<Block>()->axes) {
    const std::vector<Var> loops = LoopsFeeding(axis.value);
    loops_feeding_[axis.var] = loops;
    (axis.kind == AxisKind::kReduce ? reducing : spatial_loops_).insert(loops.begin(), loops.end());
  }
  for (const Stmt& stmt : ancestors) {
    const auto* loop = stmt.As<For>();
    const bool starts = stmt == ancestors.back() || (loop && reducing.contains(loop->var));
    if (path_.empty() && !starts) continue;
    path_.push_back(stmt);
    has_shared_loops_ |=
        loop != nullptr && reducing.contains(loop->var) && spatial_loops_.contains(loop->var);
    if (loop != nullptr && !spatial_loops_.contains(loop->var))
      reduction_loops_.push_back(loop->var);
  }
}

std::optional<ReductionNest> ReductionNest::From(const Stmt& start) const {
  const auto first = absl::c_find(ancestors_, start);
  if (ancestors_.end() - first < path_.size()) return std::nullopt;
  for (auto stmt = first; *stmt != outermost(); ++stmt) {
    const auto* loop = stmt->As<For>();
    if (stmt->As<While>() || (loop != nullptr && !spatial_loops_.contains(loop->var)))
      return std::nullopt;
  }
  ReductionNest longer = *this;
  longer.path_.assign(first, ancestors_.end());
  return longer;
}

std::vector<Var> ReductionNest::LoopsFeeding(const Expr& expr) const {
  std::vector<Var> loops;
  for (const Var& var : VarsOf(expr)) {
    const auto found = loops_feeding_.find(var);
    if (found == loops_feeding_.end()) continue;
    for (const Var& loop : found->second) {
      if (!absl::c_linear_search(loops, loop)) loops.push_back(loop);
    }
  }
  return loops;
}

bool ReductionNest::VariesInside(const Expr& expr) const {
  const std::vector<Var> loops = LoopsFeeding(expr);
  bool inside = false;
  const auto check = [&](const Var& var) {
    inside = inside || Mentions(expr, var) || absl::c_linear_search(loops, var);
  };
  ForEachStmt(outermost(), [&](const Stmt& stmt) {
    if (const auto* loop = stmt.As<For>()) check(loop->var);
    if (const auto* let = stmt.As<LetStmt>()) check(let->var);
    if (const auto* block = stmt.As<Block>()) {
      for (const BlockAxis& axis : block->axes) check(axis.var);
    }
  });
  return inside || !IsPure(expr);
}

bool ReductionNest::DependsOnReduction(const Expr& expr) const {
  return absl::c_any_of(LoopsFeeding(expr), [&](const Var& loop) {
    return absl::c_linear_search(reduction_loops_, loop);
  });
}

Expr ReductionNest::SpatialPart(const Expr& condition) const {
  Expr spatial;
  for (const Expr& part : Conjuncts(condition)) {
    if (!DependsOnReduction(part)) spatial = And(spatial, part);
  }
  return spatial;
}

Stmt ReductionNest::ForEachSpatialPoint(const Stmt& leaf) const {
  Stmt nest = leaf;
  for (size_t i = path_.size(); i-- > 0;) {
    const Stmt& stmt = path_[i];
    if (const auto* loop = stmt.As<For>()) {
      const bool reduces = absl::c_linear_search(reduction_loops_, loop->var);
      // All the threads may run an initializer only if running it again changes nothing.
      const Effects effects = EffectsOf(block().As<Block>()->init);
      nest = reduces && !(AxisOf(*loop) && Overlap(effects.reads, effects.writes))
                 ? Seq({Stmt(LetStmt{loop->var, loop->min}, stmt.span()), nest})
                 : Edit<For>(stmt, [&](For& copy) {
                     if (reduces) copy.extent = IntConstant(copy.var.type(), 1);
                     copy.body = nest;
                   });
    } else if (stmt.As<Block>()) {
      nest = Edit<Block>(stmt, [&](Block& copy) {
        copy.predicate = SpatialPart(copy.predicate);

        copy.init = Stmt();
        copy.body = nest;
        copy.reads = copy.writes = std::nullopt;
      });
    } else if (const auto* branch = stmt.As<If>()) {
      const bool taken = path_[i + 1] == branch->then_body;
      nest = Guarded(SpatialPart(taken ? branch->condition : Negated(branch->condition)), nest);
    } else if (const auto* sequence = stmt.As<Sequence>()) {
      nest = WithNeededDefinitions(DefinitionsBefore(*sequence, path_[i + 1]), nest);
    }
  }
  return nest;
}

Stmt StoreAtSpatialPoint(const std::vector<BlockAxis>& axes) {
  BufferNode node{.dtype = kBool};
  std::vector<Expr> point;
  for (const BlockAxis& axis : axes) {
    if (axis.kind == AxisKind::kReduce) continue;
    node.shape.push_back(axis.domain.min + axis.domain.extent);
    point.push_back(axis.var);
  }
  return StoreTo(Buffer(std::move(node)), point, BoolConstant(true));
}

}  // namespace tenon
