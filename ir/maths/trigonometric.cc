#include "tenon/ir/maths/trigonometric.h"

#include <array>
#include <cmath>
#include <numbers>
#include <string_view>

#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"

namespace tenon::maths {
namespace {

constexpr long double kPi = std::numbers::pi_v<long double>;

// The hexadecimal digits after the point of pi / 4 and of 2 / pi.
constexpr std::string_view kQuarterPi = "c90fdaa22168c234c4c6628b80dc1cd129024e088a67cc74";
constexpr std::string_view kTwoOverPi =
    "a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424dd2e0"
    "06492eea09d1921cfe1deb1cb129a73ee88235f52ebb4484e99c7026b45f7e413991d639835339f4"
    "9c845f8bbdf9283b1ff897ffde05980fef2f118b5a0a6d1f6d367ecf27cb09b74f463f669e5fea2d"
    "7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b6babf0cfbc209af4361d";

// The `index`th run of `width` bits, as an integer.
double Piece(std::string_view digits, int index, int width) {
  double piece = 0;
  for (int bit = index * width; bit < (index + 1) * width; ++bit) {
    const char digit = digits[bit / 4];
    piece = 2 * piece + ((digit <= '9' ? digit - '0' : digit - 'a' + 10) >> (3 - bit % 4) & 1);
  }
  return piece;
}

double Alternating(int n) { return n % 2 == 0 ? -1 : 1; }

Real SinOfRest(const Real& r) {
  const Real z = r * r;
  return r + r * z * Polynomial(z, r.is_double() ? 8 : 4, [](int n) {
               return Alternating(n) / Factorial(2 * n + 3);
             });
}

Real CosOfRest(const Real& r) {
  const Real z = r * r;
  return 1 + z * Polynomial(z, r.is_double() ? 8 : 5,
                            [](int n) { return Alternating(n) / Factorial(2 * n + 2); });
}

// Whether `whole` modulo `period` is in the upper half.
Expr InUpperHalf(const Real& whole, double period) {
  const Real turns = whole * (1 / period);
  return Negated(turns - Floor(turns) < 0.5);
}

Real SinOf(const Real& quarters, const Real& rest) {
  const Real value = Choose(InUpperHalf(quarters, 2), CosOfRest(rest), SinOfRest(rest));
  return Choose(InUpperHalf(quarters, 4), -value, value);
}

Real OddIn(const Real& x, const Real& at_magnitude) {
  return at_magnitude * CopySign(x.Like(1), x);
}

}  // namespace

double SmallAngleLimit(const Real& x) { return std::ldexp(1.0, x.half_bits()); }

// Takes away pi / 2 in pieces so short that each product is exact.
Angle ReduceSmallAngle(const Real& x) {
  const int width = x.half_bits();
  Real rest = Abs(x);
  const Real quarters = Nearest(rest * static_cast<double>(2 / kPi));
  for (int i = 0; i < 6; ++i)
    rest = rest - quarters * std::ldexp(Piece(kQuarterPi, i, width), 1 - (i + 1) * width);
  return {quarters, rest};
}

// Multiplies by 2 / pi exactly, piece by piece, and drops whole turns as they arise.
Angle ReduceAnyAngle(const Real& x) {
  const int width = x.half_bits();
  const auto [high, low] = Halves(Abs(x));
  std::array<Real, 2> parts = {high, low};
  Real quarters = x.Like(0);
  Wide rest{quarters, quarters};
  // No float is nearer to a multiple of pi / 2 than about 2^-10 of its own precision.
  for (int i = 0; i * width < x.max_exponent() + 2 * x.fraction_bits() + 16; ++i) {
    for (Real& part : parts) {
      part = part * std::ldexp(1.0, -width);
      const Real product = part * Piece(kTwoOverPi, i, width);
      const Wide sum = ExactSum(rest.high, product - 4 * Nearest(product * 0.25));
      const Real whole = Nearest(sum.high);
      quarters = quarters + whole;
      rest = ExactSum(sum.high - whole, sum.low + rest.low);
    }
  }
  const Wide radians = Product(rest, WideLike(x, kPi / 2));
  return {quarters, radians.high + radians.low};
}

Real Sin(const Real& x, const Angle& angle) { return OddIn(x, SinOf(angle.quarters, angle.rest)); }
Real Cos(const Real& /*x*/, const Angle& angle) { return SinOf(angle.quarters + 1, angle.rest); }

Real Tan(const Real& x, const Angle& angle) {
  const Real sin = SinOfRest(angle.rest);
  const Real cos = CosOfRest(angle.rest);
  const Expr is_steep = InUpperHalf(angle.quarters, 2);
  return OddIn(x, Choose(is_steep, -cos, sin) / Choose(is_steep, sin, cos));
}

Real Atan2(const Real& y, const Real& x) {
  const Expr both_infinite = And(Equal(Abs(x), INFINITY), Equal(Abs(y), INFINITY));
  // Scales huge operands down, so that the divisor `rise + run` cannot overflow.
  const Real scale =
      Choose(Abs(x) + Abs(y) > std::ldexp(1.0, x.max_exponent() - 2), 0.125, x.Like(1));
  const Real rise = Choose(both_infinite, 1, Abs(y) * scale);
  const Real run = Choose(both_infinite, 1, Abs(x) * scale);
  // The angle is taken from the nearest multiple of pi / 4.
  constexpr double kTanEighth = std::numbers::sqrt2 - 1;
  const Expr is_steep = rise > run * (1 / kTanEighth);
  const Expr is_diagonal = rise > run * kTanEighth;
  const Real slope = Choose(is_steep, -run, Choose(is_diagonal, rise - run, rise)) /
                     Choose(is_steep, rise, Choose(is_diagonal, rise + run, run));
  const Real t = Choose(Equal(rise + run, 0), 0, slope);
  const Real z = t * t;
  const Real rest = t + t * z * Polynomial(z, x.is_double() ? 19 : 8, [](int n) {
                          return Alternating(n) / (2 * n + 3);
                        });
  const Real octants = Choose(is_steep, 2, Choose(is_diagonal, 1, x.Like(0)));
  const Expr is_left = HasSignBit(x);
  const Wide base =
      Product({Choose(is_left, 4 - octants, octants), x.Like(0)}, WideLike(x, kPi / 4));
  return CopySign(base.high + (Choose(is_left, -rest, rest) + base.low), y);
}

Real Asin(const Real& x) { return Atan2(x, Sqrt((1 - x) * (1 + x))); }
Real Acos(const Real& x) { return Atan2(Sqrt((1 - x) * (1 + x)), x); }

Real Hypot(const Real& x, const Real& y) {
  const Real size = Abs(x) + Abs(y);
  const double limit = std::ldexp(1.0, x.max_exponent() / 3);
  const auto by_size = [&](double if_huge) {
    return Choose(size > limit, if_huge, Choose(size < 1 / limit, 1 / if_huge, x.Like(1)));
  };
  const Real scale = by_size(1 / (limit * limit));
  const Real a = x * scale;
  const Real b = y * scale;
  return Choose(Or(Equal(Abs(x), INFINITY), Equal(Abs(y), INFINITY)), INFINITY,
                Sqrt(a * a + b * b) * by_size(limit * limit));
}

}  // namespace tenon::maths
