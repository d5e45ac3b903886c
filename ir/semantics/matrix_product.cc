#include "tenon/ir/semantics/matrix_product.h"

#include <utility>
#include <vector>

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon {

Expr IndexIn(const MatrixTile& tile, const Expr& row, const Expr& column) {
  return CastTo(kInt64, tile.start) + row * tile.row_step + column * tile.column_step;
}

Stmt AsLoops(const Stmt& product) {
  const auto& [sum, a, b, rows, columns, depth, group, condition] = *product.As<MatrixProduct>();
  const Var i("i", kInt64), j("j", kInt64), k("k", kInt64), g("g", kInt64);
  const DataType type = sum.buffer->dtype;
  const Expr term = CastTo(type, LoadFrom(a.buffer, {IndexIn(a, i, k) + g})) *
                    CastTo(type, LoadFrom(b.buffer, {IndexIn(b, k, j) + g}));
  const std::vector<Expr> place = {IndexIn(sum, i, j)};
  Stmt nest = Guarded(
      condition, StoreTo(sum.buffer, place, LoadFrom(sum.buffer, place) + term, product.span()));
  for (const auto& [var, extent] : {std::pair(g, Index(group)),
                                    {k, CastTo(kInt64, depth)},
                                    {j, Index(columns)},
                                    {i, Index(rows)}})
    nest = Stmt(For{var, Index(0), extent, nest}, product.span());
  return nest;
}

PrimFunc ExpandMatrixProducts(const PrimFunc& func) {
  if (!Contains<MatrixProduct>(func.body)) return func;
  return func.WithBody(RewriteEach<MatrixProduct>(
      func.body, [](const MatrixProduct& /*product*/, const Stmt& stmt) { return AsLoops(stmt); }));
}

}  // namespace tenon
