#ifndef TENON_ANALYSIS_HOST_SUPPORT_H_
#define TENON_ANALYSIS_HOST_SUPPORT_H_

#include "absl/status/status.h"
#include "tenon/ir/function.h"

namespace tenon {

// Reports all that neither a back end nor the interpreter can run: calls of external functions, and
// tensors without a buffer.
absl::Status CheckHostSupport(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_ANALYSIS_HOST_SUPPORT_H_
