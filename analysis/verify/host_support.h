#ifndef TENON_ANALYSIS_VERIFY_HOST_SUPPORT_H_
#define TENON_ANALYSIS_VERIFY_HOST_SUPPORT_H_

#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// Reports all that neither a back end nor the interpreter can run: calls that belong to TVM's
// runtime or to one vendor's hardware, C calls with types that C lacks, memory behind a pointer
// that no buffer owns, and tensors without a buffer.
absl::Status CheckHostSupport(const PrimFunc& func);

// Each T.call_extern.
std::vector<Expr> CCallsOf(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_ANALYSIS_VERIFY_HOST_SUPPORT_H_
