#include "tenon/ir/script/values/derived_maths.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_replace.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/values/operators.h"
#include "tenon/ir/span.h"
#include "tenon/support/try.h"

namespace tenon::script {
namespace {

using Result = absl::StatusOr<Value>;

// Names the parts of a formula that it uses more than once.
class Lets {
 public:
  Expr Name(const std::string& name, const Expr& value) {
    if (value.As<Variable>() || value.As<Constant>()) return value;
    return lets_.emplace_back(Var(name, value.type()), value).first;
  }

  Value Around(Expr body, const Span& span) const {
    for (const auto& [var, value] : std::views::reverse(lets_))
      body = Expr(Let{var, value, body}, span);
    return {body.OrAt(span), span};
  }

 private:
  std::vector<std::pair<Var, Expr>> lets_;
};

Expr Apply(Intrinsic intrinsic, const Expr& a, const Expr& b) {
  return Expr(Call{a.type(), intrinsic, {a, b}});
}
Expr As(DataType type, const Expr& bits) {
  return Expr(Call{type, Intrinsic::kReinterpret, {bits}});
}
Expr Choose(const Expr& condition, const Expr& a, const Expr& b) {
  return Expr(Select{condition, a, b});
}
DataType BitsOf(DataType type) { return {TypeKind::kInt, type.bits, type.lanes}; }

absl::StatusOr<Expr> ToFloat(const Value& value) {
  Expr expr = TENON_TRY(ToNumber(value));
  if (!expr.type().is_float()) return Mismatch({expr, value.span}, "a float");
  return expr;
}

Result MultiplyAdd(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Operands({"x", "y", "z"}));
  const Value product = ValueOf(TENON_TRY(MakeBinary(BinaryOp::kMul, args[0], args[1], call.span)));
  const Expr sum = TENON_TRY(MakeBinary(BinaryOp::kAdd, product, args[2], call.span));
  if (!sum.type().is_float()) return ValueOf(sum);
  Call fused{sum.type(), call.callee == "T.fma" ? Intrinsic::kFma : Intrinsic::kMultiplyAdd};
  for (const Value& arg : args) fused.args.push_back(TENON_TRY(ToExprOf(sum.type(), arg)));
  return ValueOf(Expr(std::move(fused), call.span));
}

Result NextAfter(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Operands({"x1", "x2"}));
  const auto [from, to] = TENON_TRY(Unify(args[0], args[1], call.span));
  const DataType type = TENON_TRY(ToFloat({from, call.span})).type();
  Lets lets;
  const Expr x = lets.Name("x", from);
  const Expr y = lets.Name("y", to);
  // Works on the bits, since a GPU may flush subnormal floats to zero.
  const auto constant = [&](int64_t value) { return IntConstant(BitsOf(type), value); };
  const Expr sign = constant(static_cast<int64_t>(~uint64_t{0} << (type.bits - 1)));
  const Expr a = lets.Name("a", As(BitsOf(type), x));
  const Expr b = lets.Name("b", As(BitsOf(type), y));
  const auto rank = [&](const Expr& bits) {
    return Choose(Lt(bits, constant(0)), sign - bits, bits);
  };
  const Expr away = Eq(Lt(rank(a), rank(b)), Lt(constant(0), a));
  const Expr next = Choose(Eq(rank(a), constant(0)), Apply(Intrinsic::kBitwiseAnd, b, sign) + 1,
                           Choose(away, a + 1, a - 1));
  const Expr number = As(type, Choose(Eq(rank(a), rank(b)), b, next));
  return lets.Around(Choose(And(Eq(x, x), Eq(y, y)), number, x + y), call.span);
}

// Scales in three steps, of which only the last can round.
Result LoadExponent(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Operands({"x1", "x2"}));
  const Expr given = TENON_TRY(ToFloat(args[0]));
  const DataType type =
      given.type().bits == 64 ? given.type() : kFloat32.with_lanes(given.type().lanes);
  const auto constant = [&](int64_t value) { return IntConstant(BitsOf(type), value); };
  const int precision = SignificandBits(type.element());
  const int64_t bias = type.bits == 64 ? 1023 : 127;
  Lets lets;
  const DataType wide = kInt64.with_lanes(type.lanes);
  const Expr count = TENON_TRY(ToNumber(args[1])).type().bits == 64
                         ? TENON_TRY(ToExprOf(wide, args[1]))
                         : TENON_TRY(ToExprOf(BitsOf(type), args[1]));
  Expr left =
      lets.Name("power", CastTo(BitsOf(type), Max(Min(count, IntConstant(count.type(), 3 * bias)),
                                                  IntConstant(count.type(), -3 * bias))));
  Expr x = CastTo(type, given);
  const auto scale = [&](const Expr& power) {
    x = x * As(type, Apply(Intrinsic::kShiftLeft, power + bias, constant(precision - 1)));
  };
  for (int i = 0; i < 2; ++i) {
    const Expr step = lets.Name(
        "step",
        Choose(Lt(constant(bias), left), constant(bias),
               Choose(Lt(left, constant(1 - bias)), constant(1 - bias + precision), constant(0))));
    scale(step);
    left = lets.Name("power", left - step);
  }
  scale(Max(left, constant(1 - bias)));
  return lets.Around(CastTo(given.type(), x), call.span);
}

// (x << left) * y >> (right + q), rounded half up, in 64 bits.
Result FixedPointProduct(const Arguments& call) {
  const bool per_axis = call.callee.ends_with("per_axis");
  const Tuple args = TENON_TRY(
      per_axis
          ? call.Operands({"x", "y", "ls", "rs", "q", "is_lshift_required", "is_rshift_required"})
          : call.Operands({"x", "y", "q", "s"}));
  const DataType type = kInt64.with_lanes(TENON_TRY(ToNumber(args[0])).type().lanes);
  std::vector<Expr> wide;
  for (const Value& arg : args) wide.push_back(TENON_TRY(ToExprOf(type, arg)));
  Lets lets;
  const Expr zero = IntConstant(type, 0);
  const Expr shift = per_axis ? Expr() : lets.Name("shift", wide[3]);
  const Expr left = per_axis ? Choose(Eq(wide[5], zero), zero, wide[2]) : Max(shift, zero);
  const Expr right =
      lets.Name("right", per_axis ? wide[3] + wide[4] : Max(zero - shift, zero) + wide[2]);
  const Expr product = Apply(Intrinsic::kShiftLeft, wide[0], left) * wide[1];
  const Expr half = Apply(Intrinsic::kShiftLeft, IntConstant(type, 1), right - 1);
  return lets.Around(
      CastTo(kInt32.with_lanes(type.lanes), Apply(Intrinsic::kShiftRight, product + half, right)),
      call.span);
}

Result DotOfBytes(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"vec1", "vec2", "acc", "dtype"}, 2));
  std::array<Expr, 2> vectors;
  for (size_t i = 0; i < vectors.size(); ++i) {
    vectors[i] = TENON_TRY(ToNumber(args[i]));
    if (vectors[i].type().bytes() != 4 || !vectors[i].type().is_integer())
      return Mismatch(args[i], "four bytes");
    if (vectors[i].type().lanes != 4) vectors[i] = As(kInt8.with_lanes(4), vectors[i]);
    vectors[i] = CastTo(kInt32.with_lanes(4), vectors[i]);
  }
  Lets lets;
  const Expr products = lets.Name("products", vectors[0] * vectors[1]);
  Expr total = args[2].is_none() ? IntConstant(kInt32, 0) : TENON_TRY(ToExprOf(kInt32, args[2]));
  for (int lane = 0; lane < 4; ++lane) total = total + Expr(Shuffle{{products}, {lane}});
  return lets.Around(total, call.span);
}

Result Halves(const Arguments& call) {
  const bool joins = call.callee == "T.vectorcombine";
  Arguments typed_first = call;
  if (const Value* type = call.Keyword("dtype"); type != nullptr && call.keywords.size() == 1) {
    typed_first.positional.insert(typed_first.positional.begin(), *type);
    typed_first.keywords.clear();
  }
  const Tuple args = TENON_TRY(joins ? typed_first.Bind({"dtype", "vec1", "vec2"}, 3)
                                     : typed_first.Bind({"dtype", "vec"}, 2));
  Shuffle shuffle{{TENON_TRY(ToNumber(args[1]))}};
  const DataType type = shuffle.vectors[0].type();
  if (joins) shuffle.vectors.push_back(TENON_TRY(ToExprOf(type, args[2])));
  shuffle.lanes.resize(joins ? 2 * type.lanes : type.lanes / 2);
  if (TENON_TRY(ToDataType(args[0])) != type.with_lanes(shuffle.lanes.size()))
    return Mismatch(args[0], "the type of the result");
  absl::c_iota(shuffle.lanes, call.callee == "T.vectorhigh" ? type.lanes / 2 : 0);
  return ValueOf(Expr(std::move(shuffle), call.span));
}

Result ActiveLanes(const Arguments& call) {
  const Tuple args = TENON_TRY(call.Bind({"dtype", "base", "limit"}, 3));
  const std::string type =
      absl::StrReplaceAll(TENON_TRY(ToText(args[0])), {{"uint1x", "boolx"}, {"int1x", "boolx"}});
  const int lanes =
      TENON_TRY(ToLanes(IntValue(TENON_TRY(ToDataType({type, args[0].span})).lanes, args[0].span)));
  const Expr base = TENON_TRY(ToScalarInteger(args[1]));
  const Expr ramp(Ramp{base, IntConstant(base.type(), 1), lanes}, call.span);
  return ValueOf(TENON_TRY(MakeBinary(BinaryOp::kLt, ValueOf(ramp), args[2], call.span)));
}

constexpr Builtin kDerived[] = {
    {"T.fma", MultiplyAdd},
    {"T.fmuladd", MultiplyAdd},
    {"T.nextafter", NextAfter},
    {"T.ldexp", LoadExponent},
    {"T.q_multiply_shift", FixedPointProduct},
    {"T.q_multiply_shift_per_axis", FixedPointProduct},
    {"T.dp4a", DotOfBytes},
    {"T.vectorlow", Halves},
    {"T.vectorhigh", Halves},
    {"T.vectorcombine", Halves},
    {"T.get_active_lane_mask", ActiveLanes},
};

}  // namespace

absl::Span<const Builtin> DerivedMaths() { return kDerived; }

}  // namespace tenon::script
