#include "tenon/ir/interpreter/rounding_error.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "tenon/ir/data_type.h"

namespace tenon::interpreter {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
constexpr double kMathsUlps = 4;
// Vulkan allows 2.5, and the interpreter rounds too.
constexpr double kDivisionUlps = 3;

// Twice the unit of rounding: the interpreter rounds too.
double Epsilon(DataType type) { return std::ldexp(1.0, 1 - SignificandBits(type)); }

double Rounding(const Scalar& result) {
  const double x = std::fabs(result.ToDouble());
  return std::isfinite(x)
             ? Epsilon(result.type()) * x + Scalar::FromBits(result.type(), 1).ToDouble()
             : 0;
}

double LeastNormal(DataType type) {
  return Scalar::FromBits(type, uint64_t{1} << (SignificandBits(type) - 1)).ToDouble();
}

double Magnitude(const Lane& lane) {
  const double x = std::fabs(lane.value.ToDouble());
  return lane.additions > 0 ? lane.magnitude : std::isfinite(x) ? x : 0;
}

// How far `function` moves when its operands go to the ends of their tolerances.
template <class Op>
double Spread(Op function, const Lane& a, const Lane& b) {
  if (a.Tolerance() == 0 && b.Tolerance() == 0) return 0;
  if (a.Tolerance() == kUnbounded || b.Tolerance() == kUnbounded) return kUnbounded;
  const auto at = [&](double da, double db) {
    return Compute(function, Scalar::FromDouble(kFloat64, a.value.ToDouble() + da),
                   Scalar::FromDouble(kFloat64, b.value.ToDouble() + db))
        .ToDouble();
  };
  const double centre = at(0, 0);
  double spread = 0;
  for (const double da : {-a.Tolerance(), a.Tolerance()}) {
    for (const double db : {-b.Tolerance(), b.Tolerance()}) {
      const double moved = at(da, db);
      if (std::isnan(moved) != std::isnan(centre)) return kUnbounded;
      if (moved != centre && !std::isnan(moved))
        spread = std::max(spread, std::fabs(moved - centre));
    }
  }
  return spread;
}

Lane Product(const Scalar& result, const Lane& a, const Lane& b) {
  Lane product{result, Spread(BinaryOp::kMul, a, b) + Rounding(result), 0, 0, 1, 1};
  for (const Lane* factor : {&a, &b}) {
    const double x = std::fabs(factor->value.ToDouble());
    product.growth *= factor->growth > 0 ? factor->growth : std::max(x, 1.0);
    product.decay *= factor->growth > 0 ? factor->decay : x > 0 ? std::min(x, 1.0) : 1;
  }
  if (a.growth == 0 && b.growth == 0) return product;
  // Another order of three or more factors could overflow, or underflow.
  const DataType type = result.type();
  const double least_normal = LeastNormal(type);
  if (product.decay < least_normal) product.inherited += least_normal * product.growth;
  if (product.growth > Scalar::Highest(type).ToDouble()) product.inherited = kUnbounded;
  return product;
}

}  // namespace

double Lane::Tolerance() const {
  if (additions == 0) return inherited;
  // Another order could overflow.
  if (magnitude > Scalar::Highest(value.type()).ToDouble()) return kUnbounded;
  return inherited + additions * Epsilon(value.type()) * magnitude;
}

Lane WithTolerance(const Scalar& result, BinaryOp op, const Lane& a, const Lane& b) {
  if (!a.value.type().is_float()) return {result, std::max(a.inherited, b.inherited)};
  const double gap = std::fabs(a.value.ToDouble() - b.value.ToDouble());
  if (IsComparison(op)) {
    const double slack = a.Tolerance() + b.Tolerance();
    return {result, slack > 0 && gap <= slack ? kUnbounded : 0};
  }
  switch (op) {
    case BinaryOp::kAdd:
    case BinaryOp::kSub:
      return {result, a.inherited + b.inherited, Magnitude(a) + Magnitude(b),
              a.additions + b.additions + 1};
    case BinaryOp::kMin:
    case BinaryOp::kMax:
      // Which NaN a reordered reduction keeps is unspecified.
      if (std::isnan(a.value.ToDouble()) || std::isnan(b.value.ToDouble()))
        return {result, kUnbounded};
      return {result, Spread(op, a, b)};
    case BinaryOp::kMul:
      return Product(result, a, b);
    default:
      if (b.Tolerance() > std::fabs(b.value.ToDouble())) return {result, kUnbounded};
      return {result, Spread(op, a, b) + kDivisionUlps * Rounding(result)};
  }
}

Lane WithTolerance(const Scalar& result, Intrinsic intrinsic, const Lane& a, const Lane& b) {
  if (!a.value.type().is_float()) return {result, std::max(a.inherited, b.inherited)};
  const bool exact = !result.type().is_float() || intrinsic == Intrinsic::kAbs ||
                     intrinsic == Intrinsic::kCopysign ||
                     (intrinsic >= Intrinsic::kFloor && intrinsic <= Intrinsic::kRound);
  // The definition's e^-x overflows where the true result is subnormal.
  if (intrinsic == Intrinsic::kSigmoid && result.ToDouble() == 0)
    return {result, Spread(intrinsic, a, b) + LeastNormal(result.type())};
  return {result, Spread(intrinsic, a, b) + (exact ? 0 : kMathsUlps * Rounding(result))};
}

Lane CastWithTolerance(const Scalar& result, const Lane& operand) {
  const double tolerance = operand.Tolerance();
  if (tolerance == 0) return {result};
  if (result.type().is_float()) return {result, tolerance + Rounding(result)};
  const auto at = [&](double delta) {
    return Scalar::FromDouble(result.type(), operand.value.ToDouble() + delta);
  };
  return {result, at(-tolerance) == result && at(tolerance) == result ? 0 : kUnbounded};
}

Lane ChosenBy(const Lane& condition, Lane chosen) {
  if (condition.inherited > 0) chosen.inherited = kUnbounded;
  return chosen;
}

}  // namespace tenon::interpreter
