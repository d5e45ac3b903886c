#include "tenon/transforms/vector/accumulators.h"

#include <numeric>
#include <optional>

#include "absl/algorithm/container.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/analysis/reductions/sum_loops.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/vector/strips.h"

namespace tenon {
namespace {

// Unlike MatchReduction, this lets a sum's terms read other elements of its buffer.
std::optional<Reduction> UpdateIn(const BufferStore& store) {
  const std::optional<SumUpdate> sum = SumUpdate::Match(store);
  if (!sum) return MatchReduction(store);
  return Reduction{BinaryOp::kAdd,
                   std::accumulate(sum->terms.begin() + 1, sum->terms.end(), sum->terms[0])};
}

}  // namespace

Stmt AsBranches(const Stmt& stmt) {
  const BufferStore& store = *stmt.As<BufferStore>();
  const auto is_own = [&](const BufferLoad& load) {
    return load.buffer == store.buffer && StructurallyEqual(load.indices, store.indices);
  };
  const Call* choice = AsCall(store.value, Intrinsic::kIfThenElse);
  if (choice == nullptr || !Contains<BufferLoad>(choice->args[1], is_own) ||
      !Contains<BufferLoad>(choice->args[2], is_own))
    return stmt;
  const auto arm = [&](const Expr& value) {
    return value.As<BufferLoad>() && is_own(*value.As<BufferLoad>())
               ? Seq({})
               : AsBranches(
                     Edit<BufferStore>(stmt, [&](BufferStore& copy) { copy.value = value; }));
  };
  return Stmt(If{choice->args[0], arm(choice->args[1]), arm(choice->args[2])}, stmt.span());
}

std::vector<Accumulator> AccumulatorsOf(const Stmt& loop, const std::vector<Access>& accesses,
                                        bool strict_fp) {
  std::vector<Accumulator> accumulators;
  for (const Access& write : accesses) {
    const auto* store = write.statement.As<BufferStore>();
    const std::optional<Reduction> update =
        write.is_write && store != nullptr && StaysInPlace(write, loop) && ArePure(write.indices)
            ? UpdateIn(*store)
            : std::nullopt;
    if (!update || update->operand.type().is_bool() ||
        (strict_fp && store->value.type().is_float()))
      continue;
    const auto is_same = [&](const Accumulator& other) {
      return other.write.buffer == write.buffer && other.op == update->op &&
             other.type == update->operand.type() &&
             StructurallyEqual(other.write.indices, write.indices);
    };
    auto found = absl::c_find_if(accumulators, is_same);
    if (found == accumulators.end())
      found = accumulators.insert(found, {write, update->op, update->operand.type()});
    found->updates.push_back(write.statement);
  }
  return accumulators;
}

Stmt WithUpdates(const Stmt& stmt, const std::vector<Accumulator>& accumulators,
                 absl::FunctionRef<Stmt(size_t n, const Expr& operand, const Span&)> replace) {
  return RewriteEach<BufferStore>(stmt, [&](const BufferStore& store, const Stmt& update) {
    for (size_t n = 0; n < accumulators.size(); ++n) {
      if (absl::c_linear_search(accumulators[n].updates, update))
        return replace(n, UpdateIn(store)->operand, update.span());
    }
    return update;
  });
}

Stmt Combination(const Accumulator& accumulator, const Buffer& partial, const For& loop) {
  const auto& [write, op, type, updates] = accumulator;
  const Buffer total = LocalBuffer(write.buffer->name + "_total", type, 1);
  const Expr sum = LoadFrom(total, {Index(0)});
  const auto bits = [&](const Expr& value) {
    return Expr(
        Call{DataType{TypeKind::kUInt, value.type().bits}, Intrinsic::kReinterpret, {value}});
  };
  const Stmt combine = OverLanes(*AsInt(partial->shape[0]), [&](const Var& lane) {
    return StoreTo(total, {Index(0)}, Fold(accumulator.op, sum, LoadFrom(partial, {lane})));
  });
  const Stmt update =
      StoreTo(write.buffer, write.indices,
              Accumulated(op, LoadFrom(write.buffer, write.indices), sum), updates[0].span());
  const Expr is_updated = write.conditions.empty() && write.conditions_are_complete
                              ? Lt(Index(0), loop.extent)
                              : Negated(Eq(bits(sum), bits(IdentityOf(op, type))));
  return Seq({Stmt(Allocate{total}), StoreTo(total, {Index(0)}, IdentityOf(op, type)), combine,
              Guarded(is_updated, update)});
}

}  // namespace tenon
