#ifndef TENON_TRANSFORMS_MEMORY_ALIGN_STORAGE_H_
#define TENON_TRANSFORMS_MEMORY_ALIGN_STORAGE_H_

#include "tenon/ir/function.h"

namespace tenon {

// Pads the temporaries that have a StrideAlignment, so that a dimension's stride is an offset
// more than a multiple of a factor.
//
//   allocate S[32, 32], dimension 0 at 32k + 1    =>    allocate S[32, 32], strides (33, 1)
//
// One that is used through a view or a pointer stays as it is.
//
// Requires: int64 indices, no blocks.
PrimFunc AlignStorage(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_ALIGN_STORAGE_H_
