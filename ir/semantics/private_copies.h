#ifndef TENON_IR_SEMANTICS_PRIVATE_COPIES_H_
#define TENON_IR_SEMANTICS_PRIVATE_COPIES_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// For giving each thread, or each iteration, its own copy of a temporary.

// `buffer` with `extents` as further leading dimensions. It keeps its data variable.
Buffer RowsOf(const Buffer& buffer, std::vector<Expr> extents, std::string_view scope);

// Makes `body` use just `rows[row]` wherever it used `buffer`, a view of it or its
// pointer. An allocation of `buffer` becomes one of `rows`.
//
//   B[i] = 0    =>    B[tx, i] = 0
//
// Requires: int64 indices. Blocks lose their regions.
absl::StatusOr<Stmt> IndexRows(const Stmt& body, const Buffer& buffer, const Buffer& rows,
                               const std::vector<Expr>& row);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_PRIVATE_COPIES_H_
