#include "tenon/analysis/cost/work.h"

#include <algorithm>
#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/semantics/matrix_product.h"
#include "tenon/ir/visit.h"

namespace tenon {

namespace {

double Total(const Stmt& stmt, int64_t (*count)(const Stmt&)) {
  // A matrix product counts as the vector stores that would do it, each with this many products.
  constexpr double kProductsPerVector = 64;
  if (stmt.As<MatrixProduct>()) return Total(AsLoops(stmt), count) / kProductsPerVector;
  constexpr int64_t kLongLoop = 1024;  // The length assumed of a loop whose own is unknown.
  double work = count(stmt);
  for (const Stmt& child : ChildrenOf(stmt)) work += Total(child, count);
  if (stmt.As<While>()) return work * kLongLoop;
  const auto* loop = stmt.As<For>();
  if (loop == nullptr) return work;
  const Interval extent = Analyzer().BoundsOf(loop->extent);
  return work * std::clamp<int64_t>(extent.high, 0,
                                    extent.low == extent.high ? Interval::kInfinity : kLongLoop);
}

bool IsMaths(const Call& call) {
  return call.type.is_float() && call.callee != Intrinsic::kIfThenElse &&
         call.callee != Intrinsic::kReinterpret && !IsMultiplyAdd(call.callee);
}

int64_t CallsForEachElement(const Stmt& stmt) {
  const auto* store = stmt.As<BufferStore>();
  if (store == nullptr || store->indices.empty()) return 0;
  const std::vector<Var> columns = VarsOf(store->indices.back());
  int64_t calls = 0;
  ForEach<Call>(store->value, [&](const Call& call, const Expr& expr) {
    calls += IsMaths(call) && MentionsAny(expr, columns);
  });
  return calls;
}

}  // namespace

double EstimateWork(const Stmt& stmt) {
  return Total(stmt, [](const Stmt& each) -> int64_t {
    return each.As<BufferStore>() || each.As<FlatStore>() || each.As<Evaluate>();
  });
}

int64_t MathsCallsIn(const Expr& formula) {
  int64_t calls = 0;
  ForEach<Call>(formula, [&](const Call& call) { calls += IsMaths(call); });
  return calls;
}

double EstimateMathsCalls(const Stmt& stmt) { return Total(stmt, CallsForEachElement); }

}  // namespace tenon
