#include "tenon/analysis/dependence/sharing.h"

#include <span>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/algebra.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

std::vector<Var> VarsOfLongerThanOne(const std::vector<const For*>& loops) {
  std::vector<Var> vars;
  for (const For* loop : loops) {
    if (!IsInt(loop->extent, 1)) vars.push_back(loop->var);
  }
  return vars;
}

bool ShareMemoryAndOneWrites(const Access& a, const Access& b) {
  return a.data == b.data && (a.is_write || b.is_write);
}

}  // namespace

std::vector<Var> LoopsAround(const Access& access) {
  return Map(std::span(access.loops).first(access.depth), &Varying::var);
}

Sharing::Sharing(const Stmt& kernel, Analyzer& analyzer)
    : kernel_(kernel),
      analyzer_(analyzer),
      launch_(Launch::Of(kernel)),
      divergence_(kernel),
      accesses_(FindAllAccesses(kernel)),
      workgroups_(VarsOfLongerThanOne(launch_.workgroups)),
      threads_(VarsOfLongerThanOne(launch_.threads)),
      defined_(VarsDefinedBy(kernel)) {
  const Effects effects = EffectsOf(kernel);
  std::erase_if(accesses_,
                [&](const Access& access) { return !effects.writes.contains(access.data); });
}

std::vector<const Access*> Sharing::AccessesIn(const Stmt& stmt) const {
  std::vector<const Access*> found;
  for (const Access& access : accesses_) {
    if (access.statement == stmt) found.push_back(&access);
  }
  return found;
}

Expr Sharing::ValueWithoutIndices(const BufferStore& store, Axes threads) const {
  std::vector<Expr> known = store.indices;
  for (Expr& index : known) {
    // Compaction subtracts the tile's corner from an index, but the value still uses the original.
    const Binary* shifted = AsBinary(index, BinaryOp::kSub);
    if (shifted != nullptr && (divergence_.Of(shifted->b) & threads) == 0) index = Expr(shifted->a);
  }
  return RewriteExprs(store.value, [&](const Expr& part) {
    const bool is_index = !part.type().is_vector() && absl::c_any_of(known, [&](const Expr& index) {
      return StructurallyEqual(index, part);
    });
    return is_index ? IntConstant(part.type(), 0) : part;
  });
}

void Sharing::DropRedundant(const Access& first, const Access& second, bool is_lockstep,
                            std::vector<Var>& loops) const {
  const auto* store = first.statement.As<BufferStore>();
  const auto* flat = first.statement.As<FlatStore>();
  if (&first != &second || (store == nullptr && flat == nullptr)) return;
  const Expr& stored = store != nullptr ? store->value : flat->value;
  const Expr& value = stored.As<Broadcast>() ? stored.As<Broadcast>()->value : stored;
  if (!value.type().is_vector() && IsPure(value) && !MentionsAny(value, defined_))
    return loops.clear();
  Axes varies = divergence_.Of(store != nullptr && is_lockstep
                                   ? ValueWithoutIndices(*store, divergence_.AxesOfLoops(loops))
                                   : value);
  if (!is_lockstep || first.statement != second.statement || value.type().is_vector()) {
    for (const Expr& index : store != nullptr ? store->indices : std::vector{flat->index})
      varies |= divergence_.Of(index);
    for (const Expr& condition : first.conditions) varies |= divergence_.Of(condition);
    for (const Varying& loop : first.loops) varies |= divergence_.Of(loop.range.extent);
    if (!first.conditions_are_complete ||
        absl::c_any_of(first.loops, [](const Varying& loop) { return !loop.range.extent; }))
      return;
  }
  std::erase_if(loops,
                [&](const Var& loop) { return (varies & divergence_.AxisOfLoop(loop)) == 0; });
}

bool Sharing::MayDepend(const Access& first, const Access& second, std::vector<Var> threads,
                        const std::vector<Var>& together, const Var& later) const {
  if (!ShareMemoryAndOneWrites(first, second)) return false;
  Axes same = divergence_.OwnersOf(first.data);
  for (const For* loop : launch_.workgroups) same |= divergence_.AxisOfLoop(loop->var);
  const auto is_same = [&](const Var& loop) { return (divergence_.Of(loop) & ~same) == 0; };
  std::erase_if(threads, is_same);
  const bool is_lockstep = !later && together == LoopsAround(first);
  DropRedundant(first, second, is_lockstep, threads);
  if (threads.empty()) return false;
  RunPair pair{together, std::move(threads), later && is_same(later) ? later : Var()};
  std::erase_if(pair.same, [&](const Var& loop) { return !is_same(loop); });
  return FindDependence(first, second, pair, analyzer_,
                        is_lockstep ? Effort::kEnumeration : Effort::kAlgebra)
      .has_value();
}

bool Sharing::MayDependAcrossWorkgroups(const Access& first, const Access& second) const {
  if (!ShareMemoryAndOneWrites(first, second) || divergence_.IsTemporary(first.data)) return false;
  RunPair pair{.one_differs = workgroups_};
  DropRedundant(first, second, /*is_lockstep=*/false, pair.one_differs);
  return !pair.one_differs.empty() && FindDependence(first, second, pair, analyzer_);
}

}  // namespace tenon
