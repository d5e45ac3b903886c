#include "tenon/analysis/reductions/reduction.h"

#include <numeric>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Whether a cast is between the stored type and a wider integer.
bool WrapsAlike(const Cast& cast, const BufferStore& store) {
  const DataType stored = store.value.type();
  const DataType other = cast.type == stored ? cast.value.type() : cast.type;
  return stored.is_integer() && other.is_integer() && other.bits >= stored.bits &&
         (cast.type == stored || cast.value.type() == stored);
}

bool IsAccumulator(const Expr& expr, const BufferStore& store) {
  const auto* widened = expr.As<Cast>();
  const auto* load =
      (widened != nullptr && WrapsAlike(*widened, store) ? widened->value : expr).As<BufferLoad>();
  return load != nullptr && load->buffer == store.buffer &&
         StructurallyEqual(load->indices, store.indices);
}

// `chain` without the accumulator, or null if it is not there.
Expr WithoutAccumulator(const Expr& chain, BinaryOp op, const BufferStore& store) {
  if (const Binary* less = op == BinaryOp::kAdd ? AsBinary(chain, BinaryOp::kSub) : nullptr) {
    const Expr rest = IsAccumulator(less->a, store) ? IntConstant(chain.type(), 0)
                                                    : WithoutAccumulator(less->a, op, store);
    return rest ? rest - less->b : rest;
  }
  const Binary* link = AsBinary(chain, op);
  if (link == nullptr) return Expr();
  if (IsAccumulator(link->a, store)) return link->b;
  if (IsAccumulator(link->b, store)) return link->a;
  const Expr rest = WithoutAccumulator(link->a, op, store);
  return rest ? Expr(Binary{op, rest, link->b}, chain.span()) : rest;
}

bool ReadsItsBuffer(const BufferStore& store, const Expr& operand) {
  return EffectsOf(StoreTo(store.buffer, store.indices, operand))
      .reads.contains(store.buffer->data);
}

}  // namespace

std::optional<Reduction> MatchReduction(const BufferStore& store) {
  if (store.mask) return std::nullopt;
  if (const std::optional<SumUpdate> sum = SumUpdate::Match(store)) {
    const Expr operand = std::accumulate(sum->terms.begin() + 1, sum->terms.end(), sum->terms[0]);
    return ReadsItsBuffer(store, operand) ? std::nullopt
                                          : std::optional(Reduction{BinaryOp::kAdd, operand});
  }
  for (const BinaryOp op : {BinaryOp::kAdd, BinaryOp::kMul, BinaryOp::kMin, BinaryOp::kMax}) {
    if (op <= BinaryOp::kMul && store.value.type().is_float()) continue;
    // An integer sum or product has the same low bits if it is computed in a wider type.
    const auto* narrowed = store.value.As<Cast>();
    const bool is_wider =
        narrowed != nullptr && op <= BinaryOp::kMul && WrapsAlike(*narrowed, store);
    const Expr rest_of_chain =
        WithoutAccumulator(is_wider ? narrowed->value : store.value, op, store);
    if (!rest_of_chain) continue;
    const Expr operand = CastTo(store.value.type(), rest_of_chain);
    if (!ReadsItsBuffer(store, operand)) return Reduction{op, operand};
  }
  return std::nullopt;
}

std::optional<ProductTerm> MatchSumOfProducts(const BufferStore& store) {
  const std::optional<Reduction> sum = MatchReduction(store);
  const Binary* product =
      sum && sum->op == BinaryOp::kAdd ? AsBinary(sum->operand, BinaryOp::kMul) : nullptr;
  return product != nullptr ? std::optional(ProductTerm{product->a, product->b}) : std::nullopt;
}

Expr Accumulated(BinaryOp op, const Expr& accumulator, const Expr& operand) {
  return CastTo(accumulator.type(), Fold(op, CastTo(operand.type(), accumulator), operand));
}

Stmt WithProductsAsSums(const Stmt& stmt) {
  return RewriteEach<BufferStore>(stmt, [](const BufferStore& store, const Stmt& update) {
    const Expr factor = store.value.type().is_float()
                            ? WithoutAccumulator(store.value, BinaryOp::kMul, store)
                            : Expr();
    if (!factor) return update;
    return Edit<BufferStore>(update, [&](BufferStore& copy) {
      copy.value = LoadFrom(store.buffer, store.indices) + factor;
    });
  });
}

bool IsReorderableReduction(const Stmt& loop, bool strict_fp) {
  const Stmt updates = RewriteEach<Block>(loop, [](const Block& /*block*/, const Stmt& stmt) {
    return Edit<Block>(stmt, [](Block& copy) { copy.init = Stmt(); });
  });
  std::vector<const BufferStore*> stores;
  ForEach<BufferStore>(updates, [&](const BufferStore& store) { stores.push_back(&store); });
  if (stores.size() != 1 || !MatchReduction(*stores[0]) ||
      (strict_fp && stores[0]->value.type().is_float())) {
    return false;
  }
  const std::vector<Access> accesses = FindAccesses(updates);
  const auto write =
      absl::c_find_if(accesses, [](const Access& access) { return access.is_write; });
  if (write == accesses.end()) return false;
  return absl::c_count_if(
             accesses, [&](const Access& a) { return a.is_write || a.data == write->data; }) == 2;
}

bool ReducesToOneElement(const Stmt& loop, bool strict_fp) {
  const auto is_fixed = [&](const Access& access) {
    return absl::c_none_of(access.loops, [&](const Varying& inner) {
      const bool varies = inner.var == loop.As<For>()->var || !inner.range.min;
      return varies && Mentions(access.indices, inner.var);
    });
  };
  return IsReorderableReduction(loop, strict_fp) &&
         absl::c_all_of(FindAccesses(loop),
                        [&](const Access& access) { return !access.is_write || is_fixed(access); });
}

Expr IdentityOf(BinaryOp op, DataType type) {
  if (op == BinaryOp::kAdd || op == BinaryOp::kMul)
    return FloatConstant(type, op == BinaryOp::kAdd ? -0.0 : 1);
  if (type.is_bool()) return IntConstant(type, op == BinaryOp::kMin);
  // For an integer, infinity saturates to the type's extreme.
  return FloatConstant(type, op == BinaryOp::kMin ? INFINITY : -INFINITY);
}

}  // namespace tenon
