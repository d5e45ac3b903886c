#include "tenon/transforms/threads/converge.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

class Converger {
 public:
  Converger(const Divergence& divergence, Axes threads)
      : divergence_(divergence), threads_(threads) {}

  // `active` is the condition under which a thread runs `stmt`. It is null if all threads do.
  Stmt Visit(const Stmt& stmt, const Expr& active) {
    std::vector<Stmt> result;
    std::vector<Stmt> plain;
    for (const Stmt& part : StatementsOf(stmt)) {
      if (!IsDefinition(part) && !ContainsBarrier(part)) {
        plain.push_back(part);
        continue;
      }
      result.push_back(Guarded(active, Seq(std::exchange(plain, {}))));
      result.push_back(VisitOne(part, active));
    }
    result.push_back(Guarded(active, Seq(plain)));
    return Seq(result);
  }

 private:
  // Under `active`, a load counts as differing, since it may be out of bounds in the other threads.
  bool IsSameForAll(const Expr& expr, const Expr& active) const {
    return (divergence_.Of(expr) & threads_) == 0 && (!active || IsPure(expr));
  }

  static Stmt Define(const Var& var, const Expr& value, const Expr& active, const Span& span) {
    return Stmt(
        LetStmt{var,
                IsPure(value) ? value : IfThenElse(active, value, IntConstant(value.type(), 0))},
        span);
  }

  Stmt VisitUnder(const Stmt& body, const Expr& active) {
    return ContainsBarrier(body) ? Visit(body, active) : body ? Guarded(active, body) : body;
  }

  Stmt VisitOne(const Stmt& stmt, const Expr& active) {
    const Span& span = stmt.span();
    if (const auto* let = stmt.As<LetStmt>(); let != nullptr && active && MatchAtomic(let->value)) {
      // An atomic update cannot be an arm of an if_then_else, so its result goes through memory.
      const Expr old = NewCell(let->var.name(), let->var.type(), kThreadScope, span);
      const Var result(let->var.name(), let->var.type());
      return Seq({Start(old, IntConstant(old.type(), 0)),
                  Guarded(active, Seq({Stmt(LetStmt{result, let->value}, span), Set(old, result)})),
                  Stmt(LetStmt{let->var, old}, span)});
    }
    if (const auto* let = stmt.As<LetStmt>()) return Define(let->var, let->value, active, span);
    if (const auto* branch = stmt.As<If>();
        branch != nullptr && !IsSameForAll(branch->condition, active)) {
      const Var taken("taken", kBool);
      return Seq({Stmt(LetStmt{taken, And(active, branch->condition)}, span),
                  VisitUnder(branch->then_body, taken),
                  VisitUnder(branch->else_body, And(active, Negated(taken)))});
    }
    if (const auto* loop = stmt.As<While>();
        loop != nullptr && !IsSameForAll(loop->condition, active))
      return WhileAny(loop->condition, active, span,
                      [&](const Expr& going) { return Visit(loop->body, going); });
    if (const auto* loop = stmt.As<For>();
        loop != nullptr &&
        !(IsSameForAll(loop->min, active) && IsSameForAll(loop->extent, active))) {
      const Var min("first", kInt64);
      const Var extent("count", kInt64);
      // All threads count all steps, so the loop's variable differs among them only by its start.
      const Expr step = NewCell("step", kInt32, kThreadScope, span);
      const auto iterate = [&](const Expr& going) {
        return Seq({Stmt(LetStmt{loop->var, min + CastTo(kInt64, step)}, span),
                    Visit(loop->body, going), Set(step, step + 1)});
      };
      return Seq({Define(min, loop->min, active, span), Define(extent, loop->extent, active, span),
                  Start(step, IntConstant(kInt32, 0)),
                  WhileAny(Lt(CastTo(kInt64, step), extent), active, span, iterate)});
    }
    return MapChildren(stmt, [&](const Stmt& child) { return VisitUnder(child, active); });
  }

  // A loop that runs while `condition` holds in any thread. The threads vote before each iteration.
  static Stmt WhileAny(const Expr& condition, const Expr& active, const Span& span,
                       absl::FunctionRef<Stmt(const Expr& going)> body) {
    const Expr is_going = NewCell("is_going", kBool, kThreadScope, span);
    const Expr votes = NewCell("votes", kInt32, kWorkgroupScope, span);
    const Expr again = NewCell("again", kBool, kThreadScope, span);
    const Var going("going", kBool);
    const Stmt iteration =
        Seq({Barrier(span), Set(votes, IntConstant(kInt32, 0)), Barrier(span),
             Stmt(LetStmt{going, And(is_going, condition)}, span), Set(is_going, going),
             Guarded(going, Set(votes, IntConstant(kInt32, 1))), Barrier(span),
             Set(again, CastTo(kBool, votes)), Guarded(again, body(going))});
    return Seq({Start(is_going, active ? active : BoolConstant(true)),
                Start(again, BoolConstant(true)),
                Stmt(Allocate{votes.As<BufferLoad>()->buffer}, span),
                Stmt(While{again, iteration}, span)});
  }

  // A scalar in memory, as its load.
  static Expr NewCell(std::string name, DataType type, std::string_view scope, const Span& span) {
    const Buffer cell(
        {.name = std::move(name), .dtype = type, .scope = std::string(scope), .span = span});
    return LoadFrom(cell, {}, span);
  }
  static Stmt Set(const Expr& cell, const Expr& value) {
    return Stmt(BufferStore{cell.As<BufferLoad>()->buffer, {}, value}, cell.span());
  }
  static Stmt Start(const Expr& cell, const Expr& value) {
    return Seq({Stmt(Allocate{cell.As<BufferLoad>()->buffer}, cell.span()), Set(cell, value)});
  }

  const Divergence& divergence_;
  Axes threads_;
};

}  // namespace

Stmt Converge(const Stmt& body, const Divergence& divergence, Axes threads) {
  return ContainsBarrier(body) ? Converger(divergence, threads).Visit(body, Expr()) : body;
}

}  // namespace tenon
