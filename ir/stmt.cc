#include "tenon/ir/stmt.h"

namespace tenon {

std::shared_ptr<const StmtNode> StmtNode::Make(Kind&& kind, Span&& span) {
  return std::make_shared<const StmtNode>(StmtNode{std::move(kind), std::move(span)});
}

Stmt Seq(const std::vector<Stmt>& stmts) {
  std::vector<Stmt> flat;
  for (const Stmt& stmt : stmts) {
    if (const auto* inner = stmt.As<Sequence>()) {
      flat.insert(flat.end(), inner->stmts.begin(), inner->stmts.end());
    } else if (stmt) {
      flat.push_back(stmt);
    }
  }
  if (flat.size() == 1) return flat.front();
  Span span = flat.empty() ? Span() : flat.front().span();
  return Stmt(Sequence{std::move(flat)}, std::move(span));
}

std::vector<Stmt> StatementsOf(const Stmt& stmt) {
  if (const auto* sequence = stmt.As<Sequence>()) return sequence->stmts;
  return stmt ? std::vector<Stmt>{stmt} : std::vector<Stmt>{};
}

bool IsDefinition(const Stmt& stmt) {
  return stmt.As<LetStmt>() || stmt.As<Allocate>() || stmt.As<DeclareView>();
}

bool IsNothing(const Stmt& stmt) {
  const auto* sequence = stmt.As<Sequence>();
  return !stmt || (sequence != nullptr && sequence->stmts.empty());
}

}  // namespace tenon
