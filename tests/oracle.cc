#include "tenon/tests/oracle.h"

#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/script/printer.h"

namespace tenon {

z3::expr Oracle::Number(DataType type, int64_t value) {
  if (type.is_bool()) return context_.bool_val(value != 0);
  return integers_ == Integers::kWrapping ? context_.bv_val(value, type.bits)
                                          : context_.int_val(value);
}

z3::expr Oracle::Resized(const z3::expr& value, DataType from, int bits) const {
  if (integers_ == Integers::kUnbounded) return value;
  if (bits <= from.bits) return value.extract(bits - 1, 0);
  return from.is_signed() ? z3::sext(value, bits - from.bits) : z3::zext(value, bits - from.bits);
}

z3::expr Oracle::Division(BinaryOp op, DataType type, const z3::expr& a, const z3::expr& b) {
  const bool is_quotient = op == BinaryOp::kDiv || op == BinaryOp::kFloorDiv;
  const bool floors = op == BinaryOp::kFloorDiv || op == BinaryOp::kFloorMod;
  const z3::expr zero = Number(type, 0);
  if (a.is_bv() && !type.is_signed())
    return z3::ite(b == 0, zero, is_quotient ? z3::udiv(a, b) : z3::urem(a, b));
  // Z3 divides bit-vectors toward zero, and integers so that the remainder is not negative.
  const z3::expr quotient = a.is_bv() ? a / b : z3::ite(a >= 0, a / b, -(-a / b));
  const z3::expr remainder = a.is_bv() ? z3::srem(a, b) : a - quotient * b;
  const z3::expr steps_down =
      context_.bool_val(floors) && remainder != 0 && (remainder < 0) != (b < 0);
  return z3::ite(b == 0, zero,
                 is_quotient ? z3::ite(steps_down, quotient - 1, quotient)
                             : z3::ite(steps_down, remainder + b, remainder));
}

z3::expr Oracle::Operation(BinaryOp op, DataType type, const z3::expr& a, const z3::expr& b) {
  const auto less = [&](const z3::expr& x, const z3::expr& y) {
    return x.is_bv() && !type.is_signed() ? z3::ult(x, y) : x < y;
  };
  switch (op) {
    case BinaryOp::kAdd:
      return a + b;
    case BinaryOp::kSub:
      return a - b;
    case BinaryOp::kMul:
      return a * b;
    case BinaryOp::kMin:
      return z3::ite(less(a, b), a, b);
    case BinaryOp::kMax:
      return z3::ite(less(b, a), a, b);
    case BinaryOp::kEq:
      return a == b;
    case BinaryOp::kNe:
      return a != b;
    case BinaryOp::kLt:
      return less(a, b);
    case BinaryOp::kLe:
      return !less(b, a);
    case BinaryOp::kGt:
      return less(b, a);
    case BinaryOp::kGe:
      return !less(a, b);
    case BinaryOp::kAnd:
      return a && b;
    case BinaryOp::kOr:
      return a || b;
    default:
      return Division(op, type, a, b);
  }
}

z3::expr Oracle::ValueOf(const Expr& expr, int lane) {
  const DataType type = expr.type().element();
  const auto value = [&](const Expr& part) {
    return ValueOf(part, part.type().is_vector() ? lane : 0);
  };
  if (const auto* e = expr.As<Constant>()) return Number(type, e->value.ToInt());
  if (const auto* e = expr.As<Variable>()) {
    const std::string& name =
        names_.try_emplace(expr, absl::StrCat(e->name, "#", names_.size())).first->second;
    return context_.constant(absl::StrCat(name, ".", lane).c_str(), Number(type, 0).get_sort());
  }
  if (const auto* e = expr.As<Binary>())
    return Operation(e->op, e->a.type().element(), value(e->a), value(e->b));
  if (const auto* e = expr.As<Not>()) return !value(e->value);
  if (const auto* e = expr.As<Cast>()) return Resized(value(e->value), e->value.type(), type.bits);
  if (const auto* e = expr.As<Broadcast>()) return value(e->value);
  if (const auto* e = expr.As<Ramp>())
    return value(e->base) + value(e->stride) * Number(type, lane);
  if (const auto* e = expr.As<Select>())
    return z3::ite(value(e->condition), value(e->if_true), value(e->if_false));
  if (const Call* e = AsCall(expr, Intrinsic::kLikely)) return value(e->args[0]);
  const Call* lazy = AsCall(expr, Intrinsic::kIfThenElse);
  ABSL_CHECK(lazy != nullptr) << "the oracle does not know " << ToScript(expr);
  return z3::ite(value(lazy->args[0]), value(lazy->args[1]), value(lazy->args[2]));
}

z3::expr Oracle::AreEqual(const Expr& a, const Expr& b) {
  z3::expr equal = context_.bool_val(a.type() == b.type());
  for (int lane = 0; lane < a.type().lanes; ++lane)
    equal = equal && ValueOf(a, lane) == ValueOf(b, lane);
  return equal;
}

z3::expr Oracle::WithoutWrapping(const Expr& expr, int bits) {
  const auto* e = expr.As<Binary>();
  if (e == nullptr || e->op > BinaryOp::kMul) return Resized(ValueOf(expr), expr.type(), bits);
  return Operation(e->op, expr.type(), WithoutWrapping(e->a, bits), WithoutWrapping(e->b, bits));
}

z3::expr Oracle::IsExact(const Expr& expr) {
  // Enough for one product and a few sums.
  const int bits = 2 * expr.type().bits + 2;
  return WithoutWrapping(expr, bits) == Resized(ValueOf(expr), expr.type(), bits);
}

std::optional<std::string> Oracle::Solve(const std::vector<z3::expr>& facts) {
  z3::solver solver = integers_ == Integers::kWrapping ? z3::solver(context_, "QF_BV")
                                                       : z3::solver(context_, z3::solver::simple());
  for (const z3::expr& fact : facts) solver.add(fact);
  const z3::check_result result = solver.check();
  ABSL_CHECK(result != z3::unknown) << solver.reason_unknown();
  if (result == z3::unsat) return std::nullopt;
  return solver.get_model().to_string();
}

}  // namespace tenon
