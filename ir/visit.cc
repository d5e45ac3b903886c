#include "tenon/ir/visit.h"

#include <optional>
#include <variant>

#include "absl/algorithm/container.h"
#include "tenon/ir/fields.h"

namespace tenon {
namespace {

class ExprWalker : public Visitor {
 public:
  explicit ExprWalker(absl::FunctionRef<void(const Expr&)> visit) : visit_(visit) {}
  using Visitor::Visit;
  void Visit(const Expr& expr) override {
    visit_(expr);
    VisitChildren(expr);
  }

 private:
  absl::FunctionRef<void(const Expr&)> visit_;
};

class ChildWalker : public Visitor {
 public:
  explicit ChildWalker(absl::FunctionRef<void(const Stmt&)> visit) : visit_(visit) {}
  using Visitor::VisitChildren;
  void Visit(const Expr& /*expr*/) override {}
  void Visit(const Stmt& stmt) override { visit_(stmt); }

 private:
  absl::FunctionRef<void(const Stmt&)> visit_;
};

}  // namespace

template <class T>
void Visitor::VisitField(const T& field, bool defines) {
  if constexpr (std::is_same_v<T, Var>) {
    defines ? Define(field) : Visit(field);
  } else if constexpr (std::is_same_v<T, Buffer>) {
    if (field) defines ? Define(field) : Use(field);
  } else if constexpr (std::is_same_v<T, Expr> || std::is_same_v<T, Stmt>) {
    if (field) Visit(field);
  } else if constexpr (HasFields<T>) {
    ForEachField<T>([&](auto member, bool defined) { VisitField(field.*member, defined); });
  } else if constexpr (kIsA<T, std::vector>) {
    for (const auto& item : field) VisitField(item, defines);
  } else if constexpr (kIsA<T, std::optional>) {
    if (field) VisitField(*field, defines);
  } else if constexpr (kIsA<T, std::variant>) {
    std::visit([&](const auto& held) { VisitField(held, defines); }, field);
  }
}

void Visitor::VisitChildren(const Expr& expr) {
  expr.Match([&](const auto& node) { VisitField(node, false); });
}

void Visitor::VisitChildren(const Stmt& stmt) {
  stmt.Match([&](const auto& node) { VisitField(node, false); });
}

void Visitor::VisitFunction(const PrimFunc& func) {
  for (const Param& param : func.params) Define(param.var);
  VisitField(func, false);
}

void Visitor::Define(const Buffer& buffer) {
  VisitField(*buffer, false);
  VisitField(buffer->data, !buffer->is_view);
}

void ForEachExpr(const Expr& root, absl::FunctionRef<void(const Expr&)> visit) {
  if (root) ExprWalker(visit).Visit(root);
}

void ForEachExpr(const Stmt& root, absl::FunctionRef<void(const Expr&)> visit) {
  if (root) ExprWalker(visit).Visit(root);
}

void ForEachStmt(const Stmt& root, absl::FunctionRef<void(const Stmt&)> visit) {
  if (!root) return;
  visit(root);
  const auto descend = [&](const Stmt& child) { ForEachStmt(child, visit); };
  ChildWalker(descend).VisitChildren(root);
}

std::vector<Stmt> ChildrenOf(const Stmt& stmt) {
  std::vector<Stmt> children;
  const auto collect = [&](const Stmt& child) { children.push_back(child); };
  ChildWalker(collect).VisitChildren(stmt);
  return children;
}

std::vector<Buffer> BuffersOf(const PrimFunc& func) {
  struct : Visitor {
    using Visitor::Define;
    using Visitor::Visit;
    void Define(const Buffer& buffer) override { buffers.push_back(buffer); }
    void Visit(const Expr& /*expr*/) override {}
    std::vector<Buffer> buffers;
  } finder;
  finder.VisitFunction(func);
  return finder.buffers;
}

std::vector<Var> VarsOf(const Expr& expr) {
  std::vector<Var> vars;
  ForEachExpr(expr, [&](const Expr& part) {
    const Var var = Var::From(part);
    if (var && !absl::c_linear_search(vars, var)) vars.push_back(var);
  });
  return vars;
}

bool Mentions(const Expr& expr, const Var& var) { return MentionsAny(expr, {var}); }

bool MentionsAny(const Expr& expr, const std::vector<Var>& vars) {
  return Contains<Variable>(expr, [&](const Variable& /*node*/, const Expr& var) {
    return absl::c_linear_search(vars, var);
  });
}

bool Mentions(const std::vector<Expr>& exprs, const Var& var) { return MentionsAny(exprs, {var}); }

bool MentionsAny(const std::vector<Expr>& exprs, const std::vector<Var>& vars) {
  return absl::c_any_of(exprs, [&](const Expr& expr) { return MentionsAny(expr, vars); });
}

bool ArePure(const std::vector<Expr>& exprs) {
  return absl::c_all_of(exprs, [](const Expr& expr) { return IsPure(expr); });
}

bool HasFixedLayout(const Buffer& buffer) {
  const auto is_fixed = [](const Expr& expr) { return VarsOf(expr).empty(); };
  return absl::c_all_of(buffer->shape, is_fixed) && absl::c_all_of(buffer->strides, is_fixed) &&
         is_fixed(buffer->elem_offset);
}

int64_t CountNodes(const Expr& expr) {
  int64_t count = 0;
  ForEachExpr(expr, [&](const Expr& /*node*/) { ++count; });
  return count;
}

bool IsPure(const Expr& expr) {
  bool pure = true;
  ForEachExpr(expr, [&](const Expr& part) {
    const auto* call = part.As<Call>();
    pure = pure && !part.As<BufferLoad>() && !part.As<FlatLoad>() && !part.As<ProducerLoad>() &&
           (call == nullptr || IsPure(call->callee));
  });
  return pure;
}

}  // namespace tenon
