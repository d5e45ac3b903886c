#ifndef TENON_TRANSFORMS_MEMORY_PLACE_BUFFERS_H_
#define TENON_TRANSFORMS_MEMORY_PLACE_BUFFERS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Moves each allocation into the innermost loop that holds all its uses and
// passes no value through it from one iteration to another.
//
//   allocate B[n, 8]                for i:
//   for i:                            allocate B[n, 8]
//     for j: B[i, j] = ...    =>      for j: B[i, j] = ...
//     for j: ... = B[i, j]            for j: ... = B[i, j]
//
// Nothing moves into a thread-bound loop, and shared memory stays where it is.
//
// Requires: int64 indices, no blocks. ShrinkBuffers then makes B a single row.
PrimFunc PlaceBuffers(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_PLACE_BUFFERS_H_
