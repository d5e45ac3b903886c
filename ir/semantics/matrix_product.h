#ifndef TENON_IR_SEMANTICS_MATRIX_PRODUCT_H_
#define TENON_IR_SEMANTICS_MATRIX_PRODUCT_H_

#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// What a MatrixProduct means:
//
//   for i, j, k, g in grid(rows, columns, depth, group):
//     if condition: sum[i, j] += a[i, k][g] * b[k, j][g]
Stmt AsLoops(const Stmt& product);

// Replaces each MatrixProduct by those loops.
PrimFunc ExpandMatrixProducts(const PrimFunc& func);

// The index of an element of the tile, as an int64.
Expr IndexIn(const MatrixTile& tile, const Expr& row, const Expr& column);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_MATRIX_PRODUCT_H_
