#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_VECTOR_COST_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_VECTOR_COST_H_

#include <vector>

#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon::autoschedule {

// Rough times, in which a plain load, store or addition takes 1, whether of a scalar or of a
// vector.

// For all of the accesses, if `loop` runs along a vector.
double AccessCost(const std::vector<Access>& accesses, const Var& loop, int lanes);

// For the arithmetic of one run of `body`, apart from that of its indices.
double ArithmeticIn(const Stmt& body);

// Vectors bring a tail and longer code, so they must take at most this share of the scalars' time.
inline constexpr double kLeastVectorGain = 0.8;

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_VECTOR_COST_H_
