#ifndef TENON_TRANSFORMS_EXPAND_INLINE_CALLS_H_
#define TENON_TRANSFORMS_EXPAND_INLINE_CALLS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A function that is ready to be inlined: it has no exits, and calls no other.
struct Routine {
  PrimFunc func;
  Buffer result;  // Where the body leaves its value. Null if it has none.
  Expr value;     // That value in terms of the parameters, or null.
};

// The value of a function of numbers that only names values, branches and returns. Else null.
Expr AsOneExpression(const PrimFunc& func);

// Replaces each call by the body of the function that `find` gives for it, unless that is null.
//
//   def double(X: [n]):                 for i in range(8):
//     for i in range(n): X[i] *= 2  =>    A[i] *= 2
//   double(A)
//
// A buffer binds the parameter's sizes, and must have its type and shape. A pointer is viewed as
// the parameter describes it. The calls of a statement run before the rest of it.
//
// Requires: no exits.
absl::StatusOr<Stmt> InlineCalls(
    const PrimFunc& func,
    absl::FunctionRef<absl::StatusOr<const Routine*>(const Call&, const Span&)> find);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_EXPAND_INLINE_CALLS_H_
