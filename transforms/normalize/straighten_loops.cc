#include "tenon/transforms/normalize/straighten_loops.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/normalize/shifts.h"

namespace tenon {
namespace {

// Inlining lets frees a nest for scheduling, but a chain of them can grow exponentially.
constexpr int kMaxInlinedNodes = 1000;

bool HasPlainIndices(const BufferStore& store) {
  return !store.mask && absl::c_all_of(store.indices, [](const Expr& index) {
    return IsPure(index) && !index.type().is_vector();
  });
}

bool IsSameElement(const auto& a, const BufferStore& b) {
  return a.buffer == b.buffer && !a.mask && StructurallyEqual(a.indices, b.indices) &&
         HasPlainIndices(b);
}

// Whether `stmt` is just lets, stores, branches and loops, and no loop's bounds mention `var`.
bool IsPlain(const Stmt& stmt, const Var& var) {
  const auto* loop = stmt.As<For>();
  if (loop != nullptr && (AxisOf(*loop) || Mentions(loop->min + loop->extent, var))) return false;
  return (loop != nullptr || stmt.As<BufferStore>() || stmt.As<If>() || stmt.As<Sequence>() ||
          stmt.As<LetStmt>()) &&
         absl::c_all_of(ChildrenOf(stmt), [&](const Stmt& child) { return IsPlain(child, var); });
}

// Whether `value` is cheap enough to compute again in each iteration of an inner loop.
bool IsCheap(const Expr& value) {
  const auto* cast = value.As<Cast>();
  return cast != nullptr ? IsCheap(cast->value)
                         : value.As<BufferLoad>() || (value.type().is_integer() && IsPure(value));
}

// `rest` with the let's value in place of its variable. Null if that is unsafe or too costly.
Stmt Inlined(const LetStmt& let, const Stmt& rest) {
  const Effects effects = EffectsOf(let.value);
  if (!effects.writes.empty() || let.var.type() == kHandle || !IsPlain(rest, let.var) ||
      (!rest.As<BufferStore>() && Overlap(effects.reads, EffectsOf(rest).writes)) ||
      (Contains<For>(rest) && !IsCheap(let.value)))
    return Stmt();
  const int64_t each = CountNodes(let.value);
  int64_t nodes = 0;
  ForEachExpr(rest, [&](const Expr& expr) { nodes += expr == let.var ? each : 1; });
  return nodes > kMaxInlinedNodes ? Stmt() : Substitute(rest, {{let.var, let.value}});
}

// If `rest` starts by storing the let's costly value, has the later statements load it from there.
Stmt Forwarded(const LetStmt& let, const std::vector<Stmt>& rest) {
  const auto* store = rest[0].As<BufferStore>();
  const Stmt others = Seq({rest.begin() + 1, rest.end()});
  if (store == nullptr || store->value != let.var || IsCheap(let.value) ||
      !HasPlainIndices(*store) || !IsPlain(others, let.var) ||
      EffectsOf(others).writes.contains(store->buffer->data))
    return Seq(rest);
  return Seq({rest[0], Substitute(others, {{let.var, Expr(BufferLoad{store->buffer, store->indices},
                                                          rest[0].span())}})});
}

// The lets of indices go even where those of data must stay, so that each access shows its pattern.
void InlineIndices(std::vector<Stmt>& stmts) {
  for (size_t n = stmts.size(); n-- > 0;) {
    const auto* let = stmts[n].As<LetStmt>();
    if (let == nullptr || let->var.type() != kInt64 || !IsPure(let->value)) continue;
    const Stmt rest = Inlined(*let, Seq({stmts.begin() + n + 1, stmts.end()}));
    if (!rest) continue;
    stmts.resize(n);
    for (const Stmt& stmt : StatementsOf(rest)) stmts.push_back(stmt);
  }
}

void InlineLets(std::vector<Stmt>& stmts) {
  for (size_t n = stmts.size(); n-- > 0;) {
    const auto* let = stmts[n].As<LetStmt>();
    if (let == nullptr) continue;
    const Stmt rest = n + 1 < stmts.size()
                          ? Inlined(*let, Forwarded(*let, {stmts.begin() + n + 1, stmts.end()}))
                          : Stmt();
    if (!rest) return InlineIndices(stmts);
    stmts.resize(n);
    for (const Stmt& stmt : StatementsOf(rest)) stmts.push_back(stmt);
  }
}

Stmt MergeArms(const If& branch, const Stmt& stmt) {
  const auto* yes = branch.then_body.As<BufferStore>();
  const auto* no = branch.else_body.As<BufferStore>();
  if (yes == nullptr || no == nullptr || !IsSameElement(*yes, *no) ||
      yes->value.type().is_vector() || !EffectsOf(branch.condition).writes.empty())
    return stmt;
  return Edit<BufferStore>(branch.then_body, [&](BufferStore& store) {
    store.value = IfThenElse(branch.condition, yes->value, no->value);
  });
}

// The branch as a store of a min or a max. Null unless it keeps the extreme value so far.
Stmt AsExtreme(const If& branch) {
  const auto* store = branch.then_body.As<BufferStore>();
  const auto* test = branch.condition.As<Binary>();
  if (store == nullptr || test == nullptr || branch.else_body || store->value.type().is_vector() ||
      (test->op != BinaryOp::kLt && test->op != BinaryOp::kGt) ||
      !EffectsOf(store->value).writes.empty())
    return Stmt();
  const bool is_new_first = StructurallyEqual(test->a, store->value);
  const Expr& old = is_new_first ? test->b : test->a;
  if (!old.As<BufferLoad>() || !IsSameElement(*old.As<BufferLoad>(), *store) ||
      !(is_new_first || StructurallyEqual(test->b, store->value)))
    return Stmt();
  const bool grows = is_new_first == (test->op == BinaryOp::kGt);
  const BinaryOp op = grows ? BinaryOp::kMax : BinaryOp::kMin;
  Expr value = store->value;
  // The comparison skips a NaN, so the reduction must skip it too, in whatever order it runs.
  if (value.type().is_float()) {
    const Expr identity = IdentityOf(op, value.type());
    value = Expr(Select{grows ? Lt(identity, value) : Lt(value, identity), value, identity});
  }
  return Edit<BufferStore>(branch.then_body, [&](BufferStore& copy) {
    copy.value = Expr(Binary{op, old, value}, test->a.span());
  });
}

// Moves a store ahead of the loop, if the body starts with it under a test for the first iteration.
Stmt PeelFirstStore(const For& loop, const Stmt& stmt) {
  const std::vector<Stmt> body = StatementsOf(loop.body);
  const auto* branch = body.size() > 1 ? body[0].As<If>() : nullptr;
  if (branch == nullptr || branch->else_body || !branch->then_body.As<BufferStore>() ||
      loop.kind != LoopKind::kSerial || !AsInt(loop.min) || AsInt(loop.extent).value_or(0) < 1 ||
      Contains<Block>(loop.body))
    return stmt;
  Expr others;
  bool is_first = false;
  for (const Expr& part : Conjuncts(branch->condition)) {
    const Binary* test = AsBinary(part, BinaryOp::kEq);
    const auto* cast = test != nullptr ? test->a.As<Cast>() : nullptr;
    // The loop's variable has been widened to int64, so the script's test sees it through a cast.
    const bool is_exact =
        cast != nullptr && cast->type == kInt32 && AsInt(loop.extent) <= INT32_MAX;
    if (test != nullptr && (is_exact ? cast->value : test->a) == loop.var &&
        AsInt(test->b) == AsInt(loop.min)) {
      is_first = true;
    } else {
      others = And(others, part);
    }
  }
  const Stmt first = Guarded(others, branch->then_body);
  if (!is_first || !IsPure(branch->condition) || absl::c_linear_search(VarsUsedBy(first), loop.var))
    return stmt;
  return Seq({first, Edit<For>(stmt, [&](For& copy) {
                copy.body = Seq({body.begin() + 1, body.end()});
              })});
}

// A store that has the effect of `update` where `condition` holds, and none elsewhere.
Stmt UpdateWhere(const Expr& condition, const Stmt& update) {
  return Edit<BufferStore>(update, [&](BufferStore& store) {
    const Binary* sum = AsBinary(store.value, BinaryOp::kAdd);
    const auto* old = sum != nullptr ? sum->a.As<BufferLoad>() : nullptr;
    // A sum keeps the form of a sum, so that a schedule can still reorder it.
    store.value = old != nullptr && IsSameElement(*old, store)
                      ? sum->a + IfThenElse(condition, sum->b, FloatConstant(sum->b.type(), -0.0))
                      : IfThenElse(condition, store.value,
                                   Expr(BufferLoad{store.buffer, store.indices}, update.span()));
  });
}

// `nest` without its branches, if all that it does is to update the element that `first` has just
// set. Otherwise null.
Stmt Unbranched(const Stmt& nest, const BufferStore& first, const Expr& condition) {
  if (const auto* store = nest.As<BufferStore>()) {
    return condition && IsSameElement(*store, first) && !store->value.type().is_vector()
               ? UpdateWhere(condition, nest)
               : Stmt();
  }
  if (const auto* branch = nest.As<If>()) {
    const Effects effects = EffectsOf(branch->condition);
    // A condition that moves into a loop is tested after each update, which may change its value.
    const bool may_change = Contains<For>(nest) && effects.reads.contains(first.buffer->data);
    return branch->else_body || may_change || !effects.writes.empty()
               ? Stmt()
               : Unbranched(branch->then_body, first, And(condition, branch->condition));
  }
  const auto* loop = nest.As<For>();
  // The loop will run even where the condition is false, so its bounds must be constants.
  if (loop == nullptr || loop->kind != LoopKind::kSerial ||
      (condition && !(AsInt(loop->min) && AsInt(loop->extent))))
    return Stmt();
  const Stmt body = Unbranched(loop->body, first, condition);
  return body ? Edit<For>(nest, [&](For& copy) { copy.body = body; }) : body;
}

Stmt Straighten(const Stmt& original, bool in_loop) {
  if (AxisOf(original)) return original;
  Stmt stmt = MapChildren(original, [&](const Stmt& child) {
    return Straighten(child, in_loop || original.As<For>() || original.As<Block>());
  });
  if (const auto* loop = stmt.As<For>()) return PeelFirstStore(*loop, stmt);
  if (const auto* branch = stmt.As<If>(); branch != nullptr && in_loop) {
    const Stmt extreme = AsExtreme(*branch);
    return extreme ? extreme : MergeArms(*branch, stmt);
  }
  if (!stmt.As<Sequence>()) return stmt;
  std::vector<Stmt> stmts = StatementsOf(stmt);
  if (in_loop) InlineLets(stmts);
  for (size_t n = 1; n < stmts.size(); ++n) {
    const auto* first = stmts[n - 1].As<BufferStore>();
    if (first == nullptr || !stmts[n].As<For>()) continue;
    if (const Stmt nest = Unbranched(stmts[n], *first, Expr())) stmts[n] = nest;
  }
  return Seq(stmts);
}

}  // namespace

PrimFunc StraightenLoops(const PrimFunc& func) {
  return func.WithBody(
      Straighten(ContainsKernel(func.body) ? func.body : WithShiftsAsArithmetic(func.body),
                 /*in_loop=*/false));
}

}  // namespace tenon
