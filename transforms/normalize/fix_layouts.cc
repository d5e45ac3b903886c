#include "tenon/transforms/normalize/fix_layouts.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

class LayoutFixer : public Rewriter {
 public:
  using Rewriter::Rewrite;
  Stmt Rewrite(const Stmt& original) override {
    Stmt stmt = RewriteChildren(original);
    if (lets_.empty()) return stmt;
    lets_.push_back(stmt);
    return Seq(std::exchange(lets_, {}));
  }

 private:
  using Rewriter::Define;
  Buffer Define(const Buffer& original) override {
    Buffer buffer = Rewriter::Define(original);
    BufferNode node = *buffer;
    const auto fix = [&](Expr& expr) {
      if (IsPure(expr)) return;
      const Var size("size", expr.type());
      lets_.emplace_back(LetStmt{size, std::exchange(expr, size)}, buffer->span);
    };
    absl::c_for_each(node.shape, fix);
    absl::c_for_each(node.strides, fix);
    fix(node.elem_offset);
    return lets_.empty() ? buffer : Buffer(std::move(node));
  }

  std::vector<Stmt> lets_;
};

}  // namespace

PrimFunc FixLoadedLayouts(const PrimFunc& func) {
  return func.WithBody(LayoutFixer().Rewrite(func.body));
}

}  // namespace tenon
