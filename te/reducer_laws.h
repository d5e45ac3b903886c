#ifndef TENON_TE_REDUCER_LAWS_H_
#define TENON_TE_REDUCER_LAWS_H_

#include <vector>

#include "absl/status/status.h"
#include "tenon/ir/expr.h"
#include "tenon/te/operation.h"

namespace tenon::te {

// Checks that a reduction gives one result however its terms are grouped and ordered, and that its
// identity changes nothing. That is not proved but tested, on sample values in place of those
// `sources` that are not constant. The error says which law fails, and for what.
absl::Status CheckReducerLaws(const ReduceClause& reduce, const std::vector<Expr>& sources);

}  // namespace tenon::te

#endif  // TENON_TE_REDUCER_LAWS_H_
