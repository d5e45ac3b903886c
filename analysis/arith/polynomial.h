#ifndef TENON_ANALYSIS_ARITH_POLYNOMIAL_H_
#define TENON_ANALYSIS_ARITH_POLYNOMIAL_H_

#include "tenon/ir/expr.h"

namespace tenon {

// Whether two int64 expressions are the same polynomial once their products are multiplied out, and
// each `a % b` is written as `a - a // b * b`. Unlike an Analyzer, this sees through products of
// sizes:
//
//   (i // n * n + i % n) * m   ==   m * i
bool AreSamePolynomial(const Expr& a, const Expr& b);

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_POLYNOMIAL_H_
