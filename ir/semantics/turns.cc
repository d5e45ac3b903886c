#include "tenon/ir/semantics/turns.h"

#include <utility>

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Inlined lets can grow exponentially. Past this size the threads take turns, which is slower.
constexpr int kMaxInlinedNodes = 1000;

// `body` with its lets inlined. Null unless it is lets followed by stores that do not interfere.
Stmt AsSeparateStores(const Stmt& body) {
  VarMap values;
  std::vector<Stmt> stores;
  for (const Stmt& stmt : StatementsOf(body)) {
    if (const auto* let = stmt.As<LetStmt>();
        let != nullptr && stores.empty() && !MatchAtomic(let->value)) {
      const Expr value = Substitute(let->value, values);
      if (CountNodes(value) > kMaxInlinedNodes) return Stmt();
      values[let->var] = value;
      continue;
    }
    const Stmt store = Substitute(stmt, values);
    if (!store.As<BufferStore>() || Interfere(EffectsOf(store), EffectsOf(Seq(stores))))
      return Stmt();
    stores.push_back(store);
  }
  return Seq(stores);
}

}  // namespace

Stmt TakeTurns(const Stmt& body, const std::vector<const For*>& threads) {
  Expr position = Index(0);
  Expr count = Index(1);
  for (const For* loop : threads) {
    position = position * loop->extent + (loop->var - loop->min);
    count = count * loop->extent;
  }
  const Var turn("turn", kInt64, body.span());
  For turns{turn, Index(0), count, Guarded(Eq(position, turn), body)};
  turns.directives.takes_turns = true;
  return Stmt(std::move(turns), body.span());
}

Stmt AsWholeUpdates(const Stmt& body, const std::vector<const For*>& threads) {
  const bool is_in_turns = body.As<For>() && body.As<For>()->directives.takes_turns;
  // Threads that work together inside the block cannot take turns at it.
  if (is_in_turns || ContainsKernel(body) || Contains<Block>(body)) return body;
  const Stmt stores = AsSeparateStores(body);
  return stores ? stores : TakeTurns(body, threads);
}

}  // namespace tenon
