#include "tenon/analysis/arith/interval.h"

#include <algorithm>

#include "tenon/ir/scalar.h"

namespace tenon {
namespace {

using Wide = __int128;

// Maps the infinities beyond int64, so that they stay infinite under multiplication.
Wide Widen(int64_t end) {
  constexpr Wide kBeyond = Wide{1} << 65;
  return end == Interval::kInfinity ? kBeyond : end == Interval::kMinusInfinity ? -kBeyond : end;
}

Wide Product(int64_t a, int64_t b) {
  const auto infinite = [](int64_t end) { return Widen(end) != end; };
  if (infinite(a) || infinite(b))
    return Widen(Interval::kInfinity) * ((a > 0) - (a < 0)) * ((b > 0) - (b < 0));
  return Wide{a} * b;
}

// Rounds outward: a low end never saturates to plus infinity.
Interval Saturate(Wide low, Wide high) {
  return {static_cast<int64_t>(
              std::clamp<Wide>(low, Interval::kMinusInfinity, Interval::kInfinity - 1)),
          static_cast<int64_t>(
              std::clamp<Wide>(high, Interval::kMinusInfinity + 1, Interval::kInfinity))};
}

}  // namespace

Interval Interval::OfType(DataType type) {
  if (type.element() == kUInt64) return {0, kInfinity};
  return {Scalar::Lowest(type.element()).ToInt(), Scalar::Highest(type.element()).ToInt()};
}

bool Interval::FitsIn(DataType type) const {
  const Interval all = OfType(type);
  return has_low() && has_high() && low >= all.low && high <= all.high;
}

Interval operator+(const Interval& a, const Interval& b) {
  const Interval sum = Saturate(Wide{a.low} + b.low, Wide{a.high} + b.high);
  return {a.has_low() && b.has_low() ? sum.low : Interval::kMinusInfinity,
          a.has_high() && b.has_high() ? sum.high : Interval::kInfinity};
}

Interval operator*(const Interval& a, const Interval& b) {
  const auto [low, high] = std::minmax({Product(a.low, b.low), Product(a.low, b.high),
                                        Product(a.high, b.low), Product(a.high, b.high)});
  return Saturate(low, high);
}

Interval Hull(const Interval& a, const Interval& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Interval Intersection(const Interval& a, const Interval& b) {
  const Interval both{std::max(a.low, b.low), std::min(a.high, b.high)};
  return both.low <= both.high ? both : a;
}

Interval FloorQuotients(const Interval& a, const Interval& b) {
  if (b.low < 0) return Hull(Hull(a, a * Interval::Point(-1)), Interval::Point(0));
  const int64_t least = std::max<int64_t>(b.low, 1);
  const int64_t most = std::max(b.high, least);
  const Interval quotients{
      a.has_low() ? FloorQuotient(a.low, a.low < 0 ? least : most) : a.low,
      a.has_high() ? FloorQuotient(a.high, a.high < 0 ? most : least) : a.high};
  return b.low == 0 ? Hull(quotients, Interval::Point(0)) : quotients;
}

Interval FloorRemainders(const Interval& a, const Interval& b) {
  const Interval all =
      Hull({(b + Interval::Point(1)).low, (b + Interval::Point(-1)).high}, Interval::Point(0));
  const Interval signed_as_divisor{b.low >= 0 ? 0 : all.low, b.high <= 0 ? 0 : all.high};
  return a.low >= 0 && b.low >= 0 ? Intersection(signed_as_divisor, {0, a.high})
                                  : signed_as_divisor;
}

int64_t FloorQuotient(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
int64_t FloorRemainder(int64_t a, int64_t b) { return a % b < 0 ? a % b + b : a % b; }

}  // namespace tenon
