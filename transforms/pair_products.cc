#include "tenon/transforms/pair_products.h"

#include <optional>
#include <vector>

#include "tenon/analysis/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/lanes.h"

namespace tenon {
namespace {

constexpr int kMaxLanes = 64;

// The load that a factor is, once widened and perhaps broadcast. Or null.
const BufferLoad* ShortIn(const Expr& factor) {
  if (const auto* same = factor.As<Broadcast>()) return ShortIn(same->value);
  const auto* cast = factor.As<Cast>();
  if (cast == nullptr) return nullptr;
  const auto* same = cast->value.As<Broadcast>();
  const auto* load = (same != nullptr ? same->value : cast->value).As<BufferLoad>();
  return load != nullptr && !load->mask && load->buffer->dtype == kInt16 ? load : nullptr;
}

// The lanes of two factors in turn, or null if one load does not give them.
Expr Zipped(const Expr& first, const Expr& second) {
  const BufferLoad* x = ShortIn(first);
  const BufferLoad* y = ShortIn(second);
  if (x == nullptr || y == nullptr || x->buffer != y->buffer) return Expr();
  const int lanes = 2 * first.type().lanes;
  const auto* xs = x->indices[0].As<Ramp>();
  const auto* ys = y->indices[0].As<Ramp>();
  Expr shorts;
  if (xs != nullptr && ys != nullptr) {
    if (IsInt(xs->stride, 2) && IsInt(ys->stride, 2) && Distance(xs->base, ys->base) == 1)
      shorts = LoadAdjacent(x->buffer, xs->base, lanes);
  } else if (!x->indices[0].type().is_vector() && Distance(x->indices[0], y->indices[0]) == 1) {
    // Broadcast as one word, which a load can do by itself.
    const Expr word(
        Call{kInt32, Intrinsic::kReinterpret, {LoadAdjacent(x->buffer, x->indices[0], 2)}});
    shorts = Expr(
        Call{kInt16.with_lanes(lanes), Intrinsic::kReinterpret, {BroadcastTo(lanes / 2, word)}});
  }
  return shorts ? CastTo(kInt32.with_lanes(lanes), shorts) : Expr();
}

// What a statement adds to a vector of int32, if that is a product. Or null.
Expr ProductIn(const Stmt& stmt) {
  const auto* store = stmt.As<BufferStore>();
  if (store == nullptr || store->mask || store->buffer->dtype != kInt32) return Expr();
  const auto* ramp = store->indices[0].As<Ramp>();
  const std::optional<Reduction> sum = MatchReduction(*store);
  return ramp != nullptr && IsInt(ramp->stride, 1) && ramp->lanes <= kMaxLanes &&
                 IsPure(ramp->base) && sum && sum->op == BinaryOp::kAdd &&
                 AsBinary(sum->operand, BinaryOp::kMul)
             ? sum->operand
             : Expr();
}

// Null if the two are not a pair.
Stmt Paired(const Stmt& first, const Stmt& second) {
  const Expr x = ProductIn(first);
  const Expr y = x ? ProductIn(second) : Expr();
  if (!y) return Stmt();
  const BufferStore& store = *first.As<BufferStore>();
  const BufferStore& other = *second.As<BufferStore>();
  if (store.buffer != other.buffer || !StructurallyEqual(store.indices, other.indices))
    return Stmt();
  const Expr a = Zipped(x.As<Binary>()->a, y.As<Binary>()->a);
  const Expr b = Zipped(x.As<Binary>()->b, y.As<Binary>()->b);
  if (!a || !b) return Stmt();
  const Var products("products", a.type());
  const auto half = [&](int start) {
    return PickLanes({products}, x.type().lanes, [&](int lane) { return 2 * lane + start; });
  };
  return Edit<BufferStore>(first, [&](BufferStore& copy) {
    copy.value = Expr(BufferLoad{store.buffer, store.indices}) +
                 Expr(Let{products, a * b, half(0) + half(1)});
  });
}

}  // namespace

PrimFunc PairProducts(const PrimFunc& func) {
  return func.WithBody(
      RewriteEach<Sequence>(func.body, [](const Sequence& sequence, const Stmt& /*stmt*/) {
        std::vector<Stmt> stmts;
        for (const Stmt& stmt : sequence.stmts) {
          const Stmt paired = stmts.empty() ? Stmt() : Paired(stmts.back(), stmt);
          if (paired) stmts.pop_back();
          stmts.push_back(paired ? paired : stmt);
        }
        return Seq(stmts);
      }));
}

}  // namespace tenon
