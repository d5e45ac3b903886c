#ifndef TENON_ANALYSIS_DEPENDENCE_ENUMERATION_H_
#define TENON_ANALYSIS_DEPENDENCE_ENUMERATION_H_

#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/algebra.h"

namespace tenon {

// Like MayOverlapByAlgebra, but works out every element that the two touch. That decides any index,
// however it is spelled, if its loops are short and of constant length. It ignores `runs.later`.
bool MayOverlapByEnumeration(const Access& first, const Access& second, const RunPair& runs);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_ENUMERATION_H_
