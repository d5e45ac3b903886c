#include "tenon/transforms/vector/narrow_indices.h"

#include <bit>
#include <cstdint>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"

namespace tenon {
namespace {

bool IsWideVector(const Expr& expr) {
  return expr.type().is_vector() && expr.type().element() == kInt64;
}

// The same value in int32, or null.
Expr Narrowed(const Expr& expr, const Analyzer& analyzer) {
  if (!IsWideVector(expr) || !analyzer.BoundsOf(expr).FitsIn(kInt32)) return Expr();
  const DataType type = kInt32.with_lanes(expr.type().lanes);
  if (const auto* e = expr.As<Broadcast>()) return CastTo(type, e->value);
  if (const auto* e = expr.As<Cast>(); e != nullptr && !e->value.type().is_float())
    return CastTo(type, e->value);
  if (const auto* e = expr.As<Ramp>())
    return Expr(Ramp{CastTo(kInt32, e->base), CastTo(kInt32, e->stride), e->lanes}, expr.span());
  const auto* binary = expr.As<Binary>();
  const Expr a = binary != nullptr ? Narrowed(binary->a, analyzer) : Expr();
  const Expr b = a ? Narrowed(binary->b, analyzer) : Expr();
  return b ? Expr(Binary{binary->op, a, b}, expr.span()) : b;
}

template <class AccessNode>
AccessNode WithNarrowIndex(AccessNode access, const Analyzer& analyzer) {
  for (Expr& index : access.indices) {
    const bool is_dense =
        index.As<Broadcast>() || (index.As<Ramp>() && IsInt(index.As<Ramp>()->stride, 1));
    if (const Expr narrow = is_dense ? Expr() : Narrowed(index, analyzer)) index = narrow;
  }
  return access;
}

// Narrows the operands of a comparison, a scalar division, a cast or a load, whose own types then
// stay the same.
Expr WithNarrowOperands(const Expr& expr, const Analyzer& analyzer) {
  if (const auto* e = expr.As<Binary>(); e != nullptr && IsComparison(e->op)) {
    const Expr a = Narrowed(e->a, analyzer);
    const Expr b = Narrowed(e->b, analyzer);
    if (a && b) return Expr(Binary{e->op, a, b}, expr.span());
  }
  if (const auto* e = expr.As<Binary>();
      e != nullptr && expr.type() == kInt64 &&
      (e->op == BinaryOp::kFloorDiv || e->op == BinaryOp::kFloorMod)) {
    const Interval divisor = analyzer.BoundsOf(e->b);
    const bool is_shift = divisor.low == divisor.high && std::has_single_bit<uint64_t>(divisor.low);
    if (!is_shift && divisor.low > 0 && divisor.FitsIn(kUInt32) &&
        analyzer.BoundsOf(e->a).FitsIn(kUInt32))
      return CastTo(kInt64,
                    Expr(Binary{e->op, CastTo(kUInt32, e->a), CastTo(kUInt32, e->b)}, expr.span()));
  }
  if (const auto* e = expr.As<Cast>()) {
    if (const Expr value = Narrowed(e->value, analyzer)) return CastTo(e->type, value);
  }
  const auto* load = expr.As<BufferLoad>();
  return load != nullptr ? Expr(WithNarrowIndex(*load, analyzer), expr.span()) : expr;
}

Stmt Narrow(const Stmt& stmt, Analyzer& analyzer) {
  if (stmt.As<BufferStore>() || stmt.As<LetStmt>()) {
    const Stmt narrow =
        RewriteExprs(stmt, [&](const Expr& e) { return WithNarrowOperands(e, analyzer); });
    const auto* store = narrow.As<BufferStore>();
    return store != nullptr ? Stmt(WithNarrowIndex(*store, analyzer), stmt.span()) : narrow;
  }
  return MapChildren(stmt, analyzer, [&](const Stmt& child) { return Narrow(child, analyzer); });
}

}  // namespace

PrimFunc NarrowIndices(const PrimFunc& func) {
  Analyzer analyzer(func);
  return func.WithBody(Narrow(func.body, analyzer));
}

}  // namespace tenon
