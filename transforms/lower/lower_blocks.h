#ifndef TENON_TRANSFORMS_LOWER_LOWER_BLOCKS_H_
#define TENON_TRANSFORMS_LOWER_LOWER_BLOCKS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Replaces blocks by what they stand for, and drops attributes.
//
//   block(vi = i + 1, where i < 3):        if i < 3:
//     A[vi] = 0                      =>      vi = i + 1
//                                            A[vi] = 0
//
// Requires: no initializers or matched buffers.
// Ensures: no blocks or buffer realizes. The only attributes mark memory volatile, and have no
// body.
PrimFunc LowerBlocks(const PrimFunc& func);

// Just replaces each buffer realize by an allocation.
PrimFunc LowerRealizes(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_LOWER_BLOCKS_H_
