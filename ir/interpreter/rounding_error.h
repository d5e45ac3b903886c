#ifndef TENON_IR_INTERPRETER_ROUNDING_ERROR_H_
#define TENON_IR_INTERPRETER_ROUNDING_ERROR_H_

#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"

namespace tenon::interpreter {

// A value, and how far another evaluation that the language allows could be from it.
//
// A sum keeps its count of additions and the magnitudes of its terms apart,
// since additions * epsilon * magnitude bounds its error in any order.
struct Lane {
  Scalar value;
  double inherited = 0;
  double magnitude = 0;
  double additions = 0;
  // A product keeps how large and how small a part of it could be. Both are 0 for anything else.
  double growth = 0;
  double decay = 0;

  double Tolerance() const;
};

// Each returns `result` with the tolerance that follows from its operands'.
Lane WithTolerance(const Scalar& result, BinaryOp op, const Lane& a, const Lane& b);
Lane WithTolerance(const Scalar& result, Intrinsic intrinsic, const Lane& a, const Lane& b);
Lane CastWithTolerance(const Scalar& result, const Lane& operand);
// `chosen`, picked by a condition that rounding might have flipped.
Lane ChosenBy(const Lane& condition, Lane chosen);

}  // namespace tenon::interpreter

#endif  // TENON_IR_INTERPRETER_ROUNDING_ERROR_H_
