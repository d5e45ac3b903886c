#ifndef TENON_ANALYSIS_COST_OPERATIONS_H_
#define TENON_ANALYSIS_COST_OPERATIONS_H_

#include <optional>

#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The arithmetic on data that one run of `stmt` is written to do: a multiply-add is two operations
// and a maths function one. `sizes` gives values to its free variables. Both arms of a choice
// count. Null if a loop's length depends on data.
std::optional<double> CountOperations(const Stmt& stmt, const VarMap& sizes);

}  // namespace tenon

#endif  // TENON_ANALYSIS_COST_OPERATIONS_H_
