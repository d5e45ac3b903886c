#ifndef TENON_TRANSFORMS_LOWER_BLOCKS_H_
#define TENON_TRANSFORMS_LOWER_BLOCKS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Replaces blocks by what they stand for, and drops attributes.
//
//   block(vi = i + 1, where i < 3):          if i < 3:
//     Row = match_buffer(A[vi, 0:8])   =>      vi = i + 1
//     Row[2] = 0                               A[vi, 2] = 0
//
// Requires: no initializers.  Ensures: no blocks, attributes or buffer realizes.
PrimFunc LowerBlocks(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_BLOCKS_H_
