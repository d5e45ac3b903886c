#ifndef TENON_TRANSFORMS_MEMORY_SHRINK_BUFFERS_H_
#define TENON_TRANSFORMS_MEMORY_SHRINK_BUFFERS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Cuts each temporary down to a box of constant size round the part that is used.
//
//   for i:                               for i:
//     allocate B[n, 8]             =>      allocate B[1, 4]
//     for j in 4: B[i, j + 2] = 0          for j in 4: B[0, j] = 0
//
// Requires: int64 indices, no blocks.
PrimFunc ShrinkBuffers(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_SHRINK_BUFFERS_H_
