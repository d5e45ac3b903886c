#include "tenon/ir/maths/real.h"

#include <ranges>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon::maths {
namespace {

Expr Call1(Intrinsic intrinsic, const Expr& x) { return Expr(Call{x.type(), intrinsic, {x}}); }
Expr Call2(Intrinsic intrinsic, const Expr& x, const Expr& y) {
  return Expr(Call{x.type(), intrinsic, {x, y}});
}

class UseCounter : public Visitor {
 public:
  absl::flat_hash_map<Expr, int> uses;

  using Visitor::Visit;
  void Visit(const Expr& expr) override {
    if (++uses[expr] == 1) VisitChildren(expr);
  }
};

class Namer : public Rewriter {
 public:
  explicit Namer(const Expr& formula) { counter_.Visit(formula); }

  std::vector<std::pair<Var, Expr>> lets;

  using Rewriter::Rewrite;
  Expr Rewrite(const Expr& expr) override {
    if (counter_.uses[expr] == 1 || expr.As<Variable>() || expr.As<Constant>())
      return RewriteChildren(expr);
    if (const auto found = names_.find(expr); found != names_.end()) return found->second;
    const Expr value = RewriteChildren(expr);
    return names_[expr] = lets.emplace_back(Var("t", value.type()), value).first;
  }

 private:
  UseCounter counter_;
  absl::flat_hash_map<Expr, Var> names_;
};

}  // namespace

Expr Real::Bits() const {
  return Expr(Call{DataType{TypeKind::kInt, expr_.type().bits, expr_.type().lanes},
                   Intrinsic::kReinterpret,
                   {expr_}});
}

Real Real::FromBits(const Expr& bits) const {
  return Real(Expr(Call{expr_.type(), Intrinsic::kReinterpret, {bits}}));
}

Real Choose(const Expr& condition, const Real& if_true, const Real& if_false) {
  return Real(Expr(Select{condition, if_true.expr(), if_false.expr()}));
}

Real Abs(const Real& x) { return Real(Call1(Intrinsic::kAbs, x.expr())); }
Real Sqrt(const Real& x) { return Real(Call1(Intrinsic::kSqrt, x.expr())); }
Real Floor(const Real& x) { return Real(Call1(Intrinsic::kFloor, x.expr())); }
Real Nearest(const Real& x) { return Real(Call1(Intrinsic::kRound, x.expr())); }
Real CopySign(const Real& magnitude, const Real& sign) {
  return Real(Call2(Intrinsic::kCopysign, magnitude.expr(), sign.expr()));
}

Expr HasSignBit(const Real& x) {
  const Expr bits = x.Bits();
  return Lt(bits, IntConstant(bits.type(), 0));
}

Real Clamp(const Real& x, double limit) {
  // Two separate selects, so that each becomes a single min or max instruction.
  const Real raised = Choose(x < -limit, -limit, x);
  return Choose(raised > limit, limit, raised);
}

Expr ShiftLeft(const Expr& bits, int count) {
  return Call2(Intrinsic::kShiftLeft, bits, IntConstant(bits.type(), count));
}
Expr ShiftRight(const Expr& bits, int count) {
  return Call2(Intrinsic::kShiftRight, bits, IntConstant(bits.type(), count));
}

Real Polynomial(const Real& x, int terms, absl::FunctionRef<double(int)> coefficient) {
  Real sum = x.Like(coefficient(terms - 1));
  for (int n = terms - 2; n >= 0; --n) sum = sum * x + coefficient(n);
  return sum;
}

double Factorial(int n) { return n < 2 ? 1 : n * Factorial(n - 1); }

Wide WideLike(const Real& like, long double value) {
  const double high = like.is_double() ? static_cast<double>(value) : static_cast<float>(value);
  return {like.Like(high), like.Like(static_cast<double>(value - high))};
}

Wide Halves(const Real& x) {
  const int dropped = x.fraction_bits() + 1 - x.half_bits();
  const Real high = x.FromBits(ShiftLeft(ShiftRight(x.Bits(), dropped), dropped));
  return {high, x - high};
}

Wide ExactSum(const Real& a, const Real& b) {
  const Real sum = a + b;
  const Real from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

Wide ExactProduct(const Real& a, const Real& b) {
  const Real product = a * b;
  return {
      product,
      Real(Expr(Call{a.expr().type(), Intrinsic::kFma, {a.expr(), b.expr(), (-product).expr()}}))};
}

Expr WithoutFma(const Expr& formula) {
  return RewriteEach<Call>(formula, [](const Call& call, const Expr& expr) {
    if (call.callee != Intrinsic::kFma) return expr;
    const Wide x = Halves(Real(call.args[0]));
    const Wide y = Halves(Real(call.args[1]));
    return NameSharedParts(x.high * y.high + Real(call.args[2]) + x.high * y.low + x.low * y.high +
                           x.low * y.low);
  });
}

Wide Sum(const Wide& a, const Wide& b) {
  const Wide sum = ExactSum(a.high, b.high);
  return ExactSum(sum.high, sum.low + (a.low + b.low));
}

Wide Product(const Wide& a, const Wide& b) {
  const Wide product = ExactProduct(a.high, b.high);
  return {product.high, product.low + (a.high * b.low + a.low * b.high)};
}

Expr NameSharedParts(const Real& formula) {
  Namer namer(formula.expr());
  Expr named = namer.Rewrite(formula.expr());
  for (const auto& [var, value] : std::views::reverse(namer.lets))
    named = Expr(Let{var, value, named});
  return named;
}

}  // namespace tenon::maths
