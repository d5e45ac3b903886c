#include "tenon/ir/semantics/tables.h"

#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

bool IsTable(const Stmt& stmt) { return stmt.As<Allocate>() && stmt.As<Allocate>()->buffer->table; }

class Hoister : public Rewriter {
 public:
  explicit Hoister(const Stmt& body) : written_(EffectsOf(body).writes) {}

  std::vector<Stmt> tables;

  using Rewriter::Rewrite;
  Stmt Rewrite(const Stmt& stmt) override {
    if (IsTable(stmt)) return Hoist(stmt.As<Allocate>()->buffer, stmt.span());
    const size_t earlier = tables.size();
    Stmt rewritten = RewriteChildren(stmt);
    if (!stmt.As<Block>() || tables.size() == earlier) return rewritten;
    // The block now reads memory from outside, which it did not declare.
    return Edit<Block>(rewritten, [](Block& copy) { copy.reads = std::nullopt; });
  }

 private:
  // Returns what stays in the table's place.
  Stmt Hoist(const Buffer& buffer, const Span& span) {
    if (!written_.contains(buffer->data)) {
      tables.emplace_back(Allocate{buffer}, span);
      return Seq({});
    }
    BufferNode node = *buffer;
    node.name += "_table";
    node.data = Var();
    const Buffer source(node);
    tables.emplace_back(Allocate{source}, span);

    node = *buffer;
    node.table = Table();
    const Buffer copy(node);
    Replace(buffer, copy);
    const Var i("i", kInt64);
    const Stmt element(
        FlatStore{node.dtype, copy->data, i, Expr(FlatLoad{node.dtype, source->data, i}, span)},
        span);
    return Seq(
        {Stmt(Allocate{copy}, span),
         Stmt(For{i, Index(0), Index(buffer->table.bytes().size() / node.dtype.bytes()), element},
              span)});
  }

  absl::flat_hash_set<Var> written_;
};

}  // namespace

PrimFunc HoistTables(const PrimFunc& func) {
  bool has_tables = false;
  ForEachStmt(func.body, [&](const Stmt& stmt) { has_tables |= IsTable(stmt); });
  if (!has_tables) return func;
  Hoister hoister(func.body);
  const Stmt body = hoister.Rewrite(func.body);
  const auto* root = body.As<Block>();
  if (root == nullptr || !root->axes.empty() || root->init)
    return func.WithBody(Seq({Seq(hoister.tables), body}));
  return func.WithBody(
      Edit<Block>(body, [&](Block& copy) { copy.body = Seq({Seq(hoister.tables), copy.body}); }));
}

}  // namespace tenon
