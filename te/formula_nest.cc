#include "tenon/te/formula_nest.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/te/axis.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::te {
namespace {

Stmt Stores(const std::vector<ProducerRef>& targets, const std::vector<Expr>& indices,
            const std::vector<Expr>& values) {
  std::vector<Stmt> stores;
  stores.reserve(targets.size());
  for (size_t i = 0; i < targets.size(); ++i)
    stores.emplace_back(ProducerStore{targets[i], indices, values[i]});
  return Seq(stores);
}

// Whether the reducer is a plain sum, product, min or max, so that combining with the identity is
// the same as skipping a point.
bool IgnoresItsIdentity(const ReduceClause& reduce) {
  const auto* step = reduce.combined[0].As<Binary>();
  if (reduce.combined.size() > 1 || step == nullptr || step->a != reduce.so_far[0] ||
      step->b != reduce.next[0])
    return false;
  const Expr& identity = reduce.identity[0];
  if (step->op == BinaryOp::kAdd)
    return StructurallyEqual(identity, IntConstant(identity.type(), 0));
  return (step->op == BinaryOp::kMul || step->op == BinaryOp::kMin || step->op == BinaryOp::kMax) &&
         StructurallyEqual(identity, IdentityOf(step->op, identity.type()));
}

// One step of a reduction, which skips the point unless `condition` holds.
Stmt Update(const Formula& formula, const std::vector<ProducerRef>& targets,
            const std::vector<Expr>& indices, const Expr& condition) {
  const ReduceClause& reduce = *formula.reduce;
  // One output needs no lets, and stays a single store, which schedule steps recognize as a
  // reduction. Several outputs need lets, since all must be read before any is written.
  std::vector<Stmt> lets;
  const auto named = [&](std::string name, const Expr& value) -> Expr {
    if (targets.size() == 1) return value;
    return lets.emplace_back(LetStmt{Var(std::move(name), value.type()), value}).As<LetStmt>()->var;
  };
  const Expr taken = IsTrue(condition) ? condition : named("taken", condition);
  VarMap operands;
  for (size_t i = 0; i < targets.size(); ++i) {
    operands[reduce.so_far[i]] =
        named(absl::StrCat("so_far", i), Expr(ProducerLoad{targets[i], indices}));
    operands[reduce.next[i]] = named(
        absl::StrCat("next", i), tenon::IfThenElse(taken, formula.values[i], reduce.identity[i]));
  }
  std::vector<Expr> combined = reduce.combined;
  for (size_t i = 0; i < combined.size(); ++i) {
    if (!IgnoresItsIdentity(reduce))
      combined[i] = tenon::IfThenElse(taken, combined[i], reduce.so_far[i]);
    combined[i] = Substitute(combined[i], operands);
  }
  return Seq({Seq(lets), Stores(targets, indices, combined)});
}

}  // namespace

Stmt NestOf(const Formula& formula, const std::vector<ProducerRef>& targets, std::string block_name,
            const Expr& predicate, const std::optional<TimeLoop>& time_loop) {
  Block block{.name = std::move(block_name), .predicate = predicate};
  const std::vector<Expr> indices = Map<Expr>(formula.axes, &Axis::var);
  if (!formula.reduce) {
    block.body = Stores(targets, indices, formula.values);
  } else {
    const std::vector<Var> reducing = Map(formula.reduce->axes, &Axis::var);
    // Only conditions on a reduction loop join the predicate; others would skip the T.init too.
    Expr rest;
    for (const Expr& part : Conjuncts(formula.reduce->where)) {
      Expr& whole = IsPure(part) && MentionsAny(part, reducing) ? block.predicate : rest;
      whole = And(whole, part);
    }
    const Stmt init = Stores(targets, indices, formula.reduce->init);
    const Stmt update = Update(formula, targets, indices, rest);
    block.init = reducing.empty() ? Stmt() : init;
    block.body = reducing.empty() ? Seq({init, update}) : update;
  }

  std::vector<For> loops;
  VarMap outside;
  VarMap inside;
  for (const Axis& axis : formula.AllAxes()) {
    const std::string name = absl::StrReplaceAll(axis.name(), {{".", "_"}});
    const Range range = {Substitute(axis.range().min, outside),
                         Substitute(axis.range().extent, outside)};
    const bool is_time = time_loop && block.axes.size() == time_loop->dimension;
    const Var loop = is_time
                         ? time_loop->loop
                         : loops.emplace_back(For{Var(name, kInt64), range.min, range.extent}).var;
    const AxisKind kind = is_time               ? AxisKind::kScan
                          : axis.is_reduction() ? AxisKind::kReduce
                                                : AxisKind::kSpatial;
    block.axes.push_back({Var("v" + name, kInt64), kind, range, loop});
    outside[axis.var()] = loop;
    inside[axis.var()] = block.axes.back().var;
  }
  block.predicate = Substitute(block.predicate, outside);
  block.body = Substitute(block.body, inside);
  if (block.init) block.init = Substitute(block.init, inside);
  return InsideNewLoops(loops, Stmt(std::move(block)));
}

}  // namespace tenon::te
