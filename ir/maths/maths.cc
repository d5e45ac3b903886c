#include "tenon/ir/maths/maths.h"

#include <cmath>
#include <utility>

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/maths/exponential.h"
#include "tenon/ir/maths/real.h"
#include "tenon/ir/maths/trigonometric.h"
#include "tenon/ir/rewrite.h"

namespace tenon {
namespace {

using maths::Real;

constexpr std::pair<Intrinsic, Real (*)(const Real&)> kUnary[] = {
    {Intrinsic::kExp, maths::Exp},
    {Intrinsic::kExp2, maths::Exp2},
    {Intrinsic::kExp10, maths::Exp10},
    {Intrinsic::kLog, maths::Log},
    {Intrinsic::kLog2, maths::Log2},
    {Intrinsic::kLog10, maths::Log10},
    {Intrinsic::kLog1p, maths::Log1p},
    {Intrinsic::kErf, maths::Erf},
    {Intrinsic::kSinh, maths::Sinh},
    {Intrinsic::kCosh, maths::Cosh},
    {Intrinsic::kTanh, maths::Tanh},
    {Intrinsic::kAsinh, maths::Asinh},
    {Intrinsic::kAcosh, maths::Acosh},
    {Intrinsic::kAtanh, maths::Atanh},
    {Intrinsic::kAsin, maths::Asin},
    {Intrinsic::kAcos, maths::Acos},
    {Intrinsic::kAtan, [](const Real& x) { return maths::Atan2(x, x.Like(1)); }},
    {Intrinsic::kRsqrt, [](const Real& x) { return 1 / maths::Sqrt(x); }},
    {Intrinsic::kSigmoid, maths::Sigmoid},
};

constexpr std::pair<Intrinsic, Real (*)(const Real&, const Real&)> kBinary[] = {
    {Intrinsic::kPow, maths::Pow},
    {Intrinsic::kAtan2, maths::Atan2},
    {Intrinsic::kHypot, maths::Hypot}};

constexpr std::pair<Intrinsic, Real (*)(const Real&, const maths::Angle&)> kPeriodic[] = {
    {Intrinsic::kSin, maths::Sin}, {Intrinsic::kCos, maths::Cos}, {Intrinsic::kTan, maths::Tan}};

}  // namespace

Expr ExpandMaths(Intrinsic intrinsic, const std::vector<Expr>& args, bool has_fma) {
  if (!has_fma) {
    const Expr formula = ExpandMaths(intrinsic, args, /*has_fma=*/true);
    return formula ? maths::WithoutFma(formula) : formula;
  }
  const Real x(args.front());
  if (x.expr().type().element() != kFloat32 && x.expr().type().element() != kFloat64) return Expr();
  for (const auto& [name, function] : kUnary) {
    if (name == intrinsic) return maths::NameSharedParts(function(x));
  }
  for (const auto& [name, function] : kBinary) {
    if (name == intrinsic) return maths::NameSharedParts(function(x, Real(args.back())));
  }
  for (const auto& [name, function] : kPeriodic) {
    if (name != intrinsic) continue;
    Expr general = maths::NameSharedParts(function(x, maths::ReduceAnyAngle(x)));
    if (x.expr().type().is_vector()) return general;
    const Shortcut usual = ShortcutFor(intrinsic, args.front());
    return IfThenElse(usual.applies, usual.formula, general);
  }
  return Expr();
}

Shortcut ShortcutFor(Intrinsic intrinsic, const Expr& arg) {
  const Real x(arg);
  for (const auto& [name, function] : kPeriodic) {
    if (name == intrinsic)
      return {maths::Abs(x) < maths::SmallAngleLimit(x),
              maths::NameSharedParts(function(x, maths::ReduceSmallAngle(x)))};
  }
  return {};
}

Expr WithFusedProducts(const Expr& formula) {
  using enum Intrinsic;
  return RewriteEach<Binary>(formula, [](const Binary& sum, const Expr& expr) {
    if (!expr.type().is_float() || sum.op > BinaryOp::kSub) return expr;
    const auto as_added = [&](const Expr& term) {
      return sum.op == BinaryOp::kSub ? term * -1 : term;
    };
    if (const Binary* product = AsBinary(sum.a, BinaryOp::kMul))
      return Expr(Call{expr.type(), kMultiplyAdd, {product->a, product->b, as_added(sum.b)}});
    const Binary* product = AsBinary(sum.b, BinaryOp::kMul);
    return product != nullptr
               ? Expr(Call{expr.type(), kMultiplyAdd, {product->a, as_added(product->b), sum.a}})
               : expr;
  });
}

Expr CorrectedQuotient(const Expr& x, const Expr& y) {
  const Real dividend(x);
  const Real divisor(y);
  const Real quotient = dividend / divisor;
  const maths::Wide back = maths::ExactProduct(quotient, divisor);
  const Real correction = (dividend - back.high - back.low) / divisor;
  // The product's low part underflows for tiny numbers. The second test fails for what is not
  // finite.
  const double least = std::ldexp(1.0, 2 * dividend.fraction_bits() + 3 - dividend.max_exponent());
  const Real smallest = Choose(Abs(dividend) < Abs(divisor), Abs(dividend), Abs(divisor));
  const Expr is_sound =
      And(And(smallest > least, Abs(quotient) > least), Abs(correction) < Abs(quotient));
  return maths::WithoutFma(
      maths::NameSharedParts(Choose(is_sound, quotient + correction, quotient)));
}

}  // namespace tenon
