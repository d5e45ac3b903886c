#ifndef TENON_IR_SCRIPT_VALUES_BOUNDS_H_
#define TENON_IR_SCRIPT_VALUES_BOUNDS_H_

#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon::script {

// Scripts write a range as start and stop; the IR keeps min and extent. These
// two undo each other, so that a printed range reads back the same.

// Requires: operands of one type.
Range RangeBetween(const Expr& start, const Expr& stop);
Expr StopOf(const Range& range);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_BOUNDS_H_
