

#include "tenon/analysis/digits.h"

#include <cstddef>
#include <cstdint>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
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

Digit ReadDigit(const Expr& expr) {
  const Binary* quotient = AsBinary(expr, BinaryOp::kFloorDiv);
  const Binary* part = quotient != nullptr ? quotient : AsBinary(expr, BinaryOp::kFloorMod);
  const int64_t divisor = part != nullptr ? AsInt(part->b).value_or(0) : 0;
  if (divisor <= 0) return {expr};
  Digit digit = ReadDigit(part->a);
  int64_t place = 0;
  if (__builtin_mul_overflow(digit.start, divisor, &place) || digit.end % place != 0) return {expr};
  (quotient != nullptr ? digit.start : digit.end) = place;
  return digit;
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
      const Binary* rest = AsBinary(digits[i], BinaryOp::kFloorMod);
      const bool is_half = rest != nullptr && !AsInt(rest->b) &&
                           is_known(Expr(Binary{BinaryOp::kFloorDiv, rest->a, rest->b}));
      const Expr whole = is_half && is_fixed_and_nonzero(rest->b)
                             ? rest->a
                             : Covered(ReadDigit(digits[i]).dividend, digits);
      if (!whole.As<Constant>() && !is_known(whole)) digits.push_back(whole);
    }
  }
  return {digits.begin() + given, digits.end()};
}

}  // namespace tenon
