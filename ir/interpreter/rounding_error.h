#ifndef TENON_IR_INTERPRETER_ROUNDING_ERROR_H_
#define TENON_IR_INTERPRETER_ROUNDING_ERROR_H_

#include <limits>
#include <span>

#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"

namespace tenon {

// Which of the language's rules for floats a run goes by.
struct FloatRules {
  // Every operation is done as written, in order and in its own type.
  bool strict_fp = false;
  // The tolerances also cover what Vulkan lets a device do. This changes no value.
  bool on_gpu = false;
};

}  // namespace tenon

namespace tenon::interpreter {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

// A value, and how far another evaluation that the language allows could be from it.
struct Lane {
  Scalar value;
  double tolerance = 0;
};

// The spacing of a float type's numbers at 1.
double Epsilon(DataType type);
double LeastNormal(DataType type);

// Each returns `result` with the tolerance that follows from its operands'. An operation that must
// round as written has none if its operands have none.
Lane WithTolerance(const Scalar& result, BinaryOp op, const Lane& a, const Lane& b,
                   FloatRules rules);
Lane WithTolerance(const Scalar& result, Intrinsic intrinsic, std::span<const Lane> operands,
                   FloatRules rules);
Lane CastWithTolerance(const Scalar& result, const Lane& operand, FloatRules rules);
// `chosen`, picked by a condition that rounding might have flipped.
Lane ChosenBy(const Lane& condition, Lane chosen);

}  // namespace tenon::interpreter

#endif  // TENON_IR_INTERPRETER_ROUNDING_ERROR_H_
