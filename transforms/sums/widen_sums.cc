#include "tenon/transforms/sums/widen_sums.h"

#include <optional>
#include <vector>

#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/sum_loops.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/sums/sum_rewriter.h"

namespace tenon {
namespace {

DataType WidestTypeOf(const LoopSum& sum) {
  DataType widest = sum.buffer->dtype;
  for (const Access& update : sum.updates) {
    const DataType type = SumUpdate::Match(*update.statement.As<BufferStore>())->type;
    if (type.bits > widest.bits) widest = type.with_lanes(widest.lanes);
  }
  return widest;
}

Stmt Converted(const Buffer& to, const Buffer& from, const std::vector<Expr>& element,
               const Expr& mask = Expr()) {
  const Expr value(BufferLoad{from, element, mask}, from->span);
  return Stmt(BufferStore{to, element, CastTo(AccessType(to->dtype, element), value), mask},
              from->span);
}

class Widener : public SumRewriter {
 public:
  using SumRewriter::SumRewriter;

 private:
  Stmt RewriteLoop(const Stmt& loop, const std::vector<LoopSum>& sums) override {
    std::vector<Stmt> before;
    std::vector<Stmt> after;
    Stmt widened = loop;
    for (const LoopSum& sum : sums) {
      const DataType type = WidestTypeOf(sum);
      if (type == sum.buffer->dtype) continue;
      const std::vector<SummedElements> all =
          ElementsOf(sum, loop, SummedElements::Scatter::kReplayed);
      if (all.empty()) continue;
      const Buffer wide = Companion(sum.buffer, "wide", type);
      for (const SummedElements& elements : all) {
        before.push_back(elements.ForEach(
            [&](const auto& element) { return Converted(wide, sum.buffer, element); }));
        after.push_back(elements.ForEach(
            [&](const auto& element) { return Converted(sum.buffer, wide, element); }));
      }
      widened = FollowStores(widened, sum.restarts, [&](const BufferStore& store) {
        return Converted(wide, sum.buffer, store.indices, store.mask);
      });
      widened = Redirected(widened, sum.buffer, wide);
    }
    return Seq({Seq(before), VisitChildren(widened), Seq(after)});
  }

  static Stmt Redirected(const Stmt& loop, const Buffer& narrow, const Buffer& wide) {
    return RewriteEach<BufferStore>(loop, [&](const BufferStore& store, const Stmt& stmt) {
      const std::optional<SumUpdate> update =
          store.buffer == narrow ? SumUpdate::Match(store) : std::nullopt;
      if (!update) return stmt;
      Expr total(BufferLoad{wide, store.indices}, stmt.span());
      for (const Expr& term : update->terms) total = total + CastTo(total.type(), term);
      return Stmt(BufferStore{wide, store.indices, total}, stmt.span());
    });
  }
};

}  // namespace

PrimFunc WidenSums(const PrimFunc& func) {
  const bool has_narrow_sum = Contains<BufferStore>(func.body, [](const BufferStore& store) {
    const std::optional<SumUpdate> update = SumUpdate::Match(store);
    return update && update->type != store.value.type();
  });
  return has_narrow_sum ? Widener(func).Run() : func;
}

}  // namespace tenon
