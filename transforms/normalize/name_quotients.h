#ifndef TENON_TRANSFORMS_NORMALIZE_NAME_QUOTIENTS_H_
#define TENON_TRANSFORMS_NORMALIZE_NAME_QUOTIENTS_H_

#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// Has each task of a parallel loop divide by a symbolic size just once. Fused loops leave such
// divisions in every index, where they are slow both to reason about and to run.
//
//   parallel t:                         parallel t:
//     for j: A[t // n, t % n, j]  =>      q = t // n; r = t % n
//                                         for j: A[q, r, j]
//
// Requires: no blocks.
PrimFunc NameQuotients(const PrimFunc& func);

// Whether `expr` is an int64 quotient or remainder whose divisor is not a constant.
bool DividesByUnknown(const Expr& expr);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_NAME_QUOTIENTS_H_
