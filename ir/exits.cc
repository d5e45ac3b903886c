#include "tenon/ir/exits.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/visit.h"

namespace tenon {

Stmt Exit(Intrinsic kind, const Expr& value, const Span& span) {
  Call call{kVoid, kind};
  if (value) call.args.push_back(value);
  return Stmt(Evaluate{Expr(std::move(call), span)}, span);
}

const Call* AsExit(const Stmt& stmt) {
  const Call* call = stmt.As<Evaluate>() ? stmt.As<Evaluate>()->value.As<Call>() : nullptr;
  const bool exits =
      call != nullptr && call->callee >= Intrinsic::kReturn && call->callee <= Intrinsic::kContinue;
  return exits ? call : nullptr;
}

bool MayExit(Intrinsic kind, const Stmt& stmt) {
  if (const Call* exit = AsExit(stmt)) return exit->callee == kind;
  if (kind != Intrinsic::kReturn && (stmt.As<For>() || stmt.As<While>())) return false;
  return absl::c_any_of(ChildrenOf(stmt), [&](const Stmt& child) { return MayExit(kind, child); });
}

bool AlwaysExits(const Stmt& stmt) {
  if (const auto* sequence = stmt.As<Sequence>())
    return absl::c_any_of(sequence->stmts, AlwaysExits);
  if (const auto* branch = stmt.As<If>())
    return AlwaysExits(branch->then_body) && AlwaysExits(branch->else_body);
  if (const auto* loop = stmt.As<While>())
    return IsTrue(loop->condition) && !MayExit(Intrinsic::kBreak, loop->body);
  if (const auto* attribute = stmt.As<Attribute>()) return AlwaysExits(attribute->body);
  if (const auto* block = stmt.As<Block>()) return !block->predicate && AlwaysExits(block->body);
  return AsExit(stmt) != nullptr;
}

}  // namespace tenon
