#ifndef TENON_ANALYSIS_DEPENDENCE_COVERAGE_H_
#define TENON_ANALYSIS_DEPENDENCE_COVERAGE_H_

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Whether each element of `buffer` that `stmt` reads is proved to have been written by `stmt`
// before. Then it does not matter what the buffer held.
//
// Requires: int64 indices, no initializers, no matched buffers.
bool ReadsOnlyWhatItWrote(const Stmt& stmt, const Buffer& buffer, Analyzer& analyzer);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_COVERAGE_H_
