#ifndef TENON_ANALYSIS_DEPENDENCE_ALGEBRA_H_
#define TENON_ANALYSIS_DEPENDENCE_ALGEBRA_H_

#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"

namespace tenon {

// Two runs of some code, described by its loop variables. A variable not named may have any values.
struct RunPair {
  std::vector<Var> same;
  std::vector<Var> one_differs;
  Var later;  // If set, it is greater in the second run.
};

// Whether `first` in the first run and `second` in the second may overlap, that is, touch one
// element, as far as algebra on their indices can tell. Most callers want dependence.h.
bool MayOverlapByAlgebra(const Access& first, Access second, const RunPair& runs,
                         Analyzer& analyzer);

// The same, but tries each iteration of a short loop of `runs.same` in turn. That decides
// indices such as `t + (64 >> level)`.
bool MayOverlapInSomeIteration(const Access& first, const Access& second, const RunPair& runs,
                               Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_ALGEBRA_H_
