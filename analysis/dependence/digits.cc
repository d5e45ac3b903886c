#include "tenon/analysis/dependence/digits.h"

#include <bit>
#include <cstddef>
#include <cstdint>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"

namespace tenon {
namespace {

constexpr int64_t kEndless = 0;

// dividend % end // start
struct Digit {
  Expr dividend;
  int64_t start = 1;
  int64_t end = kEndless;
};

// Rewrites a right shift as `//` and a low mask as `%`. Anything else is returned unchanged.
Expr AsDivision(const Expr& expr) {
  const auto* call = expr.As<Call>();
  const int64_t bits =
      call != nullptr && call->args.size() == 2 ? AsInt(call->args[1]).value_or(-1) : -1;
  if (bits < 0 || expr.type() != kInt64) return expr;
  if (call->callee == Intrinsic::kShiftRight && bits < 62)
    return FloorDiv(call->args[0], Index(int64_t{1} << bits));
  const bool is_mask = call->callee == Intrinsic::kBitwiseAnd && bits < INT64_MAX &&
                       std::has_single_bit<uint64_t>(bits + 1);
  return is_mask ? FloorMod(call->args[0], Index(bits + 1)) : expr;
}

Digit ReadDigit(const Expr& original) {
  const Expr expr = AsDivision(original);
  const Binary* quotient = AsBinary(expr, BinaryOp::kFloorDiv);
  const Binary* part = quotient != nullptr ? quotient : AsBinary(expr, BinaryOp::kFloorMod);
  const int64_t divisor = part != nullptr ? AsInt(part->b).value_or(0) : 0;
  if (divisor <= 0) return {original};
  Digit digit = ReadDigit(part->a);
  int64_t place = 0;
  if (__builtin_mul_overflow(digit.start, divisor, &place) || digit.end % place != 0)
    return {original};
  (quotient != nullptr ? digit.start : digit.end) = place;
  return digit;
}

bool IsFactor(const Expr& factor, const Expr& product) {
  const Binary* parts = AsBinary(product, BinaryOp::kMul);
  return StructurallyEqual(factor, product) ||
         (parts != nullptr && (IsFactor(factor, parts->a) || IsFactor(factor, parts->b)));
}

// What has the value of `dividend % divisor`: f % (m * n) % n is f % n.
Expr Remainder(const Expr& dividend, const Expr& divisor) {
  const Binary* inner = AsBinary(dividend, BinaryOp::kFloorMod);
  return inner != nullptr && IsFactor(divisor, inner->b)
             ? Remainder(inner->a, divisor)
             : Expr(Binary{BinaryOp::kFloorMod, dividend, divisor});
}

// The dividend, or as much of its low end as the digits cover.
Expr Covered(const Expr& dividend, const std::vector<Expr>& digits) {
  int64_t known = 1;
  for (int64_t before = 0; before != known;) {
    before = known;
    for (const Expr& expr : digits) {
      const Digit digit = ReadDigit(expr);
      if (!StructurallyEqual(digit.dividend, dividend) || known % digit.start != 0 ||
          digit.end % known != 0)
        continue;
      if (digit.end == kEndless) return dividend;
      known = digit.end;
    }
  }
  return FloorMod(dividend, IntConstant(dividend.type(), known));
}

}  // namespace

std::vector<Expr> DividendsDeterminedBy(std::vector<Expr> digits,
                                        absl::FunctionRef<bool(const Expr&)> is_fixed_and_nonzero) {
  const auto is_known = [&](const Expr& expr) {
    return absl::c_any_of(digits,
                          [&](const Expr& digit) { return StructurallyEqual(digit, expr); });
  };
  const size_t given = digits.size();
  for (size_t before = 0; before != digits.size();) {
    before = digits.size();
    for (size_t i = 0; i < before; ++i) {
      const Binary* quotient = AsBinary(digits[i], BinaryOp::kFloorDiv);
      const bool has_rest = quotient != nullptr &&
                            (is_known(Remainder(quotient->a, quotient->b)) ||
                             is_known(Expr(Binary{BinaryOp::kFloorMod, quotient->a, quotient->b})));
      const bool is_whole = has_rest && !is_known(quotient->a) && is_fixed_and_nonzero(quotient->b);
      const Expr whole = is_whole ? quotient->a : Covered(ReadDigit(digits[i]).dividend, digits);
      if (!whole.As<Constant>() && !is_known(whole)) digits.push_back(whole);
    }
  }
  return {digits.begin() + given, digits.end()};
}

}  // namespace tenon
