#ifndef TENON_ANALYSIS_ARITH_SIMPLIFIER_H_
#define TENON_ANALYSIS_ARITH_SIMPLIFIER_H_

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/expr.h"

namespace tenon {

// Folds constants, puts integer sums in canonical form, and drops the divisions,
// comparisons and choices that `analyzer` decides. The value never changes:
// integers wrap as before, and no float operation is removed or reordered.
Expr Simplify(const Expr& expr, Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_ANALYSIS_ARITH_SIMPLIFIER_H_
