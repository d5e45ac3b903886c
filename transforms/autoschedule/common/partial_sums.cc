#include "tenon/transforms/autoschedule/common/partial_sums.h"

#include <cstddef>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/expr.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {
namespace {

bool IsShortSumOfProducts(const Nest& nest) {
  return nest.block->init && nest.block->WritesWholeDomain() &&
         MatchSumOfProducts(nest.block->store) &&
         absl::c_all_of(nest.DependentLoops(),
                        [](const NestLoop& loop) { return loop.is_constant; });
}

}  // namespace

absl::StatusOr<PartialSums> PartialSums::Of(const Schedule& schedule, const Nest& outer) {
  if (!outer.block || !outer.block->init || outer.DependentLoops().size() != 1 ||
      outer.Iterations() == 0)
    return Refusal("it is not a sum over one loop");
  for (const std::string& producer : TENON_TRY(schedule.ProducersOf(outer.BlockName()))) {
    absl::StatusOr<Nest> inner = Nest::Around(schedule, producer);
    if (!inner.ok() || !IsShortSumOfProducts(*inner)) continue;
    const Buffer& buffer = inner->block->store.buffer;
    const std::vector<Access> reads =
        Without(outer.accesses, [&](const Access& each) { return each.buffer != buffer; });
    if (reads.size() == 1 &&
        absl::c_is_permutation(reads[0].indices, Map<Expr>(outer.loops, &NestLoop::var)) &&
        IsPlainTemporary(schedule.func(), buffer) &&
        TENON_TRY(schedule.ConsumersOf(producer)).size() == 1)
      return PartialSums{*std::move(inner), reads[0]};
  }
  return Refusal("it does not add up the results of a sum of products");
}

size_t PartialSums::PositionOf(const Var& outer_loop) const {
  const Expr& index =
      nest.block->store.indices[absl::c_find(read.indices, outer_loop) - read.indices.begin()];
  return absl::c_find_if(nest.loops, [&](const NestLoop& loop) { return loop.var == index; }) -
         nest.loops.begin();
}

absl::StatusOr<PartialSums::Sides> PartialSums::ChooseSides(const Nest& outer) const {
  const ProductTerm product = *MatchSumOfProducts(nest.block->store);
  const auto moves = [&](const NestLoop& loop, const Expr& factor) {
    return Mentions(factor, nest.loops[PositionOf(loop.var)].var);
  };
  std::optional<Sides> best;
  std::pair<bool, int64_t> best_rank;
  for (const NestLoop& loop : outer.IndependentLoops()) {
    if (!loop.is_constant || loop.extent < 4 || moves(loop, product.a) == moves(loop, product.b))
      continue;
    const Expr& weights = moves(loop, product.a) ? product.a : product.b;
    const std::pair rank(Contains<BufferLoad>(weights,
                                              [&](const BufferLoad& load) {
                                                return absl::c_linear_search(nest.constants,
                                                                             load.buffer);
                                              }),
                         loop.extent);
    if (rank < best_rank) continue;
    std::tie(best, best_rank) = std::pair(Sides{loop}, rank);
    for (const NestLoop& other : outer.IndependentLoops()) {
      if (!moves(other, weights) && (!best->rows || other.extent >= best->rows->extent))
        best->rows = other;
    }
  }
  if (!best) return Refusal("no long loop of a fixed length moves just one of its factors");
  return *best;
}

}  // namespace tenon::autoschedule
