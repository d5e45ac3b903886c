#ifndef TENON_ANALYSIS_BLOCK_ACCESS_REGION_H_
#define TENON_ANALYSIS_BLOCK_ACCESS_REGION_H_

#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// What one run of a block touches, in terms of its axes, with one region for
// each buffer in order of first use.
//
//   for j in range(4):                    reads:  A[vi, 0:3]
//     if j < 3: B[vi, j] = A[vi, j]  =>   writes: B[vi, 0:3]
//
// A child block counts with the regions that it declares. An access through a
// matched buffer counts against its source, and the block's own allocations do
// not count. With an initializer, a region that is also written is not among the reads.
struct BlockAccessRegion {
  std::vector<BufferRegion> reads;
  std::vector<BufferRegion> writes;
  // Through a data pointer, so that no region can be told.
  std::vector<Access> opaque;
};

// `analyzer` holds what is known outside the block.
BlockAccessRegion FindBlockAccessRegion(const Block& block, Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_ANALYSIS_BLOCK_ACCESS_REGION_H_
