#include "tenon/transforms/autoschedule/common/vector_cost.h"

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/autoschedule/common/nest.h"

namespace tenon::autoschedule {
namespace {

// A few whole vectors and a shuffle.
constexpr double kDenseCost = 3;
// For each lane: its own load or store, and its way into or out of the vector.
constexpr double kGatherCost = 1.5;
constexpr double kScatterCost = 2;
constexpr double kDivisionCost = 8;
constexpr double kMathsCost = 16;

double ArithmeticIn(const Expr& expr) {
  double cost = 0;
  // A let's value that is written out several times is still computed once.
  absl::flat_hash_set<Expr> seen;
  const Expr without_indices = RewriteEach<BufferLoad>(
      expr,
      [](const BufferLoad& /*load*/, const Expr& load) { return IntConstant(load.type(), 0); });
  ForEachExpr(without_indices, [&](const Expr& part) {
    if (!seen.insert(part).second) return;
    if (const auto* call = part.As<Call>()) {
      cost += IsApproximated(call->callee)       ? kMathsCost
              : call->callee == Intrinsic::kSqrt ? kDivisionCost
                                                 : 1;
    } else if (const auto* binary = part.As<Binary>()) {
      cost += binary->op == BinaryOp::kDiv && part.type().is_float() ? kDivisionCost : 1;
    } else if (part.As<Select>() || part.As<Cast>()) {
      cost += 1;
    }
  });
  return cost;
}

}  // namespace

double AccessCost(const std::vector<Access>& accesses, const Var& loop, int lanes) {
  double cost = 0;
  for (const Access& access : accesses) {
    // An index that comes from memory has no formula, and may move with any loop.
    const bool is_gather = access.loops.size() > access.depth || !ArePure(access.indices);
    cost += !is_gather && StrideOf(access, loop) != Stride::kOther ? 1
            : !is_gather && IsDense(access, loop)
                ? kDenseCost
                : lanes * (access.is_write ? kScatterCost : kGatherCost);
  }
  return cost;
}

double ArithmeticIn(const Stmt& body) {
  if (const auto* store = body.As<BufferStore>()) return ArithmeticIn(store->value);
  if (const auto* let = body.As<LetStmt>())
    return let->var.type() == kInt64 ? 0 : ArithmeticIn(let->value);
  if (const auto* call = body.As<Evaluate>()) return ArithmeticIn(call->value);
  double cost = body.As<If>() ? 1 + ArithmeticIn(body.As<If>()->condition) : 0;
  for (const Stmt& child : ChildrenOf(body)) cost += ArithmeticIn(child);
  return cost;
}

}  // namespace tenon::autoschedule
