#include "tenon/transforms/vector/safe_loads.h"

#include <utility>

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

class Finder : public Visitor {
 public:
  Finder(const absl::flat_hash_set<Var>& readable, Analyzer& analyzer)
      : readable_(readable), analyzer_(analyzer) {}

  void Visit(const Expr& expr) override {
    VisitChildren(expr);
    const auto* load = expr.As<BufferLoad>();
    if (load == nullptr || expr.type().is_vector() || !readable_.contains(load->buffer->data))
      return;
    const Expr& index = load->indices[0];
    analyzer_.BudgetFor(1);
    const bool is_inside =
        analyzer_.Proves(Le(IntConstant(index.type(), 0), index)) &&
        analyzer_.Proves(Lt(CastTo(kInt64, index), CastTo(kInt64, load->buffer->shape[0])));
    (is_inside ? safe : unsafe).insert(expr);
  }

  void Visit(const Stmt& stmt) override {
    const auto* loop = stmt.As<For>();
    if (loop == nullptr) return VisitChildren(stmt);
    const Analyzer::Scope scope(analyzer_);
    analyzer_.AssumeLoop(loop->var, {loop->min, loop->extent});
    Visit(loop->body);
  }

  absl::flat_hash_set<Expr> safe;
  absl::flat_hash_set<Expr> unsafe;  // One node may stand in several places.

 private:
  const absl::flat_hash_set<Var>& readable_;
  Analyzer& analyzer_;
};

}  // namespace

absl::flat_hash_set<Expr> FindSafeLoads(const Stmt& loop, const absl::flat_hash_set<Var>& readable,
                                        Analyzer& analyzer) {
  const bool has_masks =
      Contains<If>(loop) || Contains<While>(loop) ||
      Contains<Binary>(loop, [](const Binary& each) { return IsLogical(each.op); }) ||
      Contains<Call>(loop, [](const Call& each) { return each.callee == Intrinsic::kIfThenElse; });
  Finder finder(readable, analyzer);
  if (has_masks) finder.Visit(loop);
  for (const Expr& load : finder.unsafe) finder.safe.erase(load);
  return std::move(finder.safe);
}

}  // namespace tenon
