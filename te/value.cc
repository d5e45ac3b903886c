#include "tenon/te/value.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/visit.h"

namespace tenon::te {
namespace {

// The type in which two operands meet.
DataType CommonType(const Value& a, const Value& b) {
  const DataType x = a.dtype();
  const DataType y = b.dtype();
  if (a.is_literal() && b.is_literal()) return x.is_float() || y.is_float() ? kFloat64 : kInt64;
  if (x == y) return x;
  if (x.is_float() != y.is_float()) return x.is_float() ? x : y;
  if (x.is_bool() || y.is_bool()) return x.is_bool() ? y : x;
  if (a.is_literal() || b.is_literal()) return a.is_literal() ? y : x;
  if (x.is_float() && x.bits == y.bits) return kFloat32;
  if (x.kind == y.kind || x.is_float()) return x.bits > y.bits ? x : y;
  // A signed type that holds both, where there is one.
  const DataType is_signed = x.is_signed() ? x : y;
  const int bits = std::max<int>(is_signed.bits, 2 * (x.is_signed() ? y : x).bits);
  return {TypeKind::kInt, static_cast<uint8_t>(std::min(bits, 64))};
}

Value AsLiteral(const Scalar& number) {
  if (number.type().is_bool()) return number.ToInt() != 0;
  return number.type().is_float() ? Value(number.ToDouble()) : Value(number.ToInt());
}

Value FirstMistake(const Values& values) { return Value::Mistake(StatusOf(values)); }

template <class Make>
Value WithCommonType(const Value& a, const Value& b, Make make) {
  const DataType type = CommonType(a, b);
  const Values both = {a.Fitted(type), b.Fitted(type)};
  return StatusOf(both).ok() ? make(both[0].expr(), both[1].expr()) : FirstMistake(both);
}

Value Arithmetic(BinaryOp op, const Value& a, const Value& b) {
  // No type holds both a uint64 and a signed integer.
  const auto meets_uint64 = [](const Value& x, const Value& y) {
    return x.dtype().is_signed() && !x.is_literal() && y.dtype() == kUInt64;
  };
  if (IsComparison(op) && StatusOf({a, b}).ok() && (meets_uint64(a, b) || meets_uint64(b, a)))
    return Value(CompareAcrossSigns(op, a.expr(), b.expr()));
  return WithCommonType(a, b, [&](const Expr& x, const Expr& y) {
    if (IsLogical(op) ? !x.type().is_bool() : x.type().is_bool() && op < BinaryOp::kMin)
      return Value::Mistake(IsLogical(op)
                                ? absl::StrCat("&& and || take bools, not ", x.type().name())
                                : "cast a bool before doing arithmetic on it");
    // Folding `x * 0` would lose a mistake in x, such as a read out of bounds, or an input.
    Expr result = IsPure(x) && IsPure(y) ? Fold(op, x, y) : Expr(Binary{op, x, y});
    return a.is_literal() && b.is_literal() ? AsLiteral(result.As<Constant>()->value)
                                            : Value(result);
  });
}

template <class Make>
Value Choice(const Value& condition, const Value& a, const Value& b, Make make) {
  if (!StatusOf({condition, a, b}).ok()) return FirstMistake({condition, a, b});
  if (condition.dtype() != kBool)
    return Value::Mistake(
        absl::StrCat("a condition must be a bool, not ", condition.dtype().name()));
  // Two C++ numbers would meet in 64 bits.
  const bool are_literals = a.is_literal() && b.is_literal();
  return WithCommonType(
      are_literals ? Value(a.expr()) : a, are_literals ? Value(b.expr()) : b,
      [&](const Expr& x, const Expr& y) { return Value(make(condition.expr(), x, y)); });
}

bool Accepts(Signature signature, DataType type) {
  switch (signature) {
    case Signature::kFloat:
    case Signature::kFloatTest:
      return type.is_float();
    case Signature::kNumber:
      return !type.is_bool();
    case Signature::kBits:
      return !type.is_float();
    default:
      return type.is_integer();
  }
}

}  // namespace

Value::Value(Expr expr) : expr_(std::move(expr)) {
  if (!expr_ || !expr_.type().is_number() || expr_.type().is_vector())
    *this = Mistake("a value must be a scalar number");
}

Value Value::Mistake(absl::Status error) {
  Value mistake(0);
  mistake.status_ = std::move(error);
  return mistake;
}

Value Value::Literal(Expr constant) {
  Value literal(std::move(constant));
  literal.is_literal_ = true;
  return literal;
}

Value Value::Fitted(DataType type) const {
  if (!status_.ok()) return *this;
  if (is_literal_ && type.is_integer()) {
    const Scalar& number = expr_.As<Constant>()->value;
    if (number.CastTo(type).CastTo(number.type()) != number ||
        (!type.is_signed() && number.ToDouble() < 0))
      return Mistake(absl::StrCat(number.ToString(), " does not fit ", type.name()));
  }
  return Value(As(type));
}

DataType Value::dtype() const {
  if (!is_literal_) return expr_.type();
  if (expr_.type().is_float()) return kFloat32;
  return AsInt(As(kInt32)) == AsInt(expr_) ? kInt32 : kInt64;
}

Value Size(std::string name) { return Parameter(std::move(name), kInt64); }
Value Parameter(std::string name, DataType dtype) { return Value(Var(std::move(name), dtype)); }

Value operator+(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kAdd, a, b); }
Value operator-(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kSub, a, b); }
Value operator*(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kMul, a, b); }

Value operator/(const Value& a, const Value& b) {
  return Arithmetic(CommonType(a, b).is_float() ? BinaryOp::kDiv : BinaryOp::kFloorDiv, a, b);
}

Value operator%(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kFloorMod, a, b); }

// Unlike `0 - a`, a product turns 0.0 into -0.0.
Value operator-(const Value& a) { return a.dtype().is_float() ? a * -1 : 0 - a; }

Value operator==(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kEq, a, b); }
Value operator!=(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kNe, a, b); }
Value operator<(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kLt, a, b); }
Value operator<=(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kLe, a, b); }
Value operator>(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kGt, a, b); }
Value operator>=(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kGe, a, b); }
Value operator&&(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kAnd, a, b); }
Value operator||(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kOr, a, b); }

Value operator!(const Value& a) {
  if (!a.status().ok()) return a;
  return a.dtype() == kBool
             ? Value(Negated(a.expr()))
             : Value::Mistake(absl::StrCat("! takes a bool, not ", a.dtype().name()));
}

Value operator&(const Value& a, const Value& b) { return Maths(Intrinsic::kBitwiseAnd, {a, b}); }
Value operator|(const Value& a, const Value& b) { return Maths(Intrinsic::kBitwiseOr, {a, b}); }
Value operator^(const Value& a, const Value& b) { return Maths(Intrinsic::kBitwiseXor, {a, b}); }
Value operator~(const Value& a) { return Maths(Intrinsic::kBitwiseNot, {a}); }
Value operator<<(const Value& a, const Value& b) { return Maths(Intrinsic::kShiftLeft, {a, b}); }
Value operator>>(const Value& a, const Value& b) { return Maths(Intrinsic::kShiftRight, {a, b}); }

Value Min(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kMin, a, b); }
Value Max(const Value& a, const Value& b) { return Arithmetic(BinaryOp::kMax, a, b); }

Value Cast(DataType dtype, const Value& value) {
  if (!dtype.is_number() || dtype.is_vector())
    return Value::Mistake(absl::StrCat("cannot cast to ", dtype.name()));
  return value.status().ok() ? Value(value.As(dtype)) : value;
}

Value Select(const Value& condition, const Value& if_true, const Value& if_false) {
  return Choice(condition, if_true, if_false, [](const Expr& c, const Expr& a, const Expr& b) {
    return Expr(tenon::Select{c, a, b});
  });
}

Value IfThenElse(const Value& condition, const Value& if_true, const Value& if_false) {
  return Choice(condition, if_true, if_false, tenon::IfThenElse);
}

Value Reinterpret(DataType dtype, const Value& value) {
  if (!value.status().ok() || value.dtype() == dtype) return value;
  if (dtype.bits != value.dtype().bits || dtype.is_vector() || !dtype.is_number() ||
      dtype.is_bool() || value.dtype().is_bool())
    return Value::Mistake(
        absl::StrCat("cannot reinterpret ", value.dtype().name(), " as ", dtype.name()));
  return Value(Expr(Call{dtype, Intrinsic::kReinterpret, {value.expr()}}));
}

Value Maths(Intrinsic function, const Values& operands) {
  const IntrinsicInfo& info = InfoOf(function);
  if (info.signature == Signature::kOther)
    return Value::Mistake(absl::StrCat(info.name, " is not a function of numbers"));
  if (operands.size() != info.arity)
    return Value::Mistake(absl::StrCat(info.name, " takes ", info.arity, " operand(s)"));
  if (IsMultiplyAdd(function)) {
    Value unfused = operands[0] * operands[1] + operands[2];
    const DataType type = unfused.dtype();
    if (!unfused.status().ok() || unfused.is_literal() || !type.is_float()) return unfused;
    return Value(Expr(
        Call{type, function, {operands[0].As(type), operands[1].As(type), operands[2].As(type)}}));
  }
  const bool wants_float =
      info.signature == Signature::kFloat || info.signature == Signature::kFloatTest;
  const bool are_literals = operands.front().is_literal() && operands.back().is_literal();
  const Value first =
      are_literals && wants_float ? Cast(kFloat64, operands.front()) : operands.front();
  return WithCommonType(first, operands.back(), [&](const Expr& x, const Expr& y) {
    if (!Accepts(info.signature, x.type()))
      return Value::Mistake(absl::StrCat(info.name, " does not take ", x.type().name()));
    if (are_literals)
      return AsLiteral(tenon::Compute(function, x.As<Constant>()->value, y.As<Constant>()->value));
    return Value(Expr(Call{info.signature == Signature::kFloatTest ? kBool : x.type(), function,
                           info.arity == 1 ? std::vector{x} : std::vector{x, y}}));
  });
}

Value AsIndex(const Value& value, std::string_view role) {
  if (value.dtype().is_integer()) return Cast(kInt64, value);
  return Value::Mistake(absl::StrCat(role, " must be an integer, not ", value.dtype().name()));
}

absl::Status StatusOf(const Values& values) {
  absl::Status first;
  for (const Value& value : values) first.Update(value.status());
  return first;
}

}  // namespace tenon::te
