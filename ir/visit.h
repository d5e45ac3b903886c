#ifndef TENON_IR_VISIT_H_
#define TENON_IR_VISIT_H_

#include <cstdint>
#include <type_traits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Walks IR in the order that things come into scope. Most callers want ForEach, below.
class Visitor {
 public:
  virtual ~Visitor() = default;

  virtual void Visit(const Expr& expr) { VisitChildren(expr); }
  virtual void Visit(const Stmt& stmt) { VisitChildren(stmt); }
  void VisitFunction(const PrimFunc& func);

 protected:
  void VisitChildren(const Expr& expr);
  void VisitChildren(const Stmt& stmt);

  virtual void Define(const Var& /*var*/) {}
  // Visits the buffer's layout, and defines its data variable unless it is a view.
  virtual void Define(const Buffer& buffer);
  virtual void Use(const Buffer& /*buffer*/) {}

 private:
  template <class T>
  void VisitField(const T& field, bool defines);
};

// Calls `visit` on each expression, or each statement, parents first.
void ForEachExpr(const Expr& root, absl::FunctionRef<void(const Expr&)> visit);
void ForEachExpr(const Stmt& root, absl::FunctionRef<void(const Expr&)> visit);
void ForEachStmt(const Stmt& root, absl::FunctionRef<void(const Stmt&)> visit);

// Calls `visit(node)` or `visit(node, handle)` on each Node under `root`, parents first:
//
//   ForEach<BufferLoad>(body, [&](const BufferLoad& load) { read.insert(load.buffer); });
template <class Node, class Root, class Visit>
void ForEach(const Root& root, Visit visit) {
  const auto if_matching = [&](const auto& handle) {
    const Node* node = handle.template As<Node>();
    if (node == nullptr) return;
    if constexpr (std::is_invocable_v<Visit, const Node&>) {
      visit(*node);
    } else {
      visit(*node, handle);
    }
  };
  if constexpr (std::is_constructible_v<ExprNode::Kind, Node>) {
    ForEachExpr(root, if_matching);
  } else {
    ForEachStmt(root, if_matching);
  }
}

// Whether there is a Node under `root` for which `test`, which takes what ForEach gives, holds.
template <class Node, class Root, class Test>
bool Contains(const Root& root, Test test) {
  bool found = false;
  ForEach<Node>(root, [&](const Node& node, [[maybe_unused]] const auto& handle) {
    if constexpr (std::is_invocable_v<Test, const Node&>) {
      found = found || test(node);
    } else {
      found = found || test(node, handle);
    }
  });
  return found;
}

template <class Node, class Root>
bool Contains(const Root& root) {
  return Contains<Node>(root, [](const Node& /*node*/) { return true; });
}

// The statements directly under `stmt`.
std::vector<Stmt> ChildrenOf(const Stmt& stmt);

// Every buffer that the function defines, its arguments first.
std::vector<Buffer> BuffersOf(const PrimFunc& func);

// The variables in `expr`, each once, in order of appearance. `expr` may be null.
std::vector<Var> VarsOf(const Expr& expr);
bool Mentions(const Expr& expr, const Var& var);
bool MentionsAny(const Expr& expr, const std::vector<Var>& vars);
// Whether one of `exprs` does, such as an access's indices.
bool Mentions(const std::vector<Expr>& exprs, const Var& var);
bool MentionsAny(const std::vector<Expr>& exprs, const std::vector<Var>& vars);

// Whether its shape, strides and offset mention no variable.
bool HasFixedLayout(const Buffer& buffer);

// Counts a shared part each time that it occurs. `expr` may be null.
int64_t CountNodes(const Expr& expr);

// Whether `expr` depends on variables alone: it reads no memory and calls nothing external.
bool IsPure(const Expr& expr);
bool ArePure(const std::vector<Expr>& exprs);

}  // namespace tenon

#endif  // TENON_IR_VISIT_H_
