#ifndef TENON_ANALYSIS_DEPENDENCE_DIGITS_H_
#define TENON_ANALYSIS_DEPENDENCE_DIGITS_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/ir/expr.h"

namespace tenon {

// Given that some quotients and remainders have the same values in two runs, finds
// dividends that must too. This undoes a fusion of loops, which elimination cannot do
// where a divisor is symbolic or the digits are spelled in different ways:
//
//   f // 12, f % 12 // 4, f % 4    =>    f
//
// `is_fixed_and_nonzero` is asked about the divisors.
std::vector<Expr> DividendsDeterminedBy(std::vector<Expr> digits,
                                        absl::FunctionRef<bool(const Expr&)> is_fixed_and_nonzero);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_DIGITS_H_
