#ifndef TENON_IR_MATHS_REAL_H_
#define TENON_IR_MATHS_REAL_H_

#include <type_traits>
#include <utility>

#include "absl/functional/function_ref.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"

namespace tenon::maths {

// A float32 or float64 expression, or a vector of them, for writing formulas. Using a
// value twice repeats no work once NameSharedParts has been through the result.
class Real {
 public:
  explicit Real(Expr expr) : expr_(std::move(expr)) {}

  const Expr& expr() const { return expr_; }
  // A constant of this type.
  Real Like(double value) const { return Real(FloatConstant(expr_.type(), value)); }

  bool is_double() const { return expr_.type().bits == 64; }
  int fraction_bits() const { return is_double() ? 52 : 23; }
  int max_exponent() const { return is_double() ? 1023 : 127; }
  // The product of two numbers of this many bits is exact.
  int half_bits() const { return is_double() ? 26 : 12; }

  // Its bits as a signed integer, and back.
  Expr Bits() const;
  Real FromBits(const Expr& bits) const;

 private:
  Expr expr_;
};

// A Real, or a constant that takes the type of the other operand.
template <class T>
concept Operand = std::is_same_v<T, Real> || std::is_arithmetic_v<T>;

template <Operand A, Operand B>
Expr Apply(BinaryOp op, const A& a, const B& b) {
  if constexpr (!std::is_same_v<A, Real>) {
    return Apply(op, b.Like(a), b);
  } else if constexpr (!std::is_same_v<B, Real>) {
    return Apply(op, a, a.Like(b));
  } else {
    return Expr(Binary{op, a.expr(), b.expr()});
  }
}

Real operator+(const Operand auto& a, const Operand auto& b) {
  return Real(Apply(BinaryOp::kAdd, a, b));
}
Real operator-(const Operand auto& a, const Operand auto& b) {
  return Real(Apply(BinaryOp::kSub, a, b));
}
Real operator*(const Operand auto& a, const Operand auto& b) {
  return Real(Apply(BinaryOp::kMul, a, b));
}
Real operator/(const Operand auto& a, const Operand auto& b) {
  return Real(Apply(BinaryOp::kDiv, a, b));
}
Expr operator<(const Operand auto& a, const Operand auto& b) { return Apply(BinaryOp::kLt, a, b); }
Expr operator>(const Operand auto& a, const Operand auto& b) { return Apply(BinaryOp::kGt, a, b); }
Expr Equal(const Real& a, const Operand auto& b) { return Apply(BinaryOp::kEq, a, b); }
inline Real operator-(const Real& a) { return a * -1; }

Real Choose(const Expr& condition, const Real& if_true, const Real& if_false);
inline Real Choose(const Expr& condition, double if_true, const Real& if_false) {
  return Choose(condition, if_false.Like(if_true), if_false);
}

Real Abs(const Real& x);
Real Sqrt(const Real& x);
Real Floor(const Real& x);
Real Nearest(const Real& x);
Real CopySign(const Real& magnitude, const Real& sign);
Expr HasSignBit(const Real& x);
// NaN stays NaN.
Real Clamp(const Real& x, double limit);

// For a constant count.
Expr ShiftLeft(const Expr& bits, int count);
Expr ShiftRight(const Expr& bits, int count);

// The sum of coefficient(n) * x^n for n below `terms`.
Real Polynomial(const Real& x, int terms, absl::FunctionRef<double(int)> coefficient);
double Factorial(int n);

// The unevaluated sum of two numbers, which has about twice their precision.
struct Wide {
  Real high;
  Real low;
};

Wide WideLike(const Real& like, long double value);
// Splits `x` into two parts of about half_bits() each.
Wide Halves(const Real& x);
Wide ExactSum(const Real& a, const Real& b);
Wide ExactProduct(const Real& a, const Real& b);
Wide Sum(const Wide& a, const Wide& b);
Wide Product(const Wide& a, const Wide& b);

// Binds each part that `formula` uses more than once in a Let.
Expr NameSharedParts(const Real& formula);
// Has each ExactProduct multiply halves, for a machine that promises no fused multiply-add.
// Requires: shared parts that are named.
Expr WithoutFma(const Expr& formula);

}  // namespace tenon::maths

#endif  // TENON_IR_MATHS_REAL_H_
