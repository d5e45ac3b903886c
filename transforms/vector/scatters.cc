
#include "tenon/transforms/vector/scatters.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/sum_loops.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/vector/strips.h"

namespace tenon {
namespace {
// Indices that differ by less than this share a note.
constexpr int64_t kNearby = 1 << 16;

// The part of a store's value that does not involve its own element: the whole, or one operand of
// its outermost operation. Null if there is no such part.
Expr OperandOf(const BufferStore& store) {
  const auto reads_it = [&](const Expr& expr) {
    return EffectsOf(expr).reads.contains(store.buffer->data);
  };
  if (absl::c_any_of(store.indices, reads_it)) return Expr();
  if (!reads_it(store.value)) return store.value;
  const auto* update = store.value.As<Binary>();
  const auto* old = update != nullptr ? update->a.As<BufferLoad>() : nullptr;
  return old != nullptr && old->buffer == store.buffer &&
                 StructurallyEqual(old->indices, store.indices) && !IsLogical(update->op) &&
                 !reads_it(update->b)
             ? update->b
             : Expr();
}
}  // namespace
Scatters::Scatters(const Stmt& loop) : effects_(EffectsOf(loop)) {
  ForEach<LetStmt>(loop, [&](const LetStmt& let) {
    if (let.value.As<Variable>()) aliases_[let.var] = Substitute(let.value, aliases_);
  });
  const std::vector<Access> accesses = FindAccesses(loop);
  const auto is_scatter = [&](const Access& access) {
    const auto* store = access.statement.As<BufferStore>();
    return store != nullptr && store->buffer == access.buffer && !store->mask &&
           OperandOf(*store) && !StaysInPlace(access, loop) &&
           (access.loops.size() > access.depth || !ArePure(access.indices));
  };
  for (const Access& write : accesses) {
    if (write.is_write && !absl::c_linear_search(stores_, write.statement) &&
        absl::c_all_of(accesses, [&](const Access& other) {
          return other.data != write.data || is_scatter(other);
        })) {
      stores_.push_back(write.statement);
      are_conditional_.push_back(
          !absl::c_linear_search(StatementsOf(loop.As<For>()->body), write.statement));
    }
  }
  // One statement that stands in two places would need two notes.
  const auto is_listed = [&](const BufferStore& /*store*/, const Stmt& stmt) {
    return absl::c_linear_search(stores_, stmt);
  };
  size_t places = 0;
  ForEach<BufferStore>(
      loop, [&](const BufferStore& store, const Stmt& stmt) { places += is_listed(store, stmt); });
  if (places != stores_.size()) stores_.clear();
}
Stmt Scatters::Without(const Stmt& stmt) const {
  return RewriteEach<BufferStore>(stmt, [&](const BufferStore& store, const Stmt& each) {
    if (!absl::c_linear_search(stores_, each)) return each;
    return Seq(Map(Joined(store.indices, {OperandOf(store)}),
                   [](const Expr& part) { return Stmt(Evaluate{part}); }));
  });
}
Stmt Scatters::Strip(const Stmt& body, int64_t width, const Var& lane, const Expr& count,
                     absl::FunctionRef<Stmt(const Stmt&)> vectorize) const {
  const Var turn("lane", kInt64);
  std::vector<Stmt> allocations;
  std::vector<Stmt> clearings;
  std::vector<Stmt> stores;
  Stmt noted = body;
  // The notes that later stores can use too, as those to the corners of one cell do.
  std::vector<std::pair<Expr, Expr>> shared;
  for (size_t n = 0; n < stores_.size(); ++n) {
    BufferStore store = *stores_[n].As<BufferStore>();
    std::vector<Stmt> notes;
    const auto note = [&](const Expr& value) {
      if (value.As<Constant>()) return value;
      const Expr key = Substitute(value, aliases_);
      for (const auto& [known, load] : shared) {
        if (StructurallyEqual(known, key)) return load;
      }
      const Buffer lanes = LocalBuffer(store.buffer->name + "_noted", value.type(), width);
      if (!are_conditional_[n] && !Overlap(EffectsOf(value).reads, effects_.writes))
        shared.emplace_back(key, LoadFrom(lanes, {turn}));
      allocations.emplace_back(Allocate{lanes});
      notes.push_back(StoreTo(lanes, {lane}, value));
      return LoadFrom(lanes, {turn});
    };
    const Expr operand = OperandOf(store);
    for (size_t d = 0; d < store.indices.size(); ++d) {
      // An index has been checked by now, so it fits the type of its dimension.
      const bool is_short = AsInt(store.buffer->shape[d]).value_or(kMaxSize) <= INT32_MAX - kNearby;
      const Binary* sum = AsBinary(store.indices[d], BinaryOp::kAdd);
      const int64_t offset = sum != nullptr && AsInt(sum->b) > -kNearby && AsInt(sum->b) < kNearby
                                 ? *AsInt(sum->b)
                                 : 0;
      const Expr base = offset != 0 ? sum->a : store.indices[d];
      store.indices[d] = CastTo(kInt64, note(CastTo(is_short ? kInt32 : kInt64, base))) + offset;
    }
    store.value = operand == store.value
                      ? note(operand)
                      : Expr(Binary{store.value.As<Binary>()->op,
                                    LoadFrom(store.buffer, store.indices), note(operand)});
    Expr is_noted;
    if (are_conditional_[n]) {
      const Buffer flags = LocalBuffer(store.buffer->name + "_flags", kInt32, width);
      allocations.emplace_back(Allocate{flags});
      clearings.push_back(StoreTo(flags, {lane}, IntConstant(kInt32, 0)));
      notes.push_back(StoreTo(flags, {lane}, IntConstant(kInt32, 1)));
      is_noted = Lt(IntConstant(kInt32, 0), LoadFrom(flags, {turn}));
    }
    stores.push_back(Guarded(is_noted, Stmt(store, stores_[n].span())));
    noted = RewriteStmts(noted,
                         [&](const Stmt& each) { return each == stores_[n] ? Seq(notes) : each; });
  }
  return Seq({Seq(allocations), vectorize(Seq({Seq(clearings), noted})),
              empty() ? Stmt() : Stmt(For{turn, Index(0), count, Seq(stores)})});
}
}  // namespace tenon
