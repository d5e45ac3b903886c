#ifndef TENON_IR_SEMANTICS_TURNS_H_
#define TENON_IR_SEMANTICS_TURNS_H_

#include <vector>

#include "tenon/ir/stmt.h"

namespace tenon {

// Threads advance statement by statement, but each one's update in a reduction must be whole.

// Has the iterations of the bound loops `threads` run `body` one after another, in order.
//
//   for turn in range(64):
//     if tx == turn: body
Stmt TakeTurns(const Stmt& body, const std::vector<const For*>& threads);

// The body of a block that reduces across `threads`, in a form that keeps each update whole: as
// separate single stores where the results do not depend on each other, and else in turns.
//
//   x = Sum[i] + A[i, k]; y = Count[i] + 1        Sum[i] = Sum[i] + A[i, k]
//   Sum[i] = x; Count[i] = y                 =>   Count[i] = Count[i] + 1
Stmt AsWholeUpdates(const Stmt& body, const std::vector<const For*>& threads);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_TURNS_H_
