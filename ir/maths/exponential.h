#ifndef TENON_IR_MATHS_EXPONENTIAL_H_
#define TENON_IR_MATHS_EXPONENTIAL_H_

#include "tenon/ir/maths/real.h"

namespace tenon::maths {

// The functions that come down to an exponential or a logarithm.

Real Exp(const Real& x);
Real Exp2(const Real& x);
Real Exp10(const Real& x);
Real Sigmoid(const Real& x);
Real Log(const Real& x);
Real Log2(const Real& x);
Real Log10(const Real& x);
Real Log1p(const Real& x);
Real Pow(const Real& x, const Real& y);
Real Sinh(const Real& x);
Real Cosh(const Real& x);
Real Tanh(const Real& x);
Real Asinh(const Real& x);
Real Acosh(const Real& x);
Real Atanh(const Real& x);
Real Erf(const Real& x);

// Zero where `vanishes`, and elsewhere significand * 2^exponent. The exponent is a whole float.
struct Scaled {
  Expr significand;
  Expr exponent;
  Expr vanishes;
};
// The float32 Exp without its final scaling, for a machine that has an instruction for that.
Scaled UnscaledExp(const Real& x);

}  // namespace tenon::maths

#endif  // TENON_IR_MATHS_EXPONENTIAL_H_
