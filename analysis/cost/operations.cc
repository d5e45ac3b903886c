#include "tenon/analysis/cost/operations.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

class Counter : public Visitor {
 public:
  explicit Counter(VarMap sizes) : values_(std::move(sizes)) {}

  void Visit(const Expr& expr) override {
    if (expr.As<BufferLoad>()) return;
    const auto* binary = expr.As<Binary>();
    const auto* call = expr.As<Call>();
    const bool is_arithmetic =
        binary != nullptr ? !IsComparison(binary->op) && !IsLogical(binary->op)
                          : call != nullptr && InfoOf(call->callee).signature != Signature::kOther;
    if (is_arithmetic && (expr.type().is_float() || !IsPure(expr)))
      total += runs_ * expr.type().lanes * (call != nullptr && IsMultiplyAdd(call->callee) ? 2 : 1);
    VisitChildren(expr);
  }

  void Visit(const Stmt& stmt) override {
    if (stmt.As<While>()) total = NAN;
    if (const auto* store = stmt.As<BufferStore>()) return Visit(store->value);
    if (const auto* let = stmt.As<LetStmt>()) values_[let->var] = Substitute(let->value, values_);
    const auto* loop = stmt.As<For>();
    if (loop == nullptr) return VisitChildren(stmt);
    const Interval extent = Analyzer().BoundsOf(Substitute(loop->extent, values_));
    // The middle iteration is the average one, where inner bounds depend on it.
    values_[loop->var] = Substitute(loop->min, values_) + std::max<int64_t>(extent.low, 0) / 2;
    const double outer = std::exchange(
        runs_, extent.low == extent.high ? runs_ * std::max<int64_t>(extent.low, 0) : NAN);
    Visit(loop->body);
    runs_ = outer;
  }

  double total = 0;

 private:
  VarMap values_;
  double runs_ = 1;
};

}  // namespace

std::optional<double> CountOperations(const Stmt& stmt, const VarMap& sizes) {
  Counter counter(sizes);
  counter.Visit(stmt);
  return std::isnan(counter.total) ? std::nullopt : std::optional(counter.total);
}

}  // namespace tenon
