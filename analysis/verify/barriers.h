#ifndef TENON_ANALYSIS_VERIFY_BARRIERS_H_
#define TENON_ANALYSIS_VERIFY_BARRIERS_H_

#include "absl/status/status.h"
#include "tenon/ir/function.h"

namespace tenon {

// Proves that whenever one thread of a workgroup reaches a barrier, all do: no branch or loop
// around it depends on the thread.
// Since the compiler places the barriers, a finding is an Internal error.
//
// Requires: UnifyThreads.
absl::Status CheckBarriers(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_ANALYSIS_VERIFY_BARRIERS_H_
