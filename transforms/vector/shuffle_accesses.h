#ifndef TENON_TRANSFORMS_VECTOR_SHUFFLE_ACCESSES_H_
#define TENON_TRANSFORMS_VECTOR_SHUFFLE_ACCESSES_H_

#include "tenon/ir/function.h"

namespace tenon {

// Turns vector accesses whose lanes are not adjacent into adjacent ones and shuffles:
//
//   A[ramp(i, 2, 4)]                    two loads, and one shuffle
//   A[ramp(i + c, 2, 4)] = ..., c = 0, 1    one store, of the values interleaved
//
// Neighbouring loads are first shared, as share_loads.h shows. A load may then read elements that
// lie between those that it wants, but none beyond them.
//
// Requires: flat buffers, int64 indices.
PrimFunc ShuffleAccesses(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_SHUFFLE_ACCESSES_H_
