#include "tenon/transforms/lower/flatten_buffers.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/normalize/fix_layouts.h"

namespace tenon {
namespace {

bool IsFlat(const Buffer& buffer) {
  return buffer->shape.size() == 1 && buffer->strides.empty() && !buffer->elem_offset;
}

Buffer Flattened(const Buffer& buffer) {
  BufferNode node = *buffer;
  node.shape = {LengthOf(buffer, kInt64)};
  node.strides.clear();
  node.elem_offset = Expr();
  return Buffer(std::move(node));
}

class Flattener : public Rewriter {
 public:
  explicit Flattener(const PrimFunc& func) : analyzer_(func) {}

  Stmt ViewOfArgument(const Buffer& buffer) {
    if (!buffer || IsFlat(buffer)) return Stmt();
    BufferNode view = *Flattened(buffer);
    view.name += "_flat";
    view.is_view = true;
    flat_[buffer] = Buffer(std::move(view));
    return Stmt(DeclareView{flat_[buffer]}, buffer->span);
  }

  Expr Rewrite(const Expr& expr) override {
    const auto* load = expr.As<BufferLoad>();
    return load != nullptr ? Expr(FlatAccess(*load), expr.span()) : RewriteChildren(expr);
  }

  Stmt Rewrite(const Stmt& stmt) override {
    if (const auto* store = stmt.As<BufferStore>()) {
      BufferStore flat = FlatAccess(*store);
      flat.value = Rewrite(flat.value);
      return Stmt(std::move(flat), stmt.span());
    }
    if (const auto* view = stmt.As<DeclareView>())
      return Stmt(DeclareView{Declare(view->buffer)}, stmt.span());
    if (const auto* allocate = stmt.As<Allocate>())
      return Seq(
          {SizeCheck(allocate->buffer), Stmt(Allocate{Declare(allocate->buffer)}, stmt.span())});
    return RewriteChildren(stmt);
  }

 private:
  Buffer Declare(const Buffer& buffer) { return flat_[buffer] = Flattened(buffer); }

  // In floats, because the integer product could wrap to something small.
  Stmt SizeCheck(const Buffer& buffer) {
    const Expr fits =
        Simplify(Le(LengthOf(buffer, kFloat64), FloatConstant(kFloat64, kMaxSize)), analyzer_);
    if (IsTrue(fits)) return Stmt();
    return Stmt(Assert{fits, absl::StrCat("out of memory for '", buffer->name, "'")}, buffer->span);
  }

  template <class AccessNode>
  AccessNode FlatAccess(AccessNode access) {
    access.indices = RewriteAll(access.indices);
    if (access.mask) access.mask = Rewrite(access.mask);
    if (const auto flat = flat_.find(access.buffer); flat != flat_.end()) {
      access.indices = {OffsetOf(access.buffer, access.indices)};
      access.buffer = flat->second;
    }
    return access;
  }

  Analyzer analyzer_;
  BufferMap flat_;
};

}  // namespace

PrimFunc FlattenBuffers(const PrimFunc& func) {
  Flattener flattener(func);
  std::vector<Stmt> stmts;
  stmts.reserve(func.params.size() + 1);
  for (const Param& param : func.params) stmts.push_back(flattener.ViewOfArgument(param.buffer));
  stmts.push_back(flattener.Rewrite(FixLoadedLayouts(func).body));
  return func.WithBody(Seq(stmts));
}

}  // namespace tenon
