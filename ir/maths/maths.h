#ifndef TENON_IR_MATHS_MATHS_H_
#define TENON_IR_MATHS_MATHS_H_

#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"

namespace tenon {

// A float32 or float64 maths function, written with arithmetic, bit operations, sqrt, rounding and
// copysign. Null for those primitives themselves, and for any other intrinsic.
//
// The result is within 4 ULP, and right at zeros, infinities and NaN, provided that its operations
// are not reordered. It uses T.fma only if `has_fma`.
//
// Requires: `args` are variables.
Expr ExpandMaths(Intrinsic intrinsic, const std::vector<Expr>& args, bool has_fma = false);

// A much shorter formula, which is as good where `applies` holds.
struct Shortcut {
  Expr applies;
  Expr formula;
};
// Both are null for a function that has none. Requires: a float32 or float64 variable.
Shortcut ShortcutFor(Intrinsic intrinsic, const Expr& arg);

// `formula` with each product that it uses just once fused into the sum that takes it.
Expr WithFusedProducts(const Expr& formula);

// x / y, with the last places mended that a GPU's own division may get wrong.
// Requires: variables of type float32 or float64.
Expr CorrectedQuotient(const Expr& x, const Expr& y);

}  // namespace tenon

#endif  // TENON_IR_MATHS_MATHS_H_
