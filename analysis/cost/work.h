#ifndef TENON_ANALYSIS_COST_WORK_H_
#define TENON_ANALYSIS_COST_WORK_H_

#include <cstdint>

#include "tenon/ir/stmt.h"

namespace tenon {

// Roughly how many stores, of scalars or of vectors, one run of `stmt` does. A
// loop of unknown length counts as a long one.
double EstimateWork(const Stmt& stmt);

// The calls of functions such as `exp`, each of which is as much work as many other operations.
int64_t MathsCallsIn(const Expr& formula);
// Likewise, how many of those one run of `stmt` makes, less those that are the same along a row.
double EstimateMathsCalls(const Stmt& stmt);

}  // namespace tenon

#endif  // TENON_ANALYSIS_COST_WORK_H_
