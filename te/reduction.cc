#include "tenon/te/reduction.h"

#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/operation.h"

namespace tenon::te {
namespace {

Value Identity(BinaryOp op, const Value& like) { return Value(IdentityOf(op, like.dtype())); }

Reduction ArgExtreme(BinaryOp op, const Value& value, const Axis& axis, DataType index_type) {
  const Value index = index_type.is_signed()
                          ? Cast(index_type, axis)
                          : Value::Mistake("an index's type must be a signed integer");
  const Value start = Cast(index_type, Value(axis.range().min));
  const auto combine = [op, index_type, start](const Values& a, const Values& b) -> Values {
    // Unsigned, so that any index comes before the identity's.
    const DataType order = {TypeKind::kUInt, index_type.bits};
    const Value is_earlier = Cast(order, b[0] - start) < Cast(order, a[0] - start);
    Value wins = (op == BinaryOp::kMax ? b[1] > a[1] : b[1] < a[1]) || (b[1] == a[1] && is_earlier);
    // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
    const auto is_nan = [](const Value& x) { return x != x; };
    if (a[1].dtype().is_float()) wins = wins || (is_nan(b[1]) && (!is_nan(a[1]) || is_earlier));
    return {Select(wins, b[0], a[0]), Select(wins, b[1], a[1])};
  };
  return Reducer({start - 1, Identity(op, value)}, combine)({index, value}, axis);
}

}  // namespace

Reducer::Reducer(const Value& identity,
                 const std::function<Value(const Value&, const Value&)>& combine)
    : identity_{identity}, combine_([combine](const Values& a, const Values& b) {
        return Values{combine(a[0], b[0])};
      }) {}

Reduction Reducer::operator()(const List<Value>& sources, const Axes& axes) const {
  return {*this, sources, axes};
}

Reduction Reduction::Where(const Value& condition) const {
  Reduction narrowed = *this;
  narrowed.where = where && condition;
  return narrowed;
}

Reduction Reduction::Init(const List<Value>& values) const {
  Reduction started = *this;
  started.init = values;
  return started;
}

Reduction Sum(const Value& value, const Axes& axes) {
  return Reducer(0, std::plus<>())(value, axes);
}

Reduction Product(const Value& value, const Axes& axes) {
  return Reducer(1, std::multiplies<>())(value, axes);
}

Reduction ReduceMin(const Value& value, const Axes& axes) {
  return Reducer(Identity(BinaryOp::kMin, value), Min)(value, axes);
}

Reduction ReduceMax(const Value& value, const Axes& axes) {
  return Reducer(Identity(BinaryOp::kMax, value), Max)(value, axes);
}

Reduction ArgMin(const Value& value, const Axis& axis, DataType index_type) {
  return ArgExtreme(BinaryOp::kMin, value, axis, index_type);
}

Reduction ArgMax(const Value& value, const Axis& axis, DataType index_type) {
  return ArgExtreme(BinaryOp::kMax, value, axis, index_type);
}

}  // namespace tenon::te
