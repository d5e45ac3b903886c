#include "tenon/transforms/vector/strips.h"

#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon {

bool HasOnlyScalarArithmetic(const Stmt& stmt) {
  bool is_plain = true;
  ForEachExpr(stmt, [&](const Expr& expr) {
    const auto* call = expr.As<Call>();
    is_plain &= !expr.type().is_vector() && expr.type() != kHandle &&
                (call == nullptr || IsPure(call->callee));
  });
  return is_plain;
}

Buffer LocalBuffer(const std::string& name, DataType type, int64_t length) {
  return Buffer({.name = name, .dtype = type, .shape = {Index(length)}, .scope = "local"});
}

Stmt OverLanes(int64_t width, absl::FunctionRef<Stmt(const Var& lane)> body) {
  const Var lane("lane", kInt64);
  return Stmt(For{lane, Index(0), Index(width), body(lane), LoopKind::kVectorized});
}

Stmt AtLane(const For& loop, const Var& strip, int64_t width, const Var& lane, const Stmt& body) {
  const Expr position = strip * width + lane;
  const bool has_tail = AsInt(loop.extent).value_or(1) % width != 0;
  return Guarded(has_tail ? Lt(position, loop.extent) : Expr(),
                 Clone(body, {{loop.var, loop.min + position}}));
}

}  // namespace tenon
