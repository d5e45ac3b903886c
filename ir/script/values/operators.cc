#include "tenon/ir/script/values/operators.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/values/bounds.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

// Keeps a script from building huge strings and tuples by doubling.
constexpr size_t kMaxJoinedSize = 4096;

bool DifferInSign(DataType a, DataType b) {
  return a.is_integer() && b.is_integer() && a.kind != b.kind;
}

// Wide enough for any product of two literals.
using PythonInt = __int128;

PythonInt IntOf(const Scalar& number) {
  return number.type().is_signed() ? PythonInt{number.ToInt()} : PythonInt{number.bits()};
}

absl::StatusOr<Value> IntLiteral(std::optional<PythonInt> value, const Span& span) {
  if (!value || *value < INT64_MIN || *value > UINT64_MAX) {
    return ErrorAt(span, "this integer does not fit in 64 bits");
  }
  const DataType type = *value > INT64_MAX ? kUInt64 : kInt64;
  return Value{Literal{Scalar::FromBits(type, static_cast<uint64_t>(*value))}, span};
}

std::optional<PythonInt> Product(std::optional<PythonInt> x, PythonInt y) {
  if (!x || std::fabs(static_cast<double>(*x) * static_cast<double>(y)) > 0x1p100)
    return std::nullopt;
  return *x * y;
}

std::optional<PythonInt> Power(PythonInt base, PythonInt exponent) {
  std::optional<PythonInt> power = 1;
  // Past 128, only the parity can matter.
  for (PythonInt i = std::min(exponent, 128 + exponent % 2); i > 0; --i)
    power = Product(power, base);
  return power;
}

absl::StatusOr<Value> OnInts(std::string_view op, PythonInt x, PythonInt y, const Span& span) {
  if (op == "+") return IntLiteral(x + y, span);
  if (op == "-") return IntLiteral(x - y, span);
  if (op == "*") return IntLiteral(Product(x, y), span);
  if (op == "**") return IntLiteral(Power(x, y), span);
  if (op == "&") return IntLiteral(x & y, span);
  if (op == "|") return IntLiteral(x | y, span);
  if (op == "^") return IntLiteral(x ^ y, span);
  if (op == "//" || op == "%") {
    const PythonInt rest = (x % y + y) % y;
    return IntLiteral(op == "%" ? rest : (x - rest) / y, span);
  }
  if (op == "<<" || op == ">>") {
    if (y < 0) return ErrorAt(span, "negative shift count");
    const PythonInt count = std::min<PythonInt>(y, 100);
    return IntLiteral(op == "<<" ? Product(x, PythonInt{1} << count) : x >> count, span);
  }
  const Scalar order = Scalar::FromInt(kInt32, (x > y) - (x < y));
  return Value{Literal{Compute(*FindIn(kBinaryOps, op), order, Scalar::FromInt(kInt32, 0))}, span};
}

absl::StatusOr<Value> OnLiterals(std::string_view op, const Scalar& a, const Scalar& b,
                                 const Span& span) {
  if ((op == "/" || op == "//" || op == "%") && b.ToDouble() == 0) {
    return ErrorAt(span, "division by zero");
  }
  const bool gives_float = op == "/" || (op == "**" && b.ToDouble() < 0);
  if (!a.type().is_float() && !b.type().is_float() && !gives_float) {
    return OnInts(op, IntOf(a), IntOf(b), span);
  }
  const Scalar x = a.CastTo(kFloat64);
  const Scalar y = b.CastTo(kFloat64);
  if (op == "**") return Value{Literal{Compute(Intrinsic::kPow, x, y)}, span};
  if (const auto binary = FindIn(kBinaryOps, op))
    return Value{Literal{Compute(*binary, x, y)}, span};
  return ErrorAt(span, absl::StrCat("'", op, "' needs integers"));
}

// Joining and repeating strings or tuples.
template <class Sequence>
absl::StatusOr<Value> OnSequence(std::string_view op, const Sequence& a, const Value& b,
                                 const Span& span) {
  const Sequence* other = b.As<Sequence>();
  const bool joins = op == "+" && other != nullptr;
  if (!joins && (op != "*" || !b.As<Literal>())) return Mismatch({a, span}, "a number");
  Sequence result = joins ? a : Sequence();
  const Sequence& piece = joins ? *other : a;
  for (int64_t i = joins ? 1 : TENON_TRY(ToConstantInt(b)); i > 0 && !piece.empty(); --i) {
    result.insert(result.end(), piece.begin(), piece.end());
    if (result.size() > kMaxJoinedSize) return ErrorAt(span, "this string or tuple is too long");
  }
  return Value{std::move(result), span};
}

// `is`, `in`, and equality of what is not a number.
absl::StatusOr<Value> CompareObjects(std::string_view op, const Value& a, const Value& b,
                                     const Span& span) {
  const bool searches = op.ends_with("in");
  if (searches && a.As<std::string>() && b.As<std::string>())
    return BoolValue(absl::StrContains(*b.As<std::string>(), *a.As<std::string>()) == (op == "in"),
                     span);
  if (searches && !b.As<Tuple>()) return Mismatch(b, "a tuple or list");
  bool found = false;
  for (const Value& other : searches ? ToItems(b) : Tuple{b}) {
    if (!a.is_none() && !other.is_none() && !(TruthOf(a) && TruthOf(other)))
      return ErrorAt(span, absl::StrCat("'", op, "' needs constants"));
    found = found || AreSameConstant(a, other);
  }
  return BoolValue(found != (op == "!=" || absl::StrContains(op, "not")), span);
}

// In a comparison a literal takes the other side's type, unless that would change an integer.
absl::StatusOr<Value> AsCompared(const Value& value, const Value& other) {
  const auto* literal = value.As<Literal>();
  if (literal == nullptr) return value;
  const DataType type = TENON_TRY(ToNumber(other)).type().element();
  const Scalar& number = literal->number;
  if (!type.is_float() && number.type().is_float()) return value;
  const bool fits = type.is_float() || IntOf(number.CastTo(type)) == IntOf(number);
  return Value{TENON_TRY(ToExprOf(fits ? type : number.type(), value)), value.span};
}

}  // namespace

DataType Promote(DataType a, DataType b) {
  if (a == b || b.is_bool()) return a;
  if (a.is_bool()) return b;
  if (a.is_float() != b.is_float()) return a.is_float() ? a : b;
  if (DifferInSign(a, b) && a.bits < 32 && b.bits < 32) {
    const auto [with_sign, without] = a.is_signed() ? std::pair(a, b) : std::pair(b, a);
    return {TypeKind::kInt, std::max<uint8_t>(with_sign.bits, 2 * without.bits)};
  }
  if (a.bits != b.bits) return a.bits > b.bits ? a : b;
  return a.is_float() ? kFloat32 : a.is_signed() ? b : a;
}

absl::StatusOr<std::pair<Expr, Expr>> Unify(const Value& a, const Value& b, const Span& span) {
  Expr left = TENON_TRY(ToNumber(a));
  Expr right = TENON_TRY(ToNumber(b));
  const DataType x = left.type();
  const DataType y = right.type();
  if (x.is_vector() && y.is_vector() && x.lanes != y.lanes) {
    return ErrorAt(span, absl::StrCat("cannot combine ", x.name(), " with ", y.name()));
  }
  const DataType type = Promote(x.element(), y.element()).with_lanes(std::max(x.lanes, y.lanes));
  if (x != type) left = TENON_TRY(ToExprOf(type, a));
  if (y != type) right = TENON_TRY(ToExprOf(type, b));
  return std::pair(std::move(left), std::move(right));
}

absl::StatusOr<Expr> MakeBinary(BinaryOp op, const Value& a, const Value& b, const Span& span) {
  const auto on_numbers = [&](const Value& left, const Value& right) -> absl::StatusOr<Expr> {
    auto [x, y] = TENON_TRY(Unify(left, right, span));
    // Bools add up as integers, as in Python.
    const DataType type =
        x.type().is_bool() && op < BinaryOp::kMin ? kInt32.with_lanes(x.type().lanes) : x.type();
    return Expr(Binary{op, CastTo(type, x), CastTo(type, y)}, span);
  };
  if (IsLogical(op)) {
    const Value left{TENON_TRY(ToCondition(a)), a.span};
    return on_numbers(left, {TENON_TRY(ToCondition(b)), b.span});
  }
  if (!IsComparison(op) || (a.As<Literal>() && b.As<Literal>())) return on_numbers(a, b);
  const Value left = TENON_TRY(AsCompared(a, b));
  const Value right = TENON_TRY(AsCompared(b, a));
  const Expr x = TENON_TRY(ToNumber(left));
  const Expr y = TENON_TRY(ToNumber(right));
  const DataType common = TENON_TRY(Unify(left, right, span)).first.type();
  if (!DifferInSign(x.type(), y.type()) || common.is_signed()) return on_numbers(left, right);
  return CompareAcrossSigns(op, BroadcastTo(common.lanes, x), BroadcastTo(common.lanes, y))
      .OrAt(span);
}

absl::StatusOr<Expr> MakeIntrinsic(Intrinsic intrinsic, const Tuple& operands, const Span& span) {
  const IntrinsicInfo& info = InfoOf(intrinsic);
  Expr first = TENON_TRY(Unify(operands.front(), operands.back(), span)).first;
  DataType type = first.type();
  if (info.signature == Signature::kFloat || info.signature == Signature::kFloatTest) {
    const bool rounds = intrinsic >= Intrinsic::kFloor && intrinsic <= Intrinsic::kRound;
    if (rounds && !type.is_float()) return first;
    if (!type.is_float()) type = kFloat32.with_lanes(type.lanes);
  } else if (type.is_float() && info.signature != Signature::kNumber) {
    return ErrorAt(span, absl::StrCat(info.name, " needs integers, not ", type.name()));
  } else if (type.is_bool() && info.signature != Signature::kBits) {
    type = kInt32.with_lanes(type.lanes);
  }
  std::vector<Expr> args;
  for (const Value& operand : operands) args.push_back(TENON_TRY(ToExprOf(type, operand)));
  if (info.signature == Signature::kFloatTest) type = kBool.with_lanes(type.lanes);
  return Expr(Call{type, intrinsic, std::move(args)}, span);
}

absl::StatusOr<Expr> MakeChoice(bool lazy, const Value& condition, const Value& if_true,
                                const Value& if_false, const Span& span) {
  const Expr test = TENON_TRY(ToCondition(condition));
  auto [x, y] = TENON_TRY(Unify(if_true, if_false, span));
  if (test.type().is_vector()) {
    if (lazy) return ErrorAt(condition.span, "this condition is a vector", "use T.Select");
    const DataType type = x.type().with_lanes(test.type().lanes);
    x = TENON_TRY(ToExprOf(type, if_true));
    y = TENON_TRY(ToExprOf(type, if_false));
  }
  if (lazy) return Expr(Call{x.type(), Intrinsic::kIfThenElse, {test, x, y}}, span);
  return Expr(Select{test, x, y}, span);
}

absl::StatusOr<Range> MakeRange(const Value& start, const Value& stop, const Span& span) {
  TENON_TRY(ToScalarInteger(start));
  Expr last = TENON_TRY(ToScalarInteger(stop));
  if (start.As<Literal>() && start.As<Literal>()->number.bits() == 0) {
    return Range{IntConstant(last.type(), 0), last};
  }
  const auto [x, y] = TENON_TRY(Unify(start, stop, span));
  return RangeBetween(x, y);
}

absl::StatusOr<Value> ApplyBinary(std::string_view op, const Value& a, const Value& b,
                                  const Span& span) {
  const bool compares_objects = (op == "==" || op == "!=") && TruthOf(a) && TruthOf(b) &&
                                !(a.As<Literal>() && b.As<Literal>());
  if (compares_objects || op.starts_with("is") || op.ends_with("in"))
    return CompareObjects(op, a, b, span);
  const std::optional<BinaryOp> binary = FindIn(kBinaryOps, op);
  const std::optional<Intrinsic> intrinsic = FindIn(kIntrinsicOps, op);
  if (!binary && !intrinsic) return ErrorAt(span, absl::StrCat("unknown operator '", op, "'"));
  if (a.As<Literal>() && b.As<Literal>()) {
    return OnLiterals(op, a.As<Literal>()->number, b.As<Literal>()->number, span);
  }
  if (op == "*" && a.As<Literal>() && (b.As<Tuple>() || b.As<std::string>()))
    return ApplyBinary(op, b, a, span);
  if (const auto* text = a.As<std::string>()) return OnSequence(op, *text, b, span);
  if (const auto* tuple = a.As<Tuple>()) return OnSequence(op, *tuple, b, span);
  if ((op == "/" || op == "**") && !TENON_TRY(Unify(a, b, span)).first.type().is_float()) {
    return ErrorAt(span, absl::StrCat("'", op, "' needs a float operand"),
                   op == "/" ? "write // to round down, T.truncdiv to round toward zero, or cast "
                               "to a float"
                             : "multiply the integers, or cast to a float");
  }
  if (binary) return Value{TENON_TRY(MakeBinary(*binary, a, b, span)), span};
  return Value{TENON_TRY(MakeIntrinsic(*intrinsic, {a, b}, span)), span};
}

absl::StatusOr<Value> ApplyUnary(std::string_view op, const Value& a, const Span& span) {
  const Value minus_one = IntValue(-1, span);
  if (op == "not" && TruthOf(a)) return BoolValue(!*TruthOf(a), span);
  if (a.As<Literal>()) {
    return op == "+" ? a : ApplyBinary(op == "-" ? "*" : "^", a, minus_one, span);
  }
  if (op == "not") return Value{Expr(Not{TENON_TRY(ToCondition(a))}, span), span};
  if (op == "~") return Value{TENON_TRY(MakeIntrinsic(Intrinsic::kBitwiseNot, {a}, span)), span};
  const Expr value = TENON_TRY(ToNumber(a));
  if (op == "+") return Value{value, span};
  // Times -1, because 0 - x would lose the sign of a zero.
  const DataType type =
      value.type().is_bool() ? kInt32.with_lanes(value.type().lanes) : value.type();
  return Value{(CastTo(type, value) * -1).OrAt(span), span};
}

}  // namespace tenon::script
