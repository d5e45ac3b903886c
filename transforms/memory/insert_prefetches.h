#ifndef TENON_TRANSFORMS_MEMORY_INSERT_PREFETCHES_H_
#define TENON_TRANSFORMS_MEMORY_INSERT_PREFETCHES_H_

#include "tenon/ir/function.h"

namespace tenon {

// Starts each loop that has a PrefetchHint by asking for the cache lines that a later iteration
// uses.
//
//   for i (2 ahead in A):            for i:
//     for j in 32: use(A[i, j])  =>    for line in 2: prefetch(A[i + 2, 16 * line])
//                                      for j in 32: use(A[i, j])
//
// If a nest in the loop calls maths functions on about as many elements as are to be fetched, that
// nest asks for the lines a few at a time, and its arithmetic hides the latency.
//
// Requires: int64 indices, no blocks.
PrimFunc InsertPrefetches(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_INSERT_PREFETCHES_H_
