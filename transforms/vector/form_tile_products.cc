#include "tenon/transforms/vector/form_tile_products.h"

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tenon/analysis/reductions/matrix_units.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/matrix_product.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/vector/lanes.h"

namespace tenon {
namespace {

constexpr int64_t kSide = ByteProducts::kTileSide;

// Where a load of adjacent elements starts, as a tile of `rows` by `depth`.
std::optional<MatrixTile> StartsOf(const Expr& expr, const For& rows, const For& depth) {
  const auto* load = expr.As<BufferLoad>();
  const Ramp* ramp = load != nullptr && !load->mask ? load->indices[0].As<Ramp>() : nullptr;
  if (ramp == nullptr || !IsInt(ramp->stride, 1)) return std::nullopt;
  std::optional<MatrixTile> tile = TileAt(load->buffer, ramp->base, rows.var, depth.var);
  if (tile) tile->start = IndexIn(*tile, Index(0), CastTo(kInt64, depth.min));
  return tile;
}

// The four bytes that every lane holds, or null.
Expr RepeatedWord(const Expr& factor) {
  const Call* words = AsCall(factor, Intrinsic::kReinterpret);
  const Broadcast* same = words != nullptr ? words->args[0].As<Broadcast>() : nullptr;
  const Call* word = same != nullptr ? AsCall(same->value, Intrinsic::kReinterpret) : nullptr;
  return word != nullptr && word->args[0].type() == factor.type().with_lanes(4) ? word->args[0]
                                                                                : Expr();
}

// The product that one statement in the two loops does, which is one tile wide.
std::optional<MatrixProduct> MatchColumn(const Stmt& stmt, const For& rows, const For& depth) {
  const auto* store = stmt.As<BufferStore>();
  if (store == nullptr || store->mask || store->value.type().lanes != kSide) return std::nullopt;
  std::optional<DotProduct> dot = DotProduct::Match(store->value);
  if (!dot || !StructurallyEqual(dot->sum, LoadFrom(store->buffer, store->indices)))
    return std::nullopt;
  if (!RepeatedWord(dot->a)) std::swap(dot->a, dot->b);
  const std::optional<MatrixTile> sum = StartsOf(dot->sum, rows, depth);
  const std::optional<MatrixTile> a = StartsOf(RepeatedWord(dot->a), rows, depth);
  const std::optional<MatrixTile> b = StartsOf(dot->b, rows, depth);
  if (!sum || !a || !b || sum->column_step != 0 || b->row_step != 0) return std::nullopt;
  return MatrixProduct{{sum->buffer, sum->start, sum->row_step, 1},
                       *a,
                       {b->buffer, b->start, b->column_step, 4},
                       AsInt(rows.extent).value_or(0),
                       kSide,
                       depth.extent,
                       /*group=*/4};
}

// Whether `second` is the part of `first` that starts this many columns further.
bool IsFurtherBy(int64_t columns, const MatrixTile& first, const MatrixTile& second) {
  return first.buffer == second.buffer && first.row_step == second.row_step &&
         first.column_step == second.column_step &&
         Distance(first.start, second.start) == columns * first.column_step;
}

Stmt Formed(const For& depth, const Stmt& stmt) {
  const auto* rows = depth.body.As<For>();
  if (depth.kind == LoopKind::kParallel || rows == nullptr || !IsInt(rows->min, 0) ||
      !IsPure(depth.min))
    return stmt;
  const std::vector<Stmt> columns = StatementsOf(rows->body);
  if (columns.empty()) return stmt;
  std::optional<MatrixProduct> first = MatchColumn(columns.front(), *rows, depth);
  const std::optional<MatrixProduct> last = MatchColumn(columns.back(), *rows, depth);
  if (!first || !last) return stmt;
  first->columns = kSide * columns.size();
  const int64_t offset = first->columns - kSide;
  const bool fits = FitsAmx(*first) && IsFurtherBy(0, first->a, last->a) &&
                    IsFurtherBy(offset, first->sum, last->sum) &&
                    IsFurtherBy(offset, first->b, last->b);
  return fits ? Stmt(*std::move(first), columns.front().span()) : stmt;
}

}  // namespace

PrimFunc FormTileProducts(const PrimFunc& func) {
  return func.WithBody(RewriteEach<For>(func.body, Formed));
}

}  // namespace tenon
