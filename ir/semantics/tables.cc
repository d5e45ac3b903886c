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
    const Buffer source = Edit(buffer, [](BufferNode& node) {
      node.name += "_table";
      node.data = Var();
    });
    tables.emplace_back(Allocate{source}, span);

    const Buffer copy = Edit(buffer, [](BufferNode& node) { node.table = Table(); });
    Replace(buffer, copy);
    const DataType type = buffer->dtype;
    const Expr count = Index(buffer->table.bytes().size() / type.bytes());
    const Var i("i", kInt64);
    const Stmt element(FlatStore{type, copy->data, i, Expr(FlatLoad{type, source->data, i}, span)},
                       span);
    return Seq({Stmt(Allocate{copy}, span), Stmt(For{i, Index(0), count, element}, span)});
  }

  absl::flat_hash_set<Var> written_;
};

}  // namespace

PrimFunc HoistTables(const PrimFunc& func) {
  const auto has_table = [](const Allocate& each) { return each.buffer->table; };
  if (!Contains<Allocate>(func.body, has_table)) return func;
  Hoister hoister(func.body);
  const Stmt body = hoister.Rewrite(func.body);
  const auto* root = body.As<Block>();
  if (root == nullptr || !root->axes.empty() || root->init)
    return func.WithBody(Seq({Seq(hoister.tables), body}));
  return func.WithBody(
      Edit<Block>(body, [&](Block& copy) { copy.body = Seq({Seq(hoister.tables), copy.body}); }));
}

}  // namespace tenon
