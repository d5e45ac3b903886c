#ifndef TENON_ANALYSIS_VERIFY_MEMORY_H_
#define TENON_ANALYSIS_VERIFY_MEMORY_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// On a GPU or an FPGA, the host cannot touch the arguments' memory. So each load and
// store of it must be in a thread environment: a thread-bound loop, or a "thread_extent"
// or "pipeline_exec_scope" attribute.
//
// An access counts through a view, a matched buffer, a bare pointer, or a chain of lets
// that read fields of a parameter. Temporaries, other targets and functions whose
// "calling_conv" is not the default are left alone.

// One statement that breaks the rule.
struct HostAccess {
  Span span;
  std::vector<std::string> arguments;
  Stmt outermost_loop;  // Null if the statement is in no loop.
  Var loop_to_bind;     // The outermost loop that the indices use, or else `outermost_loop`.
};

// In program order. A function with no target is an error.
absl::StatusOr<std::vector<HostAccess>> FindHostAccesses(const PrimFunc& func);

// An error for each access, or ok if there are none.
absl::Status ReportHostAccesses(const std::vector<HostAccess>& accesses);

// Both report every finding at once.
absl::Status VerifyMemory(const PrimFunc& func);
absl::Status VerifyMemory(const Module& module);

}  // namespace tenon

#endif  // TENON_ANALYSIS_VERIFY_MEMORY_H_
