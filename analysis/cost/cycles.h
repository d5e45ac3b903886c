#ifndef TENON_ANALYSIS_COST_CYCLES_H_
#define TENON_ANALYSIS_COST_CYCLES_H_

#include "tenon/analysis/cost/trend.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/target.h"

namespace tenon {

// Roughly how long a CPU takes to run `stmt`, with its loops as they are marked. This is the one
// model by which the compiler chooses between ways to run a nest. It counts:
//
// - The operations on each of core.h's ports, less those that are repeated or can leave a loop.
// - The shuffles and single loads of a vector whose lanes are not adjacent in memory.
// - The latency of a recurrence, and mispredicted branches.
// - The traffic at each level of the cache, and the threads that share the work.
//
// It takes time in proportion to the code and not to its loops. It proves nothing, so it may be
// given a sketch of a plan that is not known to be legal.
double EstimateCycles(const Stmt& stmt, const CpuDescription& cpu, const TypicalSizes& sizes = {});

}  // namespace tenon

#endif  // TENON_ANALYSIS_COST_CYCLES_H_
