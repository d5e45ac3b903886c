#ifndef TENON_TRANSFORMS_NORMALIZE_LOWER_MATCH_BUFFERS_H_
#define TENON_TRANSFORMS_NORMALIZE_LOWER_MATCH_BUFFERS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Makes each access of a matched buffer an access of its source, so that no
// memory goes by two names when dependences are looked for.
//
//   Row = match_buffer(A[vi, 4:8])
//   Row[2] = 0                         =>    A[vi, 6] = 0
//
// Ensures: no block has matched buffers. Blocks inside one that had lose their regions.
PrimFunc LowerMatchBuffers(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_LOWER_MATCH_BUFFERS_H_
