#include "tenon/ir/interpreter/rounding_error.h"

#include "tenon/ir/semantics/sums.h"

namespace tenon::interpreter {
namespace {

constexpr double kMathsUlps = 4;
// The error of a GPU's division or square root. Vulkan allows 2.5, and the interpreter rounds too.
constexpr double kGpuUlps = 3;

// At least one last place of the result, since the interpreter rounds too.
double Rounding(const Scalar& result) {
  const double x = std::fabs(result.ToDouble());
  return std::isfinite(x)
             ? Epsilon(result.type()) * x + Scalar::FromBits(result.type(), 1).ToDouble()
             : 0;
}

// A device may take a subnormal number for zero.
Lane Flushed(Lane lane, FloatRules rules) {
  if (!rules.on_gpu || !lane.value.type().is_float()) return lane;
  const double x = std::fabs(lane.value.ToDouble());
  const double least = LeastNormal(AccumulatorType(lane.value.type()));
  if (x < least && (x > 0 || lane.tolerance > 0)) lane.tolerance += least;
  return lane;
}

// How far `function` moves when its operands go to the ends of their tolerances.
template <class Op>
double Spread(Op function, const Lane& a, const Lane& b) {
  if (a.tolerance == 0 && b.tolerance == 0) return 0;
  if (a.tolerance == kUnbounded || b.tolerance == kUnbounded) return kUnbounded;
  const auto at = [&](double da, double db) {
    return Compute(function, Scalar::FromDouble(kFloat64, a.value.ToDouble() + da),
                   Scalar::FromDouble(kFloat64, b.value.ToDouble() + db))
        .ToDouble();
  };
  const double centre = at(0, 0);
  double spread = 0;
  for (const double da : {-a.tolerance, a.tolerance}) {
    for (const double db : {-b.tolerance, b.tolerance}) {
      const double moved = at(da, db);
      if (std::isnan(moved) != std::isnan(centre)) return kUnbounded;
      if (moved != centre && !std::isnan(moved))
        spread = std::max(spread, std::fabs(moved - centre));
    }
  }
  return spread;
}

// `result` with its tolerance. `ulps` is the operation's own error, and counts as at least 1 if the
// operands are inexact, since nearby operands may round the other way.
Lane Rounded(const Scalar& result, double spread, bool has_exact_operands, double ulps,
             FloatRules rules) {
  if (!has_exact_operands) ulps = std::max(ulps, 1.0);
  return Flushed({result, spread + ulps * Rounding(result)}, rules);
}

bool IsExact(const Lane& lane) { return lane.tolerance == 0; }

}  // namespace

double Epsilon(DataType type) { return std::ldexp(1.0, 1 - SignificandBits(type)); }

double LeastNormal(DataType type) {
  return Scalar::FromBits(type, uint64_t{1} << (SignificandBits(type) - 1)).ToDouble();
}

Lane WithTolerance(const Scalar& result, BinaryOp op, const Lane& a, const Lane& b,
                   FloatRules rules) {
  if (!a.value.type().is_float()) return {result, std::max(a.tolerance, b.tolerance)};
  const Lane x = Flushed(a, rules);
  const Lane y = Flushed(b, rules);
  if (IsComparison(op)) {
    const double slack = x.tolerance + y.tolerance;
    const double gap = std::fabs(x.value.ToDouble() - y.value.ToDouble());
    return {result, slack == kUnbounded || (slack > 0 && gap <= slack) ? kUnbounded : 0};
  }
  if (op == BinaryOp::kMin || op == BinaryOp::kMax) {
    // Of two zeros, a reduction may give either.
    const bool may_flip =
        !rules.strict_fp && x.value != y.value && x.value.ToDouble() == y.value.ToDouble();
    return {result, Spread(op, x, y) + (may_flip ? std::numeric_limits<double>::denorm_min() : 0)};
  }
  const bool divides = op >= BinaryOp::kDiv;
  if (divides && y.tolerance > std::fabs(y.value.ToDouble())) return {result, kUnbounded};
  if (op == BinaryOp::kFloorDiv) {
    const Scalar quotient = Compute(BinaryOp::kDiv, a.value, b.value);
    return WithTolerance(result, Intrinsic::kFloor,
                         {{WithTolerance(quotient, BinaryOp::kDiv, a, b, rules)}}, rules);
  }
  return Rounded(result, Spread(op, x, y), IsExact(x) && IsExact(y),
                 op == BinaryOp::kDiv && rules.on_gpu ? kGpuUlps : 0, rules);
}

Lane WithTolerance(const Scalar& result, Intrinsic intrinsic, std::span<const Lane> operands,
                   FloatRules rules) {
  const Lane a = Flushed(operands[0], rules);
  const Lane b = Flushed(operands[operands.size() > 1 ? 1 : 0], rules);
  if (!a.value.type().is_float()) return {result, std::max(a.tolerance, b.tolerance)};
  if (IsMultiplyAdd(intrinsic)) {
    const Lane c = Flushed(operands[2], rules);
    const bool is_fused = intrinsic == Intrinsic::kFma && !rules.on_gpu;
    const Scalar product = Compute(BinaryOp::kMul, a.value, b.value);
    if (!is_fused && std::isinf(product.ToDouble())) return {result, kUnbounded};
    return Rounded(result,
                   Spread(BinaryOp::kMul, a, b) + c.tolerance + (is_fused ? 0 : Rounding(product)),
                   is_fused && IsExact(a) && IsExact(b) && IsExact(c), 0, rules);
  }
  double spread = Spread(intrinsic, a, b);
  if (intrinsic == Intrinsic::kSqrt)
    return Rounded(result, spread, IsExact(a), rules.on_gpu ? kGpuUlps : 0, rules);
  // Under strict rules the CPU calls the C library, as the interpreter does.
  if (!IsApproximated(intrinsic) || (rules.strict_fp && !rules.on_gpu)) return {result, spread};
  // The definition's e^-x overflows where the true result is subnormal.
  if (intrinsic == Intrinsic::kSigmoid && result.ToDouble() == 0)
    spread += LeastNormal(result.type());
  return Rounded(result, spread, false, kMathsUlps, rules);
}

Lane CastWithTolerance(const Scalar& result, const Lane& operand, FloatRules rules) {
  const double tolerance = Flushed(operand, rules).tolerance;
  if (result.type().is_float()) return Rounded(result, tolerance, tolerance == 0, 0, rules);
  if (tolerance == 0) return {result};
  const auto at = [&](double delta) {
    return Scalar::FromDouble(result.type(), operand.value.ToDouble() + delta);
  };
  // A cast to bool is not monotonic: an interval with two true ends may still contain zero.
  const bool may_be_zero =
      result.type().is_bool() && std::fabs(operand.value.ToDouble()) <= tolerance;
  const bool is_sure = tolerance != kUnbounded && !may_be_zero && at(-tolerance) == result &&
                       at(tolerance) == result;
  return {result, is_sure ? 0 : kUnbounded};
}

Lane ChosenBy(const Lane& condition, Lane chosen) {
  if (condition.tolerance > 0) chosen.tolerance = kUnbounded;
  return chosen;
}

}  // namespace tenon::interpreter
