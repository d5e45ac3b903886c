#ifndef TENON_ANALYSIS_REDUCTIONS_INIT_HOISTING_H_
#define TENON_ANALYSIS_REDUCTIONS_INIT_HOISTING_H_

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/semantics/reduction_nest.h"

namespace tenon {

// Whether a block's initializer can run for all its spatial points before
// nest.outermost(), to the same effect as just before each one's first update.
//
// Requires: int64 indices, no matched buffers.
bool CanHoistInit(const ReductionNest& nest, Analyzer& analyzer);

// Whether the initializer uses the variable of a spatial loop whose iterations may share a spatial
// point. Hoisting would run it for each of those iterations, and not only for the first.
bool InitDependsOnRepeatedLoop(const ReductionNest& nest, Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_ANALYSIS_REDUCTIONS_INIT_HOISTING_H_
