#include "tenon/transforms/normalize/simplify.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/concurrently.h"
#include "tenon/transforms/normalize/name_quotients.h"

namespace tenon {
namespace {

// Inlining a let shows the analyzer its value, but repeats that value at each use.
constexpr int kMaxInlinedNodes = 64;
// How many nests are simplified concurrently. Fewer would not repay the cost of starting threads.
constexpr size_t kNestsAtOnce = 24;

bool IsWorthInlining(const Expr& value) {
  if (value.As<Constant>() || value.As<Variable>()) return true;
  const bool is_index = value.type().is_integer() || value.type().is_bool();
  return is_index && CountNodes(value) <= kMaxInlinedNodes && IsPure(value);
}

class StmtSimplifier : public Rewriter {
 public:
  explicit StmtSimplifier(const PrimFunc& func) : analyzer_(func), body_(func.body) {
    for (const ReductionNest& nest : ReductionNest::FindAll(func.body))
      reductions_.push_back(nest.outermost());
  }

  Expr Rewrite(const Expr& expr) override {
    const bool outermost = !std::exchange(substituting_, true);
    Expr substituted = RewriteChildren(expr);
    if (!outermost) return substituted;
    substituting_ = false;
    analyzer_.BudgetFor(1);
    return Simplify(substituted, analyzer_);
  }

  Stmt Rewrite(const Stmt& stmt) override {
    if (substituting_) return RewriteChildren(stmt);
    if (absl::c_linear_search(reductions_, stmt)) {
      substituting_ = true;
      Stmt substituted = RewriteChildren(stmt);
      substituting_ = false;
      return substituted;
    }
    if (const auto* all = stmt.As<Sequence>();
        stmt == body_ && all != nullptr && all->stmts.size() >= kNestsAtOnce)
      return SimplifyLongBody(all->stmts);
    if (const auto* loop = stmt.As<For>()) return SimplifyLoop(*loop, stmt);
    if (const auto* branch = stmt.As<If>()) return SimplifyBranch(*branch, stmt);
    if (stmt.As<While>() || stmt.As<Block>() || stmt.As<Attribute>() || stmt.As<BufferRealize>()) {
      const Analyzer::Scope scope(analyzer_);
      return RewriteChildren(stmt);
    }
    Stmt simple = RewriteChildren(stmt);
    if (const auto* let = simple.As<LetStmt>(); let != nullptr && IsWorthInlining(let->value) &&
                                                !(is_in_task_ && DividesByUnknown(let->value))) {
      Replace(let->var, let->value);
      return Seq({});
    }
    if (const auto* check = simple.As<Assert>(); check != nullptr && IsTrue(check->condition))
      return Seq({});
    if (const auto* evaluate = simple.As<Evaluate>();
        evaluate != nullptr && IsPure(evaluate->value))
      return Seq({});
    analyzer_.Pass(simple);
    return simple;
  }

 private:
  // A loop adds no facts for the statements after it, so copies of this simplifier can take the
  // top-level loops on several threads.
  Stmt SimplifyLongBody(std::vector<Stmt> stmts) {
    std::vector<std::pair<Stmt*, StmtSimplifier>> nests;
    const auto finish = [&] {
      Concurrently(nests.size(),
                   [&](size_t n) { *nests[n].first = nests[n].second.Rewrite(*nests[n].first); });
      nests.clear();
    };
    for (Stmt& stmt : stmts) {
      if (stmt.As<For>()) {
        nests.emplace_back(&stmt, *this);
      } else {
        stmt = Rewrite(stmt);
      }
      if (nests.size() == kNestsAtOnce) finish();
    }
    finish();
    return Seq(stmts);
  }

  Stmt SimplifyLoop(const For& loop, const Stmt& stmt) {
    const Range range{Rewrite(loop.min), Rewrite(loop.extent)};
    if (analyzer_.BoundsOf(range.extent).high <= 0) return Seq({});
    if (IsInt(range.extent, 1) && loop.kind != LoopKind::kThreadBound)
      return Rewrite(Seq({Stmt(LetStmt{loop.var, loop.min}, stmt.span()), loop.body}));
    const Analyzer::Scope scope(analyzer_);
    analyzer_.AssumeLoop(loop.var, range);
    const bool was_in_task = std::exchange(is_in_task_, loop.kind == LoopKind::kParallel);
    Stmt body = Rewrite(loop.body);
    is_in_task_ = was_in_task;
    if (IsNothing(body)) return body;
    return Edit<For>(stmt, [&](For& copy) {
      copy.min = range.min;
      copy.extent = range.extent;
      copy.body = body;
    });
  }

  Stmt SimplifyBranch(const If& branch, const Stmt& stmt) {
    const Expr condition = Rewrite(branch.condition);
    const auto arm = [&](const Expr& taken, const Stmt& body) {
      const Analyzer::Scope scope(analyzer_);
      analyzer_.Assume(taken);
      return IsFalse(taken) || !body ? Seq({}) : Rewrite(body);
    };
    const Stmt then_body = arm(condition, branch.then_body);
    const Stmt else_body = arm(Negated(condition), branch.else_body);
    if (IsNothing(else_body)) return Guarded(condition, then_body);
    return IsNothing(then_body) ? Guarded(Negated(condition), else_body)
                                : Stmt(If{condition, then_body, else_body}, stmt.span());
  }

  Analyzer analyzer_;
  Stmt body_;
  std::vector<Stmt> reductions_;
  bool is_in_task_ = false;    // In a parallel loop, whose lets from NameQuotients must stay.
  bool substituting_ = false;  // Inside something that only has its variables replaced.
};

// A power of 2 as a product, which is the exact square rounded once. Null for any other call.
Expr AsSquare(const Call& call, Analyzer& analyzer) {
  constexpr int kMaxRepeatedNodes = 64;
  const Expr exponent = call.callee == Intrinsic::kPow ? Simplify(call.args[1], analyzer) : Expr();
  if (!exponent || !exponent.As<Constant>() || exponent.As<Constant>()->value.ToDouble() != 2)
    return Expr();
  const Expr& base = call.args[0];
  // Repeating a long formula could double it at each level of nested squares.
  if (CountNodes(base) <= kMaxRepeatedNodes && EffectsOf(base).writes.empty())
    return Expr(Binary{BinaryOp::kMul, base, base});
  const Var named("base", base.type());
  return Expr(Let{named, base, Expr(Binary{BinaryOp::kMul, named, named})});
}

}  // namespace

PrimFunc SimplifyFunction(const PrimFunc& func) {
  return StmtSimplifier(func).RewriteFunction(func);
}

PrimFunc FoldConstantMaths(const PrimFunc& func, bool strict_fp) {
  Analyzer analyzer;
  return func.WithBody(RewriteEach<Call>(func.body, [&](const Call& call, const Expr& expr) {
    if (const Expr square = strict_fp ? Expr() : AsSquare(call, analyzer)) return square;
    if (!IsApproximated(call.callee) || !VarsOf(expr).empty() || !IsPure(expr)) return expr;
    const Expr first = Simplify(call.args.front(), analyzer);
    const Expr last = Simplify(call.args.back(), analyzer);
    if (!first.As<Constant>() || !last.As<Constant>()) return expr;
    return Expr(
        Constant{Compute(call.callee, first.As<Constant>()->value, last.As<Constant>()->value)});
  }));
}

}  // namespace tenon
