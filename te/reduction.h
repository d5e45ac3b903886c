#ifndef TENON_TE_REDUCTION_H_
#define TENON_TE_REDUCTION_H_

#include <functional>
#include <utility>

#include "tenon/ir/data_type.h"
#include "tenon/te/axis.h"
#include "tenon/te/value.h"

namespace tenon::te {

class Reduction;

// A way to combine values, or tuples of them:
//
//   Reducer gcd(0, [](const Value& a, const Value& b) { ... });
//   Compute({n}, [&](Value i) { return gcd(A(i, k), k); });
//
// It is applied in the order of its axes, unless a schedule reorders it.
class Reducer {
 public:
  using Combine = std::function<Values(const Values& so_far, const Values& next)>;

  // `identity` is the result of combining nothing.
  Reducer(Values identity, Combine combine)
      : identity_(std::move(identity)), combine_(std::move(combine)) {}
  Reducer(const Value& identity, const std::function<Value(const Value&, const Value&)>& combine);

  Reduction operator()(const List<Value>& sources, const Axes& axes) const;

  const Values& identity() const { return identity_; }
  const Combine& combine() const { return combine_; }

 private:
  Values identity_;
  Combine combine_;
};

// The whole result of a formula, for Compute. It cannot be part of a larger expression.
class Reduction {
 public:
  // Takes in only the points where `condition` holds, and reads nothing at the others.
  Reduction Where(const Value& condition) const;
  // Starts from these, and not from the identity.
  Reduction Init(const List<Value>& values) const;

  Reducer reducer;
  Values sources;
  Axes axes;
  Value where = true;
  Values init;
};

Reduction Sum(const Value& value, const Axes& axes);
Reduction Product(const Value& value, const Axes& axes);
Reduction ReduceMin(const Value& value, const Axes& axes);
Reduction ReduceMax(const Value& value, const Axes& axes);

// Two outputs: where the extreme value first is, or one less than its start if the axis is empty,
// and that value. A NaN is more extreme than any number.
Reduction ArgMin(const Value& value, const Axis& axis, DataType index_type = kInt32);
Reduction ArgMax(const Value& value, const Axis& axis, DataType index_type = kInt32);

}  // namespace tenon::te

#endif  // TENON_TE_REDUCTION_H_
