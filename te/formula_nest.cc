#include "tenon/te/formula_nest.h"

#include <ranges>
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
#include "tenon/te/axis.h"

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

// Whether it is a plain sum or the like, in which the identity can stand for a point that is
// skipped.
bool IgnoresItsIdentity(const Folding& folding) {
  const auto* step = folding.combined[0].As<Binary>();
  if (folding.combined.size() > 1 || step == nullptr || step->a != folding.so_far[0] ||
      step->b != folding.next[0])
    return false;
  const Expr& identity = folding.identity[0];
  if (step->op == BinaryOp::kAdd)
    return StructurallyEqual(identity, IntConstant(identity.type(), 0));
  return (step->op == BinaryOp::kMul || step->op == BinaryOp::kMin || step->op == BinaryOp::kMax) &&
         StructurallyEqual(identity, IdentityOf(step->op, identity.type()));
}

// One step of a reduction, which skips the point unless `condition` holds.
Stmt Update(const Formula& formula, const std::vector<ProducerRef>& targets,
            const std::vector<Expr>& indices, const Expr& condition) {
  const Folding& folding = *formula.folding;
  // A single store is what the other steps know as a reduction. A tuple's parts must all be read
  // before any is written.
  std::vector<Stmt> lets;
  const auto named = [&](std::string name, const Expr& value) -> Expr {
    if (targets.size() == 1) return value;
    return lets.emplace_back(LetStmt{Var(std::move(name), value.type()), value}).As<LetStmt>()->var;
  };
  const Expr taken = IsTrue(condition) ? condition : named("taken", condition);
  VarMap operands;
  for (size_t i = 0; i < targets.size(); ++i) {
    operands[folding.so_far[i]] =
        named(absl::StrCat("so_far", i), Expr(ProducerLoad{targets[i], indices}));
    operands[folding.next[i]] = named(
        absl::StrCat("next", i), tenon::IfThenElse(taken, formula.values[i], folding.identity[i]));
  }
  std::vector<Expr> combined = folding.combined;
  for (size_t i = 0; i < combined.size(); ++i) {
    if (!IgnoresItsIdentity(folding))
      combined[i] = tenon::IfThenElse(taken, combined[i], folding.so_far[i]);
    combined[i] = Substitute(combined[i], operands);
  }
  return Seq({Seq(lets), Stores(targets, indices, combined)});
}

}  // namespace

Stmt NestOf(const Formula& formula, const std::vector<ProducerRef>& targets, std::string block_name,
            const Expr& predicate, const std::optional<Clock>& clock) {
  Block block{.name = std::move(block_name), .predicate = predicate};
  std::vector<Expr> indices;
  for (const Axis& axis : formula.axes) indices.push_back(axis.var());
  if (!formula.folding) {
    block.body = Stores(targets, indices, formula.values);
  } else {
    std::vector<Var> reducing;
    for (const Axis& axis : formula.folding->axes) reducing.push_back(axis.var());
    // A part of a block's predicate that no reduction loop is in would also skip the initial value.
    Expr rest;
    for (const Expr& part : Conjuncts(formula.folding->where)) {
      Expr& whole = IsPure(part) && MentionsAny(part, reducing) ? block.predicate : rest;
      whole = And(whole, part);
    }
    const Stmt init = Stores(targets, indices, formula.folding->init);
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
    const bool is_time = clock && block.axes.size() == clock->dimension;
    const Var loop = is_time
                         ? clock->loop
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
  Stmt nest(std::move(block));
  for (For& loop : std::views::reverse(loops)) {
    loop.body = nest;
    nest = Stmt(std::move(loop));
  }
  return nest;
}

}  // namespace tenon::te
