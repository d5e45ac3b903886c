#include "tenon/transforms/sums/fuse_products.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/sum_loops.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/sums/sum_rewriter.h"

namespace tenon {
namespace {

// The two factors of `term`, or null if it is no product. `c ? a * b : k`, for a constant k, is the
// product of `c ? a : k` and `c ? b : 1`.
std::optional<std::pair<Expr, Expr>> FactorsOf(const Expr& term) {
  if (const Binary* product = AsBinary(term, BinaryOp::kMul))
    return std::pair(product->a, product->b);
  const Call* choice = AsCall(term, Intrinsic::kIfThenElse);
  if (choice == nullptr || !choice->args[2].As<Constant>()) return std::nullopt;
  const auto factors = FactorsOf(choice->args[1]);
  if (!factors) return std::nullopt;
  return std::pair(IfThenElse(choice->args[0], factors->first, choice->args[2]),
                   IfThenElse(choice->args[0], factors->second, FloatConstant(term.type(), 1)));
}

Stmt Fused(const Stmt& stmt) {
  const BufferStore& store = *stmt.As<BufferStore>();
  const SumUpdate update = *SumUpdate::Match(store);
  if (absl::c_none_of(update.terms, [](const Expr& term) { return FactorsOf(term).has_value(); }))
    return stmt;
  Expr total = CastTo(update.type, Expr(BufferLoad{store.buffer, store.indices}, stmt.span()));
  for (const Expr& term : update.terms) {
    const auto factors = FactorsOf(term);
    total = factors ? Expr(Call{update.type,
                                Intrinsic::kMultiplyAdd,
                                {factors->first, factors->second, total}},
                           term.span())
                    : total + term;
  }
  return Edit<BufferStore>(
      stmt, [&](BufferStore& copy) { copy.value = CastTo(store.value.type(), total); });
}

class Fuser : public SumRewriter {
 public:
  using SumRewriter::SumRewriter;

 private:
  Stmt RewriteLoop(const Stmt& loop, const std::vector<LoopSum>& sums) override {
    std::vector<Stmt> reductions;
    for (const LoopSum& sum : sums) {
      for (const Access& update : sum.updates) {
        // A scatter may be a permutation, which sums nothing.
        if (StaysInPlace(update, loop)) reductions.push_back(update.statement);
      }
    }
    bool has_others = false;
    const Stmt fused =
        RewriteEach<BufferStore>(loop, [&](const BufferStore& store, const Stmt& stmt) {
          if (absl::c_linear_search(reductions, stmt)) return Fused(stmt);
          has_others |= SumUpdate::Match(store).has_value();
          return stmt;
        });
    return has_others ? VisitChildren(fused) : fused;
  }
};

}  // namespace

PrimFunc FuseProducts(const PrimFunc& func) { return Fuser(func).Run(); }

}  // namespace tenon
