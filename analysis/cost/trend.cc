#include "tenon/analysis/cost/trend.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

constexpr Slope kIrregular{NAN, NAN};

double Apply(BinaryOp op, double a, double b) {
  switch (op) {
    case BinaryOp::kAdd:
      return a + b;
    case BinaryOp::kSub:
      return a - b;
    case BinaryOp::kMul:
      return a * b;
    case BinaryOp::kDiv:
    case BinaryOp::kFloorDiv:
      return b == 0 ? 0 : std::floor(a / b);
    case BinaryOp::kMod:
    case BinaryOp::kFloorMod:
      return b == 0 ? 0 : a - b * std::floor(a / b);
    default:
      return Compute(op, Scalar::FromDouble(kFloat64, a), Scalar::FromDouble(kFloat64, b))
          .ToDouble();
  }
}

Slope Scaled(const Slope& slope, double factor) {
  return {slope.step * factor, slope.average * factor, slope.period};
}

Slope Sum(const Slope& a, const Slope& b) {
  return {a.step + b.step, a.average + b.average, std::min(a.period, b.period)};
}

Slope Divided(const Slope& a, double divisor, bool wants_remainder) {
  const double rest = std::fmod(a.step, divisor);
  const double period = rest == 0 ? a.period : std::min(a.period, std::abs(divisor / rest));
  return wants_remainder ? Slope{rest, 0, period}
                         : Slope{(a.step - rest) / divisor, a.average / divisor, period};
}

Slope SlopeOf(BinaryOp op, const Trend& a, const Trend& b, int depth) {
  if (!a.VariesWith(depth) && !b.VariesWith(depth)) return {};
  if (op == BinaryOp::kAdd || op == BinaryOp::kSub)
    return Sum(a.Along(depth), Scaled(b.Along(depth), op == BinaryOp::kAdd ? 1 : -1));
  if (op == BinaryOp::kMul && !a.VariesWith(depth)) return Scaled(b.Along(depth), a.typical);
  if (b.VariesWith(depth) || op > BinaryOp::kFloorMod) return kIrregular;
  if (op == BinaryOp::kMul) return Scaled(a.Along(depth), b.typical);
  return Divided(a.Along(depth), b.typical, op == BinaryOp::kMod || op == BinaryOp::kFloorMod);
}

}  // namespace

double TypicalSizes::Of(const Expr& size) const {
  if (const std::optional<int64_t> value = AsInt(size)) return *value;
  if (const auto* cast = size.As<Cast>()) return Of(cast->value);
  if (const auto* binary = size.As<Binary>(); binary != nullptr && !IsLogical(binary->op))
    return Apply(binary->op, Of(binary->a), Of(binary->b));
  const auto given = size.As<Variable>() ? by_name.find(size.As<Variable>()->name) : by_name.end();
  return given != by_name.end() ? given->second : otherwise;
}

bool TypicalSizes::Covers(const Expr& size) const {
  return IsPure(size) &&
         absl::c_all_of(VarsOf(size), [&](const Var& var) { return by_name.contains(var.name()); });
}

Trend Trend::Counter(int depth, const Trend& first, double trips) {
  Trend count{std::floor((trips - 1) / 2)};
  if (depth < kMaxDepth) {
    count.loops = uint64_t{1} << depth;
    count.slopes.resize(depth + 1);
    count.slopes[depth] = {1, 1};
  }
  return Of(BinaryOp::kAdd, first, count);
}

Trend Trend::Of(BinaryOp op, const Trend& a, const Trend& b) {
  // A clamp has no effect away from the edges.
  if (op == BinaryOp::kMin || op == BinaryOp::kMax)
    return (a.typical <= b.typical) == (op == BinaryOp::kMin) ? a : b;
  if (IsLogical(op))
    return {op == BinaryOp::kAnd ? a.typical * b.typical : a.typical + b.typical,
            a.loops | b.loops};
  Trend result{Apply(op, a.typical, b.typical), a.loops | b.loops};
  for (int depth = 0; depth < std::bit_width(result.loops); ++depth)
    result.slopes.push_back(SlopeOf(op, a, b, depth));
  return result;
}

Slope Trend::Along(int depth) const {
  return !VariesWith(depth) ? Slope() : depth < slopes.size() ? slopes[depth] : kIrregular;
}

}  // namespace tenon
