#include "tenon/ir/build.h"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <utility>

#include "tenon/ir/scalar.h"

namespace tenon {
namespace {

Expr ConstantOf(DataType type, const Scalar& value) {
  return BroadcastTo(type.lanes, Expr(Constant{value}));
}

// The result of an integer or bool operation that one constant operand decides, or null.
Expr DropIdentity(BinaryOp op, const Expr& a, const Expr& b) {
  switch (op) {
    case BinaryOp::kAdd:
      return IsInt(a, 0) ? b : IsInt(b, 0) ? a : Expr();
    case BinaryOp::kSub:
      return IsInt(b, 0) ? a : Expr();
    case BinaryOp::kMul:
    case BinaryOp::kAnd:
      return IsInt(a, 1) || IsInt(b, 0) ? b : IsInt(b, 1) || IsInt(a, 0) ? a : Expr();
    case BinaryOp::kOr:
      return IsInt(a, 0) || IsInt(b, 1) ? b : IsInt(b, 0) || IsInt(a, 1) ? a : Expr();
    case BinaryOp::kDiv:
    case BinaryOp::kFloorDiv:
      return IsInt(b, 1) ? a : IsInt(b, 0) ? b : Expr();
    case BinaryOp::kMod:
    case BinaryOp::kFloorMod:
      return IsInt(b, 1) || IsInt(b, 0) ? IntConstant(a.type(), 0) : Expr();
    default:
      return Expr();
  }
}

void AppendConjuncts(const Expr& condition, std::vector<Expr>& out) {
  if (const Binary* both = AsBinary(condition, BinaryOp::kAnd)) {
    AppendConjuncts(both->a, out);
    AppendConjuncts(both->b, out);
  } else if (const Call* hint = AsCall(condition, Intrinsic::kLikely)) {
    AppendConjuncts(hint->args[0], out);
  } else if (!IsTrue(condition)) {
    out.push_back(condition);
  }
}

}  // namespace

Expr IntConstant(DataType type, int64_t value) {
  return ConstantOf(type, Scalar::FromInt(type.element(), value));
}

Expr FloatConstant(DataType type, double value) {
  return ConstantOf(type, Scalar::FromDouble(type.element(), value));
}

Expr BoolConstant(bool value) { return IntConstant(kBool, value); }
Expr Index(int64_t value) { return IntConstant(kInt64, value); }

std::optional<int64_t> AsInt(const Expr& expr) {
  const auto* constant = expr.As<Constant>();
  if (constant == nullptr || expr.type().is_float()) return std::nullopt;
  if (expr.type() == kUInt64 && constant->value.ToInt() < 0) return std::nullopt;
  return constant->value.ToInt();
}

bool IsInt(const Expr& expr, int64_t value) { return AsInt(expr) == value; }
bool IsTrue(const Expr& condition) { return !condition || IsInt(condition, 1); }
bool IsFalse(const Expr& condition) { return IsInt(condition, 0); }

const Binary* AsBinary(const Expr& expr, BinaryOp op) {
  const auto* binary = expr.As<Binary>();
  return binary != nullptr && binary->op == op ? binary : nullptr;
}

const Call* AsCall(const Expr& expr, Intrinsic callee) {
  const auto* call = expr.As<Call>();
  return call != nullptr && call->callee == callee ? call : nullptr;
}

Expr CastTo(DataType type, const Expr& value) {
  const DataType same_lanes = type.with_lanes(value.type().lanes);
  if (value.type() == same_lanes) return BroadcastTo(type.lanes, value);
  if (const auto* constant = value.As<Constant>()) {
    return BroadcastTo(type.lanes,
                       Expr(Constant{constant->value.CastTo(same_lanes)}, value.span()));
  }
  return BroadcastTo(type.lanes, Expr(Cast{same_lanes, value}, value.span()));
}

Expr BroadcastTo(int lanes, const Expr& value) {
  if (lanes == 1 || value.type().lanes == lanes) return value;
  return Expr(Broadcast{value, lanes}, value.span());
}

Expr Fold(BinaryOp op, const Expr& a, const Expr& b) {
  if (a.type() == b.type()) {
    const auto* x = a.As<Constant>();
    const auto* y = b.As<Constant>();
    if (x != nullptr && y != nullptr) return Expr(Constant{Compute(op, x->value, y->value)});
    if (Expr result = DropIdentity(op, a, b)) return result;
  }
  return Expr(Binary{op, a, b});
}

Expr operator+(const Expr& a, const Expr& b) { return Fold(BinaryOp::kAdd, a, b); }
Expr operator-(const Expr& a, const Expr& b) { return Fold(BinaryOp::kSub, a, b); }
Expr operator*(const Expr& a, const Expr& b) { return Fold(BinaryOp::kMul, a, b); }
Expr operator+(const Expr& a, int64_t b) { return a + IntConstant(a.type(), b); }
Expr operator-(const Expr& a, int64_t b) { return a - IntConstant(a.type(), b); }
Expr operator*(const Expr& a, int64_t b) { return a * IntConstant(a.type(), b); }
Expr FloorDiv(const Expr& a, const Expr& b) { return Fold(BinaryOp::kFloorDiv, a, b); }
Expr FloorMod(const Expr& a, const Expr& b) { return Fold(BinaryOp::kFloorMod, a, b); }
Expr CeilDiv(const Expr& a, int64_t b) { return FloorDiv(a + (b - 1), IntConstant(a.type(), b)); }
Expr Min(const Expr& a, const Expr& b) { return Fold(BinaryOp::kMin, a, b); }
Expr Max(const Expr& a, const Expr& b) { return Fold(BinaryOp::kMax, a, b); }
Expr Eq(const Expr& a, const Expr& b) { return Fold(BinaryOp::kEq, a, b); }
Expr Lt(const Expr& a, const Expr& b) { return Fold(BinaryOp::kLt, a, b); }
Expr Le(const Expr& a, const Expr& b) { return Fold(BinaryOp::kLe, a, b); }
Expr CompareAcrossSigns(BinaryOp op, const Expr& a, const Expr& b) {
  const bool is_signed_first = a.type().is_signed();
  const Expr& value = is_signed_first ? a : b;
  const DataType type{TypeKind::kUInt, std::max(a.type().bits, b.type().bits), a.type().lanes};
  const auto compare = [&](const Expr& number) {
    return Expr(Binary{op, CastTo(type, is_signed_first ? number : a),
                       CastTo(type, is_signed_first ? b : number)});
  };
  if (AsInt(value).value_or(-1) >= 0) return compare(value);
  // A negative number is less than every unsigned one, which settles the comparison.
  const Scalar less = Scalar::FromInt(kInt32, is_signed_first ? -1 : 1);
  const bool holds_if_negative = Compute(op, less, Scalar::FromInt(kInt32, 0)).bits() != 0;
  const Var named("signed", value.type());
  const Expr number = value.As<Variable>() || value.As<Constant>() ? value : named;
  const Expr is_negative = Lt(number, IntConstant(value.type(), 0));
  const Expr result = holds_if_negative ? Or(is_negative, compare(number))
                                        : And(Negated(is_negative), compare(number));
  return number == value ? result : Expr(Let{named, value, result});
}

Expr And(const Expr& a, const Expr& b) { return !a ? b : !b ? a : Fold(BinaryOp::kAnd, a, b); }
Expr Or(const Expr& a, const Expr& b) { return Fold(BinaryOp::kOr, a, b); }

Expr Negated(const Expr& condition) {
  if (const auto value = AsInt(condition)) return BoolConstant(*value == 0);
  if (const auto* negation = condition.As<Not>()) return negation->value;
  return Expr(Not{condition});
}

Expr IfThenElse(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  if (IsTrue(condition)) return if_true;
  if (IsFalse(condition)) return if_false;
  return Expr(Call{if_true.type(), Intrinsic::kIfThenElse, {condition, if_true, if_false}},
              if_true.span());
}

std::vector<Expr> Conjuncts(const Expr& condition) {
  std::vector<Expr> conjuncts;
  AppendConjuncts(condition, conjuncts);
  return conjuncts;
}

Expr LoadFrom(const Buffer& buffer, std::vector<Expr> indices, const Span& span) {
  return Expr(BufferLoad{buffer, std::move(indices)}, span);
}

Stmt StoreTo(const Buffer& buffer, std::vector<Expr> indices, const Expr& value, const Span& span) {
  return Stmt(BufferStore{buffer, std::move(indices), value}, span);
}

Expr LoadAdjacent(const Buffer& buffer, const Expr& first, int count) {
  return LoadFrom(buffer,
                  {count == 1 ? first : Expr(Ramp{first, IntConstant(first.type(), 1), count})});
}

Stmt Guarded(const Expr& condition, const Stmt& body) {
  if (IsTrue(condition)) return body;
  if (IsFalse(condition) || IsNothing(body)) return Seq({});
  return Stmt(If{condition, body}, body.span());
}

Stmt InsideLoops(const std::vector<const For*>& loops, Stmt body) {
  for (const For* loop : std::views::reverse(loops)) {
    For copy = *loop;
    copy.body = body;
    body = Stmt(std::move(copy), loop->var.span());
  }
  return body;
}

std::vector<Expr> StridesOf(const Buffer& buffer) {
  std::vector<Expr> strides(buffer->shape.size());
  Expr compact = Index(1);
  for (size_t d = strides.size(); d-- > 0;) {
    strides[d] = buffer->strides.empty() ? compact : CastTo(kInt64, buffer->strides[d]);
    compact = CastTo(kInt64, buffer->shape[d]) * compact;
  }
  return strides;
}

Expr OffsetOf(const Buffer& buffer, const std::vector<Expr>& indices) {
  const std::vector<Expr> strides = StridesOf(buffer);
  if (const auto* ramp = indices.empty() ? nullptr : indices.back().As<Ramp>()) {
    std::vector<Expr> first = indices;
    first.back() = ramp->base;
    return Expr(Ramp{OffsetOf(buffer, first),
                     CastTo(kInt64, ramp->stride) * strides[indices.size() - 1], ramp->lanes});
  }
  Expr offset = buffer->elem_offset ? CastTo(kInt64, buffer->elem_offset) : Index(0);
  for (size_t d = 0; d < indices.size(); ++d) {
    const DataType type = kInt64.with_lanes(indices[d].type().lanes);
    offset = CastTo(type, offset) + CastTo(type, indices[d]) * CastTo(type, strides[d]);
  }
  return offset;
}

Expr LengthOf(const Buffer& buffer, DataType type) {
  const auto at_least_zero = [&](const Expr& e) { return CastTo(type, Max(e, Index(0))); };
  Expr length = IntConstant(type, 1);
  for (size_t d = 0; d < buffer->shape.size(); ++d) {
    length = buffer->strides.empty()
                 ? length * at_least_zero(buffer->shape[d])
                 : length + at_least_zero(buffer->shape[d] - 1) * at_least_zero(buffer->strides[d]);
  }
  return buffer->elem_offset ? length + at_least_zero(buffer->elem_offset) : length;
}

BufferRegion WholeRegion(const Buffer& buffer) {
  BufferRegion region{buffer};
  for (const Expr& extent : buffer->shape) {
    region.ranges.push_back({IntConstant(extent.type(), 0), extent});
  }
  return region;
}

}  // namespace tenon
