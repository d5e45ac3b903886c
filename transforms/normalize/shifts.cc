#include "tenon/transforms/normalize/shifts.h"

#include <bit>
#include <cstdint>
#include <vector>

#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// No size has more bits than this.
constexpr int64_t kMaxShift = std::countr_zero<uint64_t>(kMaxSize);

bool IsShift(const Call& call) {
  return call.type == kInt64 &&
         (call.callee == Intrinsic::kShiftLeft || call.callee == Intrinsic::kShiftRight);
}

Expr AsArithmetic(const Expr& expr) {
  if (expr.type() != kInt64) return expr;
  if (const auto* binary = expr.As<Binary>();
      binary != nullptr && AsInt(binary->a) && AsInt(binary->b))
    return Fold(binary->op, binary->a, binary->b);
  const auto* call = expr.As<Call>();
  const int64_t amount =
      call != nullptr && call->args.size() == 2 ? AsInt(call->args[1]).value_or(-1) : -1;
  if (amount < 0 || !IsPure(expr)) return expr;
  if (call->callee == Intrinsic::kBitwiseAnd && amount < kMaxSize &&
      std::has_single_bit<uint64_t>(amount + 1))
    return FloorMod(call->args[0], Index(amount + 1));
  if (!IsShift(*call) || amount > kMaxShift) return expr;
  const Expr power = Index(int64_t{1} << amount);
  return call->callee == Intrinsic::kShiftLeft ? call->args[0] * power
                                               : FloorDiv(call->args[0], power);
}

}  // namespace

Stmt WithShiftsAsArithmetic(const Stmt& stmt) {
  const auto has_bits = [](const Call& call) {
    return IsShift(call) || (call.type == kInt64 && call.callee == Intrinsic::kBitwiseAnd);
  };
  if (!Contains<Call>(stmt, has_bits)) return stmt;
  const Stmt with_constants = RewriteEach<Block>(stmt, [](const Block& block, const Stmt& each) {
    VarMap constants;
    for (const BlockAxis& axis : block.axes) {
      if (AsInt(axis.value) && ShiftsBy(block.body, axis.var)) constants[axis.var] = axis.value;
    }
    if (constants.empty()) return each;
    return Edit<Block>(each, [&](Block& copy) { copy.body = Substitute(copy.body, constants); });
  });
  return RewriteExprs(with_constants, AsArithmetic);
}

bool ShiftsBy(const Stmt& stmt, const Var& var) {
  std::vector<Var> names = {var};
  ForEach<Block>(stmt, [&](const Block& block) {
    for (const BlockAxis& axis : block.axes) {
      if (axis.value == var) names.push_back(axis.var);
    }
  });
  return Contains<Call>(
      stmt, [&](const Call& call) { return IsShift(call) && MentionsAny(call.args[1], names); });
}

}  // namespace tenon
