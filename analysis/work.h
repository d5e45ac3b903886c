#ifndef TENON_ANALYSIS_WORK_H_
#define TENON_ANALYSIS_WORK_H_

#include "tenon/ir/stmt.h"

namespace tenon {

// Roughly how many stores, of scalars or of vectors, one run of `stmt` does. A
// loop of unknown length counts as a long one.
double EstimateWork(const Stmt& stmt);

}  // namespace tenon

#endif  // TENON_ANALYSIS_WORK_H_
