#ifndef TENON_IR_MATHS_TRIGONOMETRIC_H_
#define TENON_IR_MATHS_TRIGONOMETRIC_H_

#include "tenon/ir/maths/real.h"

namespace tenon::maths {

// An angle as a whole number of quarter turns, and the rest, of at most an eighth of a turn.
struct Angle {
  Real quarters;
  Real rest;
};

// The magnitude below which ReduceSmallAngle is accurate.
double SmallAngleLimit(const Real& x);
// Both reduce |x|. ReduceAnyAngle has no limit, but is some ten to thirty times the work.
Angle ReduceSmallAngle(const Real& x);
Angle ReduceAnyAngle(const Real& x);

// `angle` is that of `x`.
Real Sin(const Real& x, const Angle& angle);
Real Cos(const Real& x, const Angle& angle);
Real Tan(const Real& x, const Angle& angle);

Real Atan2(const Real& y, const Real& x);
Real Asin(const Real& x);
Real Acos(const Real& x);
Real Hypot(const Real& x, const Real& y);

}  // namespace tenon::maths

#endif  // TENON_IR_MATHS_TRIGONOMETRIC_H_
