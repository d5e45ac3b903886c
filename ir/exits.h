#ifndef TENON_IR_EXITS_H_
#define TENON_IR_EXITS_H_

#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// `return`, `break` and `continue` are statements that evaluate a kReturn, kBreak or kContinue.

// `value` is null for all but a return that has one.
Stmt Exit(Intrinsic kind, const Expr& value, const Span& span);
// Null for any other statement.
const Call* AsExit(const Stmt& stmt);

// Whether `stmt` has an exit of that kind which is not for one of its own loops.
bool MayExit(Intrinsic kind, const Stmt& stmt);
// Whether it is plain that what follows `stmt` is never reached.
bool AlwaysExits(const Stmt& stmt);

}  // namespace tenon

#endif  // TENON_IR_EXITS_H_
