#ifndef TENON_IR_MATHS_MATHS_H_
#define TENON_IR_MATHS_MATHS_H_

#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"

namespace tenon {

// A float32 or float64 maths function, as arithmetic, bit operations, sqrt, rounding
// and copysign. Null for those last, and for anything else.
//
// The result is within 4 ULP, and right at zeros, infinities and NaN, provided that
// its operations are done as written: neither fused nor reordered.
//
// Requires: `args` are variables.
Expr ExpandMaths(Intrinsic intrinsic, const std::vector<Expr>& args);

}  // namespace tenon

#endif  // TENON_IR_MATHS_MATHS_H_
