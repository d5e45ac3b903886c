

#include "tenon/analysis/arith/simplifier.h"

#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/scalar.h"

namespace tenon {
namespace {

// Moves scalar arithmetic inside ramps and broadcasts, so that contiguous accesses show. Or null.
Expr CombineVectors(BinaryOp op, const Expr& a, const Expr& b) {
  const int lanes = a.type().lanes;
  const auto* same_a = a.As<Broadcast>();
  const auto* same_b = b.As<Broadcast>();
  if (same_a != nullptr && same_b != nullptr)
    return BroadcastTo(lanes, Fold(op, same_a->value, same_b->value));
  if (!a.type().is_integer() || op > BinaryOp::kMul) return Expr();
  const auto as_ramp = [&](const Expr& e) -> std::optional<Ramp> {
    if (const auto* same = e.As<Broadcast>())
      return Ramp{same->value, IntConstant(same->value.type(), 0)};
    return e.As<Ramp>() ? std::optional(*e.As<Ramp>()) : std::nullopt;
  };
  const std::optional<Ramp> x = as_ramp(a);
  const std::optional<Ramp> y = as_ramp(b);
  if (!x || !y || (op == BinaryOp::kMul && !same_a && !same_b)) return Expr();
  const Expr stride = op != BinaryOp::kMul ? Fold(op, x->stride, y->stride)
                      : same_a != nullptr  ? x->base * y->stride
                                           : x->stride * y->base;
  return Expr(Ramp{Fold(op, x->base, y->base), stride, lanes});
}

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
    const Interval bounds = analyzer_.BoundsOf(atom);
    AffineForm form = bounds.low == bounds.high ? AffineForm(bounds.low) : analyzer_.FormOf(atom);
    return form.valid() ? form : AffineForm(atom);
  }

  // (x // c) * c + x % c is x.
  AffineForm Recombined(const AffineForm& form) const {
    for (const auto& [atom, coefficient] : form.terms()) {
      const Binary* rest = AsBinary(atom, BinaryOp::kFloorMod);
      if (rest == nullptr || AsInt(rest->b).value_or(0) <= 0) continue;
      const Expr quotient = FloorDiv(rest->a, rest->b);
      const AffineForm whole =
          (AffineForm(quotient) * *AsInt(rest->b) + AffineForm(atom)) * coefficient;
      if (!whole.valid() || form.CoefficientOf(quotient) != whole.CoefficientOf(quotient)) continue;
      return Recombined(form - whole + analyzer_.FormOf(rest->a) * coefficient);
    }
    return form;
  }

  Expr Node(const Expr& expr) {
    if (const auto* binary = expr.As<Binary>())
      return IsLogical(binary->op) ? Logic(*binary) : Arithmetic(*binary);
    if (const Call* lazy = AsCall(expr, Intrinsic::kIfThenElse)) {
      const Expr condition = Rewrite(lazy->args[0]);
      if (AsInt(condition)) return Rewrite(lazy->args[IsTrue(condition) ? 1 : 2]);
      return IfThenElse(condition, Assuming(condition, lazy->args[1]),
                        Assuming(Negated(condition), lazy->args[2]));
    }
    Expr node = RewriteChildren(expr);
    if (const auto* e = node.As<Not>()) return Negated(e->value);
    if (const auto* e = node.As<Cast>()) return Conversion(*e);
    if (const auto* e = node.As<Call>()) return FoldCall(*e, node);
    if (const auto* e = node.As<Ramp>(); e != nullptr && IsInt(e->stride, 0))
      return BroadcastTo(e->lanes, e->base);
    if (const auto* e = node.As<Select>()) {
      const Expr condition =
          e->condition.As<Broadcast>() ? e->condition.As<Broadcast>()->value : e->condition;
      if (AsInt(condition)) return IsTrue(condition) ? e->if_true : e->if_false;
    }
    return node;
  }

  Expr Assuming(const Expr& condition, const Expr& expr) {
    const Analyzer::Scope scope(analyzer_);
    analyzer_.Assume(condition);
    return Rewrite(expr);
  }

  Expr Logic(const Binary& binary) {
    const Expr a = Rewrite(binary.a);
    return Fold(binary.op, a, Assuming(binary.op == BinaryOp::kAnd ? a : Negated(a), binary.b));
  }

  Expr Conversion(const Cast& cast) {
    if (const auto* same = cast.value.As<Broadcast>()) return CastTo(cast.type, same->value);
    const auto* ramp = cast.value.As<Ramp>();
    if (ramp != nullptr && cast.type.is_integer() && cast.type.bits <= cast.value.type().bits) {
      const DataType element = cast.type.element();
      return Expr(Ramp{CastTo(element, ramp->base), CastTo(element, ramp->stride), ramp->lanes});
    }
    return CastTo(cast.type, cast.value);
  }

  static Expr FoldCall(const Call& call, const Expr& node) {
    if (call.args.empty() ||
        !absl::c_all_of(call.args, [](const Expr& e) { return e.As<Constant>(); })) {
      return node;
    }
    const Scalar& a = call.args.front().As<Constant>()->value;
    if (call.callee == Intrinsic::kLikely) return call.args[0];
    if (InfoOf(call.callee).signature == Signature::kOther) return node;
    return Expr(Constant{Compute(call.callee, a, call.args.back().As<Constant>()->value)});
  }

  Expr Arithmetic(const Binary& binary) {
    const Expr a = Rewrite(binary.a);
    const Expr b = Rewrite(binary.b);
    if (a.type().is_vector()) {
      const Expr combined = CombineVectors(binary.op, a, b);
      return combined ? RewriteChildren(combined) : Fold(binary.op, a, b);
    }
    Expr folded = Fold(binary.op, a, b);
    const auto* rest = folded.As<Binary>();
    if (!a.type().is_integer() || rest == nullptr || rest->a != a || binary.op <= BinaryOp::kMul)
      return folded;
    if (IsComparison(binary.op)) {
      const Verdict verdict = analyzer_.Decide(folded);
      return verdict == Verdict::kUnknown ? folded : BoolConstant(verdict == Verdict::kProved);
    }
    if (binary.op == BinaryOp::kMin || binary.op == BinaryOp::kMax) {
      if (analyzer_.Proves(Le(a, b))) return binary.op == BinaryOp::kMin ? a : b;
      if (analyzer_.Proves(Le(b, a))) return binary.op == BinaryOp::kMin ? b : a;
      return folded;
    }
    const bool truncates = binary.op == BinaryOp::kDiv || binary.op == BinaryOp::kMod;
    if (truncates && (analyzer_.BoundsOf(a).low < 0 || analyzer_.BoundsOf(b).low < 0))
      return folded;
    const auto [quotient, remainder] = Divide(a, b);
    return binary.op == BinaryOp::kDiv || binary.op == BinaryOp::kFloorDiv ? quotient : remainder;
  }

  // Returns a // b and a % b.
  std::pair<Expr, Expr> Divide(const Expr& a, const Expr& b) const {
    const DataType type = a.type();
    const int64_t divisor = AsInt(b).value_or(0);
    if (divisor <= 0 || !AffineForm(divisor).valid()) return {FloorDiv(a, b), FloorMod(a, b)};
    const auto [whole, rest] = analyzer_.FormOf(a).DivideBy(divisor);
    const Interval bounds = analyzer_.BoundsOf(rest);
    if (!bounds.FitsIn(type)) return {FloorDiv(a, b), FloorMod(a, b)};
    const int64_t more = FloorQuotient(bounds.low, divisor);
    if (more == FloorQuotient(bounds.high, divisor)) {
      return {whole.ToExpr(type) + more, rest.ToExpr(type) - IntConstant(type, more) * divisor};
    }
    // (g * x + y) // (g * c) is x // c, where y is below g.
    for (const auto& [atom, coefficient] : rest.terms()) {
      const int64_t factor = std::gcd(coefficient, divisor);
      const auto [high, low] = rest.DivideBy(factor);
      const Interval small = analyzer_.BoundsOf(low);
      if (factor == 1 || small.low < 0 || small.high >= factor) continue;
      const auto [quotient, remainder] =
          Divide(high.ToExpr(type), IntConstant(type, divisor / factor));
      return {whole.ToExpr(type) + quotient, remainder * factor + low.ToExpr(type)};
    }
    return {whole.ToExpr(type) + FloorDiv(rest.ToExpr(type), b), FloorMod(rest.ToExpr(type), b)};
  }

  Analyzer& analyzer_;
};

}  // namespace

Expr Simplify(const Expr& expr, Analyzer& analyzer) { return Simplifier(analyzer).Rewrite(expr); }

}  // namespace tenon
