#ifndef TENON_IR_SEMANTICS_INDEX_ARITHMETIC_H_
#define TENON_IR_SEMANTICS_INDEX_ARITHMETIC_H_

#include "tenon/ir/function.h"

namespace tenon {

// Spells out the rule that index arithmetic never wraps. The interpreter and
// the compiler both start here, so neither has to know the rule.
//
//   for i: int32                     for i: int64
//     A[i * 65536] = i * 65536   =>    A[i * 65536] = int32(i) * 65536
//
// An operation is redone in 64 bits when it feeds an index, an extent, a block
// binding or a block predicate, and one of its operands comes from a loop
// variable, a block axis or a size. So is an ordering
// of sums of those alone, such as `i + 1 < n`. Arithmetic on loaded data alone still wraps.
//
// A variable has one value. A let that feeds an index is worked out in 64 bits, once, and its uses
// as data see that value too.
//
// Ensures: loop variables, axes, indices, extents and layouts are int64.
PrimFunc WidenIndexArithmetic(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_INDEX_ARITHMETIC_H_
