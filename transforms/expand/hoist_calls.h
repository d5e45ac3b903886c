#ifndef TENON_TRANSFORMS_EXPAND_HOIST_CALLS_H_
#define TENON_TRANSFORMS_EXPAND_HOIST_CALLS_H_

#include "absl/functional/function_ref.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Moves each call that `is_wanted` ahead of the rest of its statement, from left to right. One
// that runs only under a condition stays under it.
//
//   B[i] = A[i] + f(i)       =>      value = f(i)
//                                    B[i] = A[i] + value
//
// Requires: no `continue` in a `while` whose condition has such a call.
// Ensures: each is a statement, or the whole value of a let.
Stmt HoistCalls(const Stmt& body, absl::FunctionRef<bool(const Call&)> is_wanted);

// The call that an Evaluate or a LetStmt has as its whole value. Otherwise null.
Expr CallMadeBy(const Stmt& stmt);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_EXPAND_HOIST_CALLS_H_
