#ifndef TENON_ANALYSIS_COST_WORK_H_
#define TENON_ANALYSIS_COST_WORK_H_

#include <cstdint>

#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Roughly how many stores, of scalars or of vectors, one run of `stmt` does. A
// loop of unknown length counts as a long one.
double EstimateWork(const Stmt& stmt);

// The same as a float64 formula of the variables that are defined outside `loop`, for one of its
// iterations. It is null if no length inside depends on them, and EstimateWork is then as good.
Expr IterationWorkFormula(const For& loop);
// A formula of that kind for all of `stmt`, or else the constant that EstimateWork gives.
Expr WorkFormula(const Stmt& stmt);

// How many maths functions such as `exp` a formula calls. Each costs many plain operations.
int64_t MathsCallsIn(const Expr& formula);
// Roughly how many such calls one run of `stmt` makes, less those that are invariant along a row.
double EstimateMathsCalls(const Stmt& stmt);

}  // namespace tenon

#endif  // TENON_ANALYSIS_COST_WORK_H_
