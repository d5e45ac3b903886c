#ifndef TENON_TRANSFORMS_EXPAND_LOWER_EXITS_H_
#define TENON_TRANSFORMS_EXPAND_LOWER_EXITS_H_

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Replaces `return`, `break` and `continue` by branches, and where those will not do, by flags.
//
//   for i:                       for i:
//     if A[i] < 0:                 if not A[i] < 0:
//       continue         =>          B[i] = A[i]
//     B[i] = A[i]
//
// A returned value is stored in `result`, unless that is null; a function that ends without one
// gives 0. In a kernel that nothing follows, `return` ends the thread. No other exit can leave a
// loop whose iterations run at once.
absl::StatusOr<Stmt> LowerExits(const Stmt& body, const Buffer& result);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_EXPAND_LOWER_EXITS_H_
