#ifndef TENON_TRANSFORMS_NORMALIZE_SHIFTS_H_
#define TENON_TRANSFORMS_NORMALIZE_SHIFTS_H_

#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Spells an index's shifts and masks by constants as the arithmetic that the proofs understand.
//
//   (k >> 3 << 4) + (k & 7)    =>    k // 8 * 16 + k % 8
//
// Requires: int64 indices.
Stmt WithShiftsAsArithmetic(const Stmt& stmt);

// Whether `var`, or a block's axis that is bound to it, is in the amount of such a shift.
bool ShiftsBy(const Stmt& stmt, const Var& var);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_SHIFTS_H_
