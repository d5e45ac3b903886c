#ifndef TENON_IR_REWRITE_H_
#define TENON_IR_REWRITE_H_

#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

using VarMap = absl::flat_hash_map<Var, Expr>;
using BufferMap = absl::flat_hash_map<Buffer, Buffer>;

// Rebuilds IR. Unchanged parts are shared, rebuilt nodes keep their spans, and
// when a definition changes, its uses follow.
class Rewriter {
 public:
  Rewriter() = default;
  explicit Rewriter(VarMap vars, BufferMap buffers = {})
      : vars_(std::move(vars)), buffers_(std::move(buffers)) {}
  virtual ~Rewriter() = default;

  virtual Expr Rewrite(const Expr& expr) { return RewriteChildren(expr); }
  virtual Stmt Rewrite(const Stmt& stmt) { return RewriteChildren(stmt); }
  std::vector<Expr> RewriteAll(const std::vector<Expr>& exprs);
  PrimFunc RewriteFunction(const PrimFunc& func);

 protected:
  Expr RewriteChildren(const Expr& expr);
  Stmt RewriteChildren(const Stmt& stmt);

  // Each returns what is defined in place of its argument.
  virtual Var Define(const Var& var) { return var; }
  virtual Buffer Define(const Buffer& buffer);

  // Makes later uses of `from` read `to`.
  void Replace(const Var& from, Expr to) { vars_[from] = std::move(to); }
  void Replace(const Buffer& from, Buffer to) { buffers_[from] = std::move(to); }
  Buffer Replacement(const Buffer& buffer) const;

 private:
  template <class T>
  bool RewriteField(T& field, bool defines);

  VarMap vars_;
  BufferMap buffers_;
};

// Replaces each expression, or each statement, by `rewrite` of it, children first.
Expr RewriteExprs(const Expr& root, absl::FunctionRef<Expr(const Expr&)> rewrite);
Stmt RewriteExprs(const Stmt& root, absl::FunctionRef<Expr(const Expr&)> rewrite);
Stmt RewriteStmts(const Stmt& root, absl::FunctionRef<Stmt(const Stmt&)> rewrite);

// Replaces each Node under `root` by `rewrite(node, handle)`, children first.
template <class Node, class Root, class Rewrite>
auto RewriteEach(const Root& root, Rewrite rewrite) {
  const auto if_matching = [&]<class Handle>(const Handle& handle) -> Handle {
    const Node* node = handle.template As<Node>();
    return node != nullptr ? rewrite(*node, handle) : handle;
  };
  if constexpr (std::is_constructible_v<ExprNode::Kind, Node>) {
    return RewriteExprs(root, if_matching);
  } else {
    return RewriteStmts(root, if_matching);
  }
}

// `stmt` with each statement directly under it replaced by `rewrite` of it.
Stmt MapChildren(const Stmt& stmt, absl::FunctionRef<Stmt(const Stmt&)> rewrite);

// `expr` may be null.
Expr Substitute(const Expr& expr, const VarMap& vars);
Stmt Substitute(const Stmt& stmt, const VarMap& vars, const BufferMap& buffers = {});

// Defines what `redefine` returns in place of each buffer that `root` defines, and has the uses
// follow. `current` is `original` after the earlier replacements. `uses` is as in Substitute.
using Redefine = absl::FunctionRef<Buffer(const Buffer& original, const Buffer& current)>;
Stmt RedefineBuffers(const Stmt& root, Redefine redefine, const BufferMap& uses = {});

// Like Substitute, with fresh variables and buffers for those that `stmt`
// defines, so that the copy can stand beside the original.
Stmt Clone(const Stmt& stmt, const VarMap& vars = {});

// `definitions` and then `rest`, without the lets that it does not use: what they read may not be
// written yet.
Stmt WithNeededDefinitions(const std::vector<Stmt>& definitions, Stmt rest);

// `after` without the declared regions of the blocks that have changed since `before`.
Stmt WithoutStaleRegions(const Stmt& before, const Stmt& after);

// A copy of a statement with some fields changed:
//
//   Edit<For>(loop, [](For& copy) { copy.kind = LoopKind::kParallel; });
template <class Node, class Change>
Stmt Edit(const Stmt& stmt, Change change) {
  Node copy = *stmt.As<Node>();
  change(copy);
  return Stmt(std::move(copy), stmt.span());
}

// The same for a buffer. The copy is another buffer, with the same data variable.
template <class Change>
Buffer Edit(const Buffer& buffer, Change change) {
  BufferNode copy = *buffer;
  change(copy);
  return Buffer(std::move(copy));
}

}  // namespace tenon

#endif  // TENON_IR_REWRITE_H_
