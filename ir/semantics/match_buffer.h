#ifndef TENON_IR_SEMANTICS_MATCH_BUFFER_H_
#define TENON_IR_SEMANTICS_MATCH_BUFFER_H_

#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The value of each of the match's sizes. One that the source does not determine is left out.
VarMap MatchedSizes(const MatchBuffer& match);

// Where `indices` of the matched buffer lie in its source.
std::vector<Expr> SourceIndices(const MatchBuffer& match, const std::vector<Expr>& indices);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_MATCH_BUFFER_H_
