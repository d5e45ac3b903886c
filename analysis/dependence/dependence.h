#ifndef TENON_ANALYSIS_DEPENDENCE_DEPENDENCE_H_
#define TENON_ANALYSIS_DEPENDENCE_DEPENDENCE_H_

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Two accesses, at least one of them a write, that may touch one element.
struct Conflict {
  Access write;
  Access other;
};

// Looks for a conflict between runs of a loop's body that differ in `carrier`,
// which is the variable of `loop` or of a loop inside it. Finding none proves
// that those runs may go in any order, or at once. This goes by the real
// accesses, whatever the blocks declare.
//
// `analyzer` holds what is known outside the loop. With `only_data`, other
// memory is ignored. Requires: int64 indices, and no buffer matched outside the loop.
std::optional<Conflict> FindConflict(const Stmt& loop, const Var& carrier, Analyzer& analyzer,
                                     const Var& only_data = Var());

// Calls `visit` on each conflict for as long as it returns true.
void ForEachConflict(const Stmt& loop, const Var& carrier, Analyzer& analyzer, const Var& only_data,
                     absl::FunctionRef<bool(const Conflict&)> visit);

// Says "the write of A[i] may meet another iteration's read of A[i - 1]".
std::string DescribeConflict(const Conflict& conflict);

}  // namespace tenon

#endif  // TENON_ANALYSIS_DEPENDENCE_DEPENDENCE_H_
