#include "tenon/transforms/vector/narrow_indices.h"

#include "tenon/analysis/arith/analyzer.h"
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

class Narrower : public Rewriter {
 public:
  explicit Narrower(const Analyzer& analyzer) : analyzer_(analyzer) {}

  Expr Rewrite(const Expr& original) override {
    Expr expr = RewriteChildren(original);
    if (const auto* e = expr.As<Binary>(); e != nullptr && IsComparison(e->op)) {
      const Expr a = Narrowed(e->a, analyzer_);
      const Expr b = Narrowed(e->b, analyzer_);
      if (a && b) return Expr(Binary{e->op, a, b}, expr.span());
    }
    if (const auto* e = expr.As<Cast>()) {
      if (const Expr value = Narrowed(e->value, analyzer_)) return CastTo(e->type, value);
    }
    const auto* load = expr.As<BufferLoad>();
    return load != nullptr ? Expr(WithNarrowIndex(*load), expr.span()) : expr;
  }

  Stmt Rewrite(const Stmt& original) override {
    Stmt stmt = RewriteChildren(original);
    const auto* store = stmt.As<BufferStore>();
    return store != nullptr ? Stmt(WithNarrowIndex(*store), stmt.span()) : stmt;
  }

 private:
  template <class AccessNode>
  AccessNode WithNarrowIndex(AccessNode access) const {
    for (Expr& index : access.indices) {
      const bool is_dense =
          index.As<Broadcast>() || (index.As<Ramp>() && IsInt(index.As<Ramp>()->stride, 1));
      if (const Expr narrow = is_dense ? Expr() : Narrowed(index, analyzer_)) index = narrow;
    }
    return access;
  }

  const Analyzer& analyzer_;
};

Stmt Narrow(const Stmt& stmt, Analyzer& analyzer) {
  if (stmt.As<BufferStore>() || stmt.As<LetStmt>()) return Narrower(analyzer).Rewrite(stmt);
  return MapChildren(stmt, analyzer, [&](const Stmt& child) { return Narrow(child, analyzer); });
}

}  // namespace

PrimFunc NarrowIndices(const PrimFunc& func) {
  Analyzer analyzer(func);
  return func.WithBody(Narrow(func.body, analyzer));
}

}  // namespace tenon
