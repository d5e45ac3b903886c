#include "tenon/transforms/lower/lower_blocks.h"

#include <vector>

#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/check.h"

namespace tenon {
namespace {

Stmt Lower(const Stmt& stmt) {
  if (const auto* attribute = stmt.As<Attribute>()) {
    const Var data = VolatileMemoryOf(*attribute);
    return Seq(
        {data ? Stmt(Attribute{{data}, attribute->key, {Index(1)}, Seq({})}, stmt.span()) : Stmt(),
         attribute->body});
  }
  const auto* block = stmt.As<Block>();
  if (block == nullptr) return stmt;
  TENON_CHECK(!block->init && block->matches.empty());
  std::vector<Stmt> stmts;
  stmts.reserve(block->axes.size() + block->allocations.size() + 1);
  for (const BlockAxis& axis : block->axes)
    stmts.emplace_back(LetStmt{axis.var, axis.value}, stmt.span());
  for (const Buffer& buffer : block->allocations) stmts.emplace_back(Allocate{buffer}, stmt.span());
  stmts.push_back(block->body);
  return Guarded(block->predicate, Seq(stmts));
}

}  // namespace

PrimFunc LowerRealizes(const PrimFunc& func) {
  return func.WithBody(
      RewriteEach<BufferRealize>(func.body, [](const BufferRealize& realize, const Stmt& stmt) {
        return Seq({Stmt(Allocate{realize.buffer}, stmt.span()), realize.body});
      }));
}

PrimFunc LowerBlocks(const PrimFunc& func) {
  return func.WithBody(RewriteStmts(LowerRealizes(func).body, Lower));
}

}  // namespace tenon
