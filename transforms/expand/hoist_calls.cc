#include "tenon/transforms/expand/hoist_calls.h"

#include <string>
#include <utility>
#include <vector>

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

class Hoister : public Rewriter {
 public:
  explicit Hoister(absl::FunctionRef<bool(const Call&)> is_wanted) : is_wanted_(is_wanted) {}

  Stmt Rewrite(const Stmt& stmt) override {
    if (const auto* loop = stmt.As<While>(); loop != nullptr && HasCall(loop->condition))
      return Rewrite(WithConditionInMemory(*loop, stmt.span()));
    std::vector<Stmt> stmts;
    std::vector<Stmt>* const outer = std::exchange(hoisted_, &stmts);
    whole_value_ = CallMadeBy(stmt);
    Stmt rest = RewriteChildren(stmt);
    hoisted_ = outer;
    if (stmts.empty()) return rest;
    stmts.push_back(std::move(rest));
    return Seq(stmts);
  }

  Expr Rewrite(const Expr& expr) override {
    const Span& span = expr.span();
    if (const auto* let = expr.As<Let>(); let != nullptr && HasCall(expr)) {
      Replace(let->var, Named(let->var.name(), Rewrite(let->value)));
      return Rewrite(let->body);
    }
    if (const auto* logic = expr.As<Binary>();
        logic != nullptr && IsLogical(logic->op) && expr.type() == kBool && HasCall(logic->b)) {
      return logic->op == BinaryOp::kAnd ? Choice(logic->a, logic->b, BoolConstant(false), span)
                                         : Choice(logic->a, BoolConstant(true), logic->b, span);
    }
    if (const Call* lazy = AsCall(expr, Intrinsic::kIfThenElse);
        lazy != nullptr && (HasCall(lazy->args[1]) || HasCall(lazy->args[2])))
      return Choice(lazy->args[0], lazy->args[1], lazy->args[2], span);
    const bool moves = expr != whole_value_ && expr.As<Call>() && is_wanted_(*expr.As<Call>());
    const Expr rewritten = RewriteChildren(expr);
    return moves ? Named("value", rewritten) : rewritten;
  }

 private:
  bool HasCall(const Expr& expr) const { return Contains<Call>(expr, is_wanted_); }

  Var Named(const std::string& name, const Expr& value) {
    Var var(name, value.type(), value.span());
    hoisted_->emplace_back(LetStmt{var, value}, value.span());
    return var;
  }

  Expr Choice(const Expr& condition, const Expr& if_true, const Expr& if_false, const Span& span) {
    const Buffer cell({.name = "chosen", .dtype = if_true.type(), .span = span});
    const auto store = [&](const Expr& value) { return Stmt(BufferStore{cell, {}, value}, span); };
    const Stmt choice = Rewrite(Stmt(If{condition, store(if_true), store(if_false)}, span));
    hoisted_->insert(hoisted_->end(), {Stmt(Allocate{cell}, span), choice});
    return Expr(BufferLoad{cell}, span);
  }

  static Stmt WithConditionInMemory(const While& loop, const Span& span) {
    const Buffer cell({.name = "goes_on", .dtype = kBool, .span = span});
    const Stmt test(BufferStore{cell, {}, loop.condition}, span);
    return Seq({Stmt(Allocate{cell}, span), test,
                Stmt(While{Expr(BufferLoad{cell}, span), Seq({loop.body, Clone(test)})}, span)});
  }

  absl::FunctionRef<bool(const Call&)> is_wanted_;
  std::vector<Stmt>* hoisted_ = nullptr;
  Expr whole_value_;
};

}  // namespace

Stmt HoistCalls(const Stmt& body, absl::FunctionRef<bool(const Call&)> is_wanted) {
  return Contains<Call>(body, is_wanted) ? Hoister(is_wanted).Rewrite(body) : body;
}

Expr CallMadeBy(const Stmt& stmt) {
  const Expr value = stmt.As<LetStmt>()    ? stmt.As<LetStmt>()->value
                     : stmt.As<Evaluate>() ? stmt.As<Evaluate>()->value
                                           : Expr();
  return value.As<Call>() ? value : Expr();
}

}  // namespace tenon
