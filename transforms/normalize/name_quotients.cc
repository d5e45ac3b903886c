#include "tenon/transforms/normalize/name_quotients.h"

#include <utility>
#include <vector>

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {

namespace {

Stmt NameIn(const For& loop, const Stmt& stmt) {
  if (loop.kind != LoopKind::kParallel) return stmt;
  const std::vector<Var> inner = VarsDefinedBy(loop.body);
  std::vector<Stmt> body;
  Stmt rest = RewriteExprs(loop.body, [&](const Expr& expr) -> Expr {
    if (!DividesByUnknown(expr) || !IsPure(expr) || MentionsAny(expr, inner)) return expr;
    for (const Stmt& named : body) {
      if (StructurallyEqual(named.As<LetStmt>()->value, expr)) return named.As<LetStmt>()->var;
    }
    Var digit("digit", expr.type());
    body.emplace_back(LetStmt{digit, expr});
    return digit;
  });
  if (body.empty()) return stmt;
  body.push_back(std::move(rest));
  return Edit<For>(stmt, [&](For& copy) { copy.body = Seq(body); });
}

}  // namespace

PrimFunc NameQuotients(const PrimFunc& func) {
  return func.WithBody(RewriteEach<For>(func.body, NameIn));
}

bool DividesByUnknown(const Expr& expr) {
  const auto* binary = expr.As<Binary>();
  return binary != nullptr &&
         (binary->op == BinaryOp::kFloorDiv || binary->op == BinaryOp::kFloorMod) &&
         expr.type() == kInt64 && !AsInt(binary->b);
}

}  // namespace tenon
