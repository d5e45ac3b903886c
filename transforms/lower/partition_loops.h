#ifndef TENON_TRANSFORMS_LOWER_PARTITION_LOOPS_H_
#define TENON_TRANSFORMS_LOWER_PARTITION_LOOPS_H_

#include <cstdint>

#include "tenon/ir/function.h"

namespace tenon {

// An index that wraps round a shorter dimension has no vector that is clear of both its edges.
inline constexpr int64_t kLeastWrap = 24;

// Gives each innermost loop a steady part that is free of its guards, and of clamps and wrapping in
// its vectors' indices.
//
//   for i in 13:                        for i in 12:
//     for j in vectorized(8):     =>      for j in vectorized(8): A[8i + j] = 0
//       if 8i + j < 100:                for i in 12..13:
//         A[8i + j] = 0                   (as before)
//
// A nest of only vectorized and unrolled loops is unswitched instead: it gets a guard-free copy
// behind one test. So does a tile whose guards depend on none of its own loops but a filter's
// window. A reduction loop round a tile's rows is partitioned in place of the rows. No other outer
// loop is copied, so code grows at most threefold.
//
// Requires: int64 indices, no blocks. SimplifyFunction tidies the result.
PrimFunc PartitionLoops(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_PARTITION_LOOPS_H_
