#include "tenon/ir/rewrite.h"

#include <optional>
#include <ranges>
#include <variant>

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/fields.h"
#include "tenon/ir/visit.h"
#include "tenon/support/check.h"

namespace tenon {
namespace {

class ExprRewriter : public Rewriter {
 public:
  explicit ExprRewriter(absl::FunctionRef<Expr(const Expr&)> rewrite) : rewrite_(rewrite) {}
  using Rewriter::Rewrite;
  Expr Rewrite(const Expr& expr) override {
    return rewrite_(RewriteChildren(expr)).OrAt(expr.span());
  }

 private:
  absl::FunctionRef<Expr(const Expr&)> rewrite_;
};

class ChildRewriter : public Rewriter {
 public:
  explicit ChildRewriter(absl::FunctionRef<Stmt(const Stmt&)> rewrite) : rewrite_(rewrite) {}
  using Rewriter::RewriteChildren;
  Expr Rewrite(const Expr& expr) override { return expr; }
  Stmt Rewrite(const Stmt& stmt) override { return rewrite_(stmt); }

 private:
  absl::FunctionRef<Stmt(const Stmt&)> rewrite_;
};

class Redefiner : public Rewriter {
 public:
  Redefiner(Redefine redefine, BufferMap uses)
      : Rewriter({}, std::move(uses)), redefine_(redefine) {}

 private:
  using Rewriter::Define;
  Buffer Define(const Buffer& buffer) override {
    return redefine_(buffer, Rewriter::Define(buffer));
  }

  Redefine redefine_;
};

class Cloner : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  using Rewriter::Define;
  Var Define(const Var& var) override { return Var(var.name(), var.type(), var.span()); }
  Buffer Define(const Buffer& buffer) override {
    BufferNode copy = *Rewriter::Define(buffer);
    copy.origin = nullptr;  // A tensor has one buffer.
    return Buffer(std::move(copy));
  }
};

template <class T>
bool Update(T& field, T value) {
  if (field == value) return false;
  field = std::move(value);
  return true;
}

}  // namespace

// Returns whether the field changed.
template <class T>
bool Rewriter::RewriteField(T& field, bool defines) {
  bool changed = false;
  if constexpr (std::is_same_v<T, Var> || std::is_same_v<T, Buffer>) {
    if (!field) return false;
    const T old = field;
    if (defines) {
      changed = Update(field, Define(old));
      if (changed) Replace(old, field);
    } else if constexpr (std::is_same_v<T, Var>) {
      changed = Update(field, Var::From(Rewrite(old)));
      if (!field) FailInvariant(old.name() + " must stay a variable");
    } else {
      changed = Update(field, Replacement(old));
    }
  } else if constexpr (std::is_same_v<T, Expr> || std::is_same_v<T, Stmt>) {
    changed = field && Update(field, Rewrite(field));
  } else if constexpr (HasFields<T>) {
    ForEachField<T>(
        [&](auto member, bool defined) { changed |= RewriteField(field.*member, defined); });
  } else if constexpr (kIsA<T, std::vector>) {
    for (auto& item : field) changed |= RewriteField(item, defines);
  } else if constexpr (kIsA<T, std::optional>) {
    changed = field && RewriteField(*field, defines);
  } else if constexpr (kIsA<T, std::variant>) {
    changed = std::visit([&](auto& held) { return RewriteField(held, defines); }, field);
  }
  return changed;
}

Expr Rewriter::RewriteChildren(const Expr& expr) {
  if (const Var var = Var::From(expr)) {
    const auto found = vars_.find(var);
    return found == vars_.end() ? expr : found->second;
  }
  return expr.Match([&](auto node) {
    return RewriteField(node, false) ? Expr(std::move(node), expr.span()) : expr;
  });
}

Stmt Rewriter::RewriteChildren(const Stmt& stmt) {
  return stmt.Match([&]<class Node>(Node node) {
    if (!RewriteField(node, false)) return stmt;
    if constexpr (std::is_same_v<Node, Sequence>) return Seq(node.stmts);
    if constexpr (std::is_same_v<Node, For>) {
      // A hint is no use of its memory, but follows it when that is replaced.
      for (PrefetchHint& hint : node.directives.prefetches)
        hint.data = Var::From(RewriteChildren(hint.data));
    }
    return Stmt(std::move(node), stmt.span());
  });
}

std::vector<Expr> Rewriter::RewriteAll(const std::vector<Expr>& exprs) {
  std::vector<Expr> rewritten = exprs;
  RewriteField(rewritten, false);
  return rewritten;
}

PrimFunc Rewriter::RewriteFunction(const PrimFunc& func) {
  PrimFunc rewritten = func;
  for (Param& param : rewritten.params) RewriteField(param.var, true);
  RewriteField(rewritten, false);
  return rewritten;
}

Buffer Rewriter::Define(const Buffer& buffer) {
  BufferNode node = *buffer;
  const bool layout_changed = RewriteField(node, false);
  const bool data_changed = RewriteField(node.data, !node.is_view);
  return layout_changed || data_changed ? Buffer(std::move(node)) : buffer;
}

Buffer Rewriter::Replacement(const Buffer& buffer) const {
  const auto found = buffers_.find(buffer);
  return found == buffers_.end() ? buffer : found->second;
}

Expr RewriteExprs(const Expr& root, absl::FunctionRef<Expr(const Expr&)> rewrite) {
  return ExprRewriter(rewrite).Rewrite(root);
}

Stmt RewriteExprs(const Stmt& root, absl::FunctionRef<Expr(const Expr&)> rewrite) {
  return ExprRewriter(rewrite).Rewrite(root);
}

Stmt RewriteStmts(const Stmt& root, absl::FunctionRef<Stmt(const Stmt&)> rewrite) {
  return rewrite(
      MapChildren(root, [&](const Stmt& child) { return RewriteStmts(child, rewrite); }));
}

Stmt MapChildren(const Stmt& stmt, absl::FunctionRef<Stmt(const Stmt&)> rewrite) {
  return ChildRewriter(rewrite).RewriteChildren(stmt);
}

Expr Substitute(const Expr& expr, const VarMap& vars) {
  if (!expr || vars.empty()) return expr;
  return RewriteEach<Variable>(expr, [&](const Variable& /*node*/, const Expr& var) {
    const auto found = vars.find(Var::From(var));
    return found == vars.end() ? var : found->second;
  });
}

Stmt Substitute(const Stmt& stmt, const VarMap& vars, const BufferMap& buffers) {
  return Rewriter(vars, buffers).Rewrite(stmt);
}

Stmt RedefineBuffers(const Stmt& root, Redefine redefine, const BufferMap& uses) {
  return Redefiner(redefine, uses).Rewrite(root);
}

Stmt WithNeededDefinitions(const std::vector<Stmt>& definitions, Stmt rest) {
  for (const Stmt& definition : std::views::reverse(definitions)) {
    const auto* let = definition.As<LetStmt>();
    bool needed = let == nullptr;
    ForEachExpr(rest, [&](const Expr& expr) { needed = needed || expr == let->var; });
    if (needed) rest = Seq({definition, rest});
  }
  return rest;
}

Stmt Clone(const Stmt& stmt, const VarMap& vars) { return Cloner(vars).Rewrite(stmt); }

Stmt WithoutStaleRegions(const Stmt& before, const Stmt& after) {
  absl::flat_hash_set<const Block*> unchanged;
  ForEach<Block>(before, [&](const Block& block) { unchanged.insert(&block); });
  return RewriteEach<Block>(after, [&](const Block& block, const Stmt& stmt) {
    if (unchanged.contains(&block)) return stmt;
    return Edit<Block>(stmt, [](Block& copy) { copy.reads = copy.writes = std::nullopt; });
  });
}

}  // namespace tenon
