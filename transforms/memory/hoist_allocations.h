#ifndef TENON_TRANSFORMS_MEMORY_HOIST_ALLOCATIONS_H_
#define TENON_TRANSFORMS_MEMORY_HOIST_ALLOCATIONS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Moves allocations that may need the heap, which threads contend for, out of serial loops.
//
//   for i:                   allocate T[n]
//     allocate T[n]    =>    for i:
//     ...                      ...
//
// Requires: flat buffers.
PrimFunc HoistAllocations(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_HOIST_ALLOCATIONS_H_
