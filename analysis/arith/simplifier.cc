#include "tenon/analysis/arith/simplifier.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/match.h"
#include "tenon/analysis/arith/rules.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"

namespace tenon {
namespace {

// The rules that can match a node: those for its operator, or those for all other nodes.
const std::vector<Rule>& RulesFor(const Expr& node) {
  constexpr size_t kOthers = static_cast<size_t>(BinaryOp::kOr) + 1;
  using Buckets = std::array<std::vector<Rule>, kOthers + 1>;
  const auto bucket_of = [](const Expr& e) {
    return e.As<Binary>() ? static_cast<size_t>(e.As<Binary>()->op) : kOthers;
  };
  static const Buckets* const kBuckets = [&] {
    auto* buckets = new Buckets;
    for (const Rule& rule : SimplifierRules(kInt32, kInt16)) {
      for (size_t bucket = 0; bucket <= kOthers; ++bucket) {
        if (bucket == bucket_of(rule.before) || rule.before.As<Variable>())
          (*buckets)[bucket].push_back(rule);
      }
    }
    return buckets;
  }();
  return (*kBuckets)[bucket_of(node)];
}

// The value of a node whose operands are constants, or of a cast that changes nothing. Else null.
Expr Evaluated(const Expr& node) {
  const auto is_constant = [](const Expr& e) { return e.As<Constant>() != nullptr; };
  if (const auto* e = node.As<Binary>())
    return is_constant(e->a) && is_constant(e->b) ? Fold(e->op, e->a, e->b) : Expr();
  if (const auto* e = node.As<Not>()) return is_constant(e->value) ? Negated(e->value) : Expr();
  if (const auto* e = node.As<Cast>())
    return is_constant(e->value) || e->type == e->value.type() ? CastTo(e->type, e->value) : Expr();
  const auto* call = node.As<Call>();
  if (call == nullptr || InfoOf(call->callee).signature == Signature::kOther ||
      !absl::c_all_of(call->args, is_constant))
    return Expr();
  // The back end may round these differently. Folding them would make a result depend on whether
  // the schedule happened to make the operands constant.
  if (IsApproximated(call->callee) || call->callee == Intrinsic::kMultiplyAdd) return Expr();
  const auto operand = [&](size_t n) { return call->args[n].As<Constant>()->value; };
  return Expr(Constant{call->callee == Intrinsic::kFma
                           ? ComputeFma(operand(0), operand(1), operand(2))
                           : Compute(call->callee, operand(0), operand(call->args.size() - 1))});
}

Expr MultiplyAdd(const Expr& x, const Expr& c, const Expr& y) {
  return Expr(Binary{BinaryOp::kAdd, Expr(Binary{BinaryOp::kMul, x, c}), y});
}

// Sums get their canonical form here. Every other rewrite is a rule of rules.h.
class Simplifier : public Rewriter {
 public:
  explicit Simplifier(Analyzer& analyzer) : analyzer_(analyzer) {}

  using Rewriter::Rewrite;
  Expr Rewrite(const Expr& expr) override {
    if (expr.As<Constant>()) return expr;
    const DataType type = expr.type();
    if (!type.is_integer() || type.is_vector() || !analyzer_.WrappingFormOf(expr).valid())
      return Node(expr).OrAt(expr.span());
    const AffineForm form =
        Recombined(analyzer_.WrappingFormOf(expr, [&](const Expr& atom) { return Atom(atom); }));
    return (form.valid() ? form.ToExpr(type) : Node(expr)).OrAt(expr.span());
  }

 private:
  AffineForm Atom(const Expr& expr) {
    const Expr atom = Node(expr);
    AffineForm form = analyzer_.FormOf(atom);
    return form.valid() ? form : AffineForm(atom);
  }

  // Finds `x // c * c` and `x % c` among the terms, and offers their sum to the rules.
  AffineForm Recombined(const AffineForm& form) {
    for (const auto& [atom, coefficient] : form.terms()) {
      const Binary* rest = AsBinary(atom, BinaryOp::kFloorMod);
      if (rest == nullptr || AsInt(rest->b).value_or(0) <= 0) continue;
      const Expr quotient = FloorDiv(rest->a, rest->b);
      const AffineForm pair =
          (AffineForm(quotient) * *AsInt(rest->b) + AffineForm(atom)) * coefficient;
      if (!pair.valid() || form.CoefficientOf(quotient) != pair.CoefficientOf(quotient)) continue;
      if (const Expr whole = ByRule(MultiplyAdd(quotient, rest->b, atom)))
        return Recombined(form - pair + analyzer_.FormOf(whole) * coefficient);
    }
    return form;
  }

  Expr Node(const Expr& expr) {
    if (const auto* logic = expr.As<Binary>(); logic != nullptr && IsLogical(logic->op)) {
      const Expr a = Rewrite(logic->a);
      return Reduced(Expr(
          Binary{logic->op, a, Assuming(logic->op == BinaryOp::kAnd ? a : Negated(a), logic->b)}));
    }
    if (const Call* lazy = AsCall(expr, Intrinsic::kIfThenElse)) {
      const Expr condition = Rewrite(lazy->args[0]);
      return Reduced(Expr(Call{lazy->type,
                               lazy->callee,
                               {condition, Assuming(condition, lazy->args[1]),
                                Assuming(Negated(condition), lazy->args[2])}}));
    }
    return Reduced(RewriteChildren(expr));
  }

  Expr Assuming(const Expr& condition, const Expr& expr) {
    const Analyzer::Scope scope(analyzer_);
    analyzer_.Assume(condition);
    return Rewrite(expr);
  }

  // Requires: simplified operands.
  Expr Reduced(const Expr& node) {
    if (Expr value = Evaluated(node)) return value;
    if (const Expr result = ByRule(node))
      return result.As<Ramp>() || result.As<Broadcast>() ? RewriteChildren(result) : result;
    const auto* binary = node.As<Binary>();
    const bool divides = binary != nullptr &&
                         (binary->op == BinaryOp::kFloorDiv || binary->op == BinaryOp::kFloorMod);
    const Expr result = divides ? ByRuleAfterRegrouping(*binary) : Expr();
    return result ? result : node;
  }

  // What the first rule that matches makes of `node`, or null.
  Expr ByRule(const Expr& node) {
    Match match;
    for (const Rule& rule : RulesFor(node)) {
      if (match.Finds(rule, node, analyzer_))
        return match.Fill(rule.after, [&](const Expr& made) { return Reduced(made); });
    }
    return Expr();
  }

  // Writes the dividend as x * d + y, for each factor d that it shares with the divisor.
  Expr ByRuleAfterRegrouping(const Binary& division) {
    const DataType type = division.a.type();
    const int64_t divisor = AsInt(division.b).value_or(0);
    if (divisor <= 0 || !AffineForm(divisor).valid()) return Expr();
    const AffineForm dividend = analyzer_.FormOf(division.a);
    absl::InlinedVector<int64_t, 4> factors = {divisor};
    for (const auto& [atom, coefficient] : dividend.terms()) {
      const int64_t factor = std::gcd(coefficient, divisor);
      if (factor != 1 && !absl::c_linear_search(factors, factor)) factors.push_back(factor);
    }
    for (const int64_t factor : factors) {
      const auto [x, y] = dividend.DivideBy(factor);
      if (x.is_constant() && x.constant() == 0) continue;
      const Expr grouped = MultiplyAdd(x.ToExpr(type), IntConstant(type, factor), y.ToExpr(type));
      if (Expr result = ByRule(Expr(Binary{division.op, grouped, division.b}))) return result;
    }
    return Expr();
  }

  Analyzer& analyzer_;
};

}  // namespace

Expr Simplify(const Expr& expr, Analyzer& analyzer) { return Simplifier(analyzer).Rewrite(expr); }

}  // namespace tenon
