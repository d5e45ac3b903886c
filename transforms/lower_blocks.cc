#include "tenon/transforms/lower_blocks.h"

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/log/absl_check.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/match_buffer.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {
namespace {

class BlockLowerer : public Rewriter {
 public:
  Expr Rewrite(const Expr& original) override {
    Expr expr = RewriteChildren(original);
    const auto* load = expr.As<BufferLoad>();
    if (load == nullptr || !matches_.contains(load->buffer)) return expr;
    return Expr(InSource(*load), expr.span());
  }

  Stmt Rewrite(const Stmt& original) override {
    if (const auto* block = original.As<Block>()) return Lower(*block, original.span());
    if (const auto* attribute = original.As<Attribute>()) return Rewrite(attribute->body);
    Stmt stmt = RewriteChildren(original);
    if (const auto* realize = stmt.As<BufferRealize>()) {
      return Seq({Stmt(Allocate{realize->buffer}, stmt.span()), realize->body});
    }
    const auto* store = stmt.As<BufferStore>();
    if (store == nullptr || !matches_.contains(store->buffer)) return stmt;
    return Stmt(InSource(*store), stmt.span());
  }

 private:
  template <class AccessNode>
  AccessNode InSource(AccessNode access) const {
    for (auto match = matches_.end(); (match = matches_.find(access.buffer)) != matches_.end();) {
      access.indices = SourceIndices(match->second, access.indices);
      access.buffer = match->second.source.buffer;
    }
    return access;
  }

  Stmt Lower(const Block& block, const Span& span) {
    ABSL_CHECK(!block.init);
    const Expr predicate = block.predicate ? Rewrite(block.predicate) : Expr();
    std::vector<Stmt> stmts;
    const auto bind = [&](const Var& var, const Expr& value) {
      // Fresh, since sibling blocks may share a matched size.
      const Var fresh(var.name(), var.type(), var.span());
      stmts.emplace_back(LetStmt{fresh, value}, span);
      return fresh;
    };
    for (const BlockAxis& axis : block.axes) Replace(axis.var, bind(axis.var, Rewrite(axis.value)));
    for (const Buffer& buffer : block.allocations)
      stmts.push_back(Rewrite(Stmt(Allocate{buffer}, span)));
    for (MatchBuffer match : block.matches) {
      match.source.buffer = Replacement(match.source.buffer);
      for (Range& range : match.source.ranges) {
        range = {bind(Var("start", range.min.type()), Rewrite(range.min)), Rewrite(range.extent)};
      }
      const VarMap values = MatchedSizes(match);
      for (const Var& size : match.sizes) Replace(size, bind(size, Rewrite(values.at(size))));
      Replace(match.buffer->data, Rewrite(match.source.buffer->data));
      matches_[match.buffer] = match;
    }
    stmts.push_back(Rewrite(block.body));
    return Guarded(predicate, Seq(stmts));
  }

  absl::flat_hash_map<Buffer, MatchBuffer> matches_;
};

}  // namespace

PrimFunc LowerBlocks(const PrimFunc& func) {
  return func.WithBody(BlockLowerer().Rewrite(func.body));
}

}  // namespace tenon
