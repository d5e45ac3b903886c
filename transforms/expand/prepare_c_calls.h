#ifndef TENON_TRANSFORMS_EXPAND_PREPARE_C_CALLS_H_
#define TENON_TRANSFORMS_EXPAND_PREPARE_C_CALLS_H_

#include "tenon/ir/stmt.h"

namespace tenon {

// Readies each T.call_extern for the back ends.
//
//  - A call of the C library's maths, such as `expf`, becomes Tenon's own, which runs anywhere.
//  - Any other becomes a statement or the whole value of a let. Its small integers become int32.
//  - A vectorized loop round one becomes serial. Nothing can be proved about C, so a parallel or
//    bound loop round one is taken on its author's word.
//
// Requires: no exits.
Stmt PrepareCCalls(const Stmt& body);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_EXPAND_PREPARE_C_CALLS_H_
