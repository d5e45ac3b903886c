#include "tenon/ir/maths/exponential.h"

#include <cmath>
#include <numbers>
#include <span>

#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"

namespace tenon::maths {
namespace {

constexpr long double kLn2 = std::numbers::ln2_v<long double>;
constexpr long double kLn10 = std::numbers::ln10_v<long double>;

// ln 2 in two parts, the first so short that an exponent times it is exact.
Wide ShortLn2(const Real& like) {
  const long double high =
      std::ldexp(std::floor(std::ldexp(kLn2, like.half_bits())), -like.half_bits());
  return {like.Like(static_cast<double>(high)), like.Like(static_cast<double>(kLn2 - high))};
}

// e^x = 2^exponent * (1 + linear + rest), where `linear` is exact and at most about 0.35.
struct SplitExp {
  Expr exponent;
  Real linear;
  Real rest;
};

// Beyond this, e^x is zero or infinite.
double ExpLimit(const Real& x) { return x.is_double() ? 760 : 110; }

SplitExp SplitOffExponent(const Wide& x) {
  const Real clamped = Clamp(x.high, ExpLimit(x.high));
  // Adding `shifter` rounds to an integer, and leaves that integer in the low bits.
  const Real shifter = clamped.Like(std::ldexp(1.5, clamped.fraction_bits()));
  const Real shifted = clamped * std::numbers::log2e + shifter;
  const Real k = shifted - shifter;
  const Wide ln2 = ShortLn2(k);
  const Real linear = clamped - k * ln2.high;
  const Real low = Choose(Equal(clamped, x.high), x.low, k.Like(0)) - k * ln2.low;
  const Real r = linear + low;
  const Real series =
      Polynomial(r, r.is_double() ? 12 : 6, [](int n) { return 1 / Factorial(n + 2); });
  return {shifted.Bits() - shifter.Bits(), linear, low + r * r * series};
}

Real PowerOfTwo(const Real& like, const Expr& exponent) {
  return like.FromBits(ShiftLeft(exponent + like.max_exponent(), like.fraction_bits()));
}

// e^x * 2^shift. It is rounded just once, so a result that can be exact is.
Real ScaledExp(const Wide& x, int shift = 0) {
  const auto [exponent, linear, rest] = SplitOffExponent(x);
  const Real sum = 1 + linear;
  const Real significand = sum + ((1 - sum + linear) + rest);
  // Scales in two steps, as 2^exponent alone may be out of range.
  const Expr half = ShiftRight(exponent, 1);
  return significand * PowerOfTwo(sum, half) * PowerOfTwo(sum, exponent - half + shift);
}

Wide Exactly(const Real& x) { return {x, x.Like(0)}; }

// A minimax fit of (e^r - 1 - r) / r^2, for r up to ln 2 / 2.
constexpr double kExpSingle[] = {0.499999934, 0.166665205, 0.0416683899, 0.0083687357,
                                 0.00138145598};

// Some processors are slow at a product that underflows, as exp of a masked attention score would.
// So the exponent is biased to be 0 where the result is zero, which makes the scale factors zero.
constexpr int kExpBias = 151;
constexpr double kSingleExpLimit = kExpBias * std::numbers::ln2;

struct SingleSplit {
  Real significand;
  Real exponent;
  Expr biased_exponent;  // In the low bits.
};

// The significand comes multiplied by 2^scale.
SingleSplit SplitSingleExp(const Real& x, int scale) {
  const Real shifter = x.Like(std::ldexp(1.5, x.fraction_bits()) + kExpBias);
  const Real shifted = x * std::numbers::log2e + shifter;
  const Real k = shifted - shifter;
  const Wide ln2 = ShortLn2(k);
  const Real r = x - k * ln2.high - k * ln2.low;
  const auto coefficient = [&](int n) { return std::ldexp(n < 2 ? 1 : kExpSingle[n - 2], scale); };
  return {Polynomial(r, 2 + std::size(kExpSingle), coefficient), k, shifted.Bits()};
}

// The float32 exp, which kernels use most, in half the operations of ScaledExp.
Real SingleExp(const Real& x) {
  // The scale makes up for the rest of the two powers' biases.
  const SingleSplit split =
      SplitSingleExp(Clamp(x, kSingleExpLimit), 2 * x.max_exponent() - kExpBias);
  const Expr half = ShiftLeft(ShiftRight(split.biased_exponent, 1), x.fraction_bits());
  return split.significand * x.FromBits(half) *
         x.FromBits(ShiftLeft(split.biased_exponent, x.fraction_bits()) - half);
}

// x = 2^exponent * (1 + fraction), with the second factor between the roots of 1/2 and 2.
struct SplitLog {
  Real exponent;
  Real fraction;
};

SplitLog SplitOffFraction(const Real& x) {
  const int boost = x.fraction_bits() + 1;
  const Expr is_subnormal = x < std::ldexp(1.0, 1 - x.max_exponent());
  const Expr bits = Choose(is_subnormal, x * std::ldexp(1.0, boost), x).Bits();
  const Expr exponent =
      ShiftRight(bits - x.Like(std::numbers::sqrt2 / 2).Bits(), x.fraction_bits());
  return {Real(CastTo(x.expr().type(), exponent)) - Choose(is_subnormal, boost, x.Like(0)),
          x.FromBits(bits - ShiftLeft(exponent, x.fraction_bits())) - 1};
}

// ln(1 + f) is 2 atanh(s) for s = f / (2 + f). This is that series over s^(2 * first + 1), from
// term `first` on.
Real AtanhSeries(const Real& s_squared, int first) {
  return Polynomial(s_squared, s_squared.is_double() ? 10 : 4,
                    [&](int n) { return 2.0 / (2 * (n + first) + 1); });
}

Real LogOfFraction(const Real& f) {
  const Real s = f / (2 + f);
  const Real z = s * s;
  return f - s * (f - z * AtanhSeries(z, 1));
}

// Requires: a positive, finite x.
Wide WideLog(const Real& x) {
  const auto [exponent, f] = SplitOffFraction(x);
  const Wide divisor = ExactSum(f.Like(2), f);
  const Real quotient = f / divisor.high;
  const Wide back = Product(Exactly(quotient), divisor);
  const Wide s{quotient, (f - back.high - back.low) / divisor.high};
  const Wide z = Product(s, s);
  const Wide series = Sum(WideLike(x, 2.0L / 3), Exactly(z.high * AtanhSeries(z.high, 2)));
  const Wide ln2 = ShortLn2(x);
  return Sum(ExactSum(exponent * ln2.high, exponent * ln2.low),
             Sum({2 * s.high, 2 * s.low}, Product(Product(s, z), series)));
}

Real WithLogsLimits(const Real& x, const Real& ordinary) {
  return Choose(Equal(x, 0), -INFINITY, Choose(x < 0, NAN, Choose(x < INFINITY, ordinary, x)));
}

// A minimax fit of log2(erfc(x)) / x, up to 4, where erf rounds to 1.
constexpr double kLog2Erfc[] = {-1.62790704,     -0.918444693,  -0.148321569,   0.0278522111,
                                -0.000265117444, -0.0018281599, 0.000557350286, -5.97532453e-05};
// A minimax fit of (2^r - 1) / r, for r up to 1/2.
constexpr double kExp2LessOne[] = {0.693147182,   0.240226492,   0.0555036739,
                                   0.00961831119, 0.00133873918, 0.000153818939};

// The polynomial with these coefficients, the constant first.
Real Fitted(const Real& x, std::span<const double> fit) {
  return Polynomial(x, fit.size(), [&](int n) { return fit[n]; });
}

// Computes 1 - 2^(k + r), which is as accurate near zero as elsewhere, and needs no second formula.
Real SingleErf(const Real& x) {
  const Real size = Abs(x);
  const Real a = Choose(size > 4, 4, size);
  const Real power = a * Fitted(a, kLog2Erfc);
  const Real shifter = x.Like(std::ldexp(1.5, x.fraction_bits()) + x.max_exponent());
  const Real shifted = power + shifter;
  const Real r = power - (shifted - shifter);
  const Real scale = x.FromBits(ShiftLeft(shifted.Bits(), x.fraction_bits()));
  return CopySign(1 - scale - scale * r * Fitted(r, kExp2LessOne), x);
}

// A least-squares fit of erfc(x) = e^(-x^2) * t * P(t - 3/4), with t = 1/x, from 1 to where erf
// rounds to 1.
constexpr double kErfcDouble[] = {
    0.46817959203854038,   -0.16908097778547388,  0.019347872628707337,  0.04029319974183001,
    -0.05046573525622297,  0.037688720156107498,  -0.018116937495671648, 0.0005607981638605823,
    0.011128898029764672,  -0.016226859375702455, 0.015772333663309705,  -0.011603845846218706,
    0.0056238122133999326, 0.0006090054614534406, -0.004915212485897223, 0.0062289286584431614,
    -0.012069895977948738, 0.014972579044173389,  0.0069487413317608504};

}  // namespace

Real Exp(const Real& x) { return x.is_double() ? ScaledExp(Exactly(x)) : SingleExp(x); }

Scaled UnscaledExp(const Real& x) {
  const SingleSplit split = SplitSingleExp(Choose(x > kSingleExpLimit, kSingleExpLimit, x), 0);
  return {split.significand.expr(), split.exponent.expr(), x < -kSingleExpLimit};
}

Real Exp2(const Real& x) { return ScaledExp(Product(Exactly(x), WideLike(x, kLn2))); }
Real Exp10(const Real& x) { return ScaledExp(Product(Exactly(x), WideLike(x, kLn10))); }

Real Sigmoid(const Real& x) {
  const Real small = Exp(-Abs(x));
  return Choose(x > 0, 1, small) / (1 + small);
}

Real Log(const Real& x) {
  const auto [exponent, fraction] = SplitOffFraction(x);
  const Wide ln2 = ShortLn2(x);
  return WithLogsLimits(x, exponent * ln2.high + (LogOfFraction(fraction) + exponent * ln2.low));
}

Real Log2(const Real& x) {
  const auto [exponent, fraction] = SplitOffFraction(x);
  return WithLogsLimits(x, exponent + LogOfFraction(fraction) * std::numbers::log2e);
}

Real Log10(const Real& x) {
  const Wide result = Product(WideLog(x), WideLike(x, 1 / kLn10));
  return WithLogsLimits(x, result.high + result.low);
}

Real Log1p(const Real& x) {
  const Real sum = 1 + x;
  const Expr has_rounded = And(sum > 0, sum < std::ldexp(1.0, x.fraction_bits()));
  return Choose(Equal(sum, 1), x, Log(sum) + Choose(has_rounded, (x - (sum - 1)) / sum, x.Like(0)));
}

Real Pow(const Real& x, const Real& y) {
  const Real base = Abs(x);
  const Wide power = Product(WideLog(base), Exactly(y));
  const Expr is_ordinary = And(base > 0, base < INFINITY);
  const Real magnitude = ScaledExp(
      {Choose(is_ordinary, power.high, Choose(Equal(base, 0), -INFINITY, base) * y), power.low});
  const Expr is_whole = Equal(Floor(y), y);
  const Expr is_odd = And(is_whole, Floor(y * 0.5) < y * 0.5);
  const Expr is_one =
      Or(Or(Equal(y, 0), Equal(x, 1)), And(Equal(base, 1), Equal(Abs(y), INFINITY)));
  const Expr is_complex = And(And(x < 0, is_ordinary), Negated(is_whole));
  return Choose(is_one, 1,
                Choose(is_complex, NAN, Choose(And(HasSignBit(x), is_odd), -magnitude, magnitude)));
}

Real Sinh(const Real& x) {
  const Real a = Abs(x);
  const Real half = ScaledExp(Exactly(a), -1);
  const Real z = a * a;
  const Real series =
      Polynomial(z, x.is_double() ? 9 : 5, [](int n) { return 1 / Factorial(2 * n + 3); });
  return CopySign(Choose(a < 1, a + a * z * series, half - 0.25 / half), x);
}

Real Cosh(const Real& x) {
  const Real half = ScaledExp(Exactly(Abs(x)), -1);
  return half + 0.25 / half;
}

Real Tanh(const Real& x) {
  const Real a = Abs(x);
  const auto [exponent, linear, rest] = SplitOffExponent(Exactly(2 * a));
  const Real scale = PowerOfTwo(x, exponent);
  const Real exp_less_one = (scale - 1 + scale * linear) + scale * rest;
  return CopySign(Choose(a > 20, 1, exp_less_one / (exp_less_one + 2)), x);
}

Real Asinh(const Real& x) {
  const Real a = Abs(x);
  const Expr is_huge = a > std::ldexp(1.0, x.fraction_bits());
  const Real log = Log1p(Choose(is_huge, a, a + a * a / (1 + Sqrt(1 + a * a))));
  return CopySign(Choose(is_huge, log + std::numbers::ln2, log), x);
}

Real Acosh(const Real& x) {
  const Real t = x - 1;
  const Expr is_huge = x > std::ldexp(1.0, x.fraction_bits());
  const Real log = Log1p(Choose(is_huge, t, t + Sqrt(t * (t + 2))));
  return Choose(x < 1, NAN, Choose(is_huge, log + std::numbers::ln2, log));
}

Real Atanh(const Real& x) {
  const Real a = Abs(x);
  return Choose(a > 1, NAN,
                CopySign(Choose(Equal(a, 1), INFINITY, 0.5 * Log1p(2 * a / (1 - a))), x));
}

Real Erf(const Real& x) {
  if (!x.is_double()) return SingleErf(x);
  const Real a = Abs(Clamp(x, 6));
  const Real z = a * a;
  // The series without its leading 1, which is added last so that rounding matters less.
  const Real series = Polynomial(z, 18, [](int n) {
    return (n % 2 == 0 ? 2 : -2) * std::numbers::inv_sqrtpi / (Factorial(n) * (2 * n + 1)) -
           (n == 0);
  });
  const Real t = 1 / a;
  const Real erfc = Exp(-z) * t * Fitted(t - 0.75, kErfcDouble);
  return CopySign(Choose(a < 1, a + a * series, 1 - erfc), x);
}

}  // namespace tenon::maths
