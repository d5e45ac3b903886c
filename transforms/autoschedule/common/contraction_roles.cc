#include "tenon/transforms/autoschedule/common/contraction_roles.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon::autoschedule {
namespace {

// The reads that move with the reduction and with `along`, but not with `across`.
std::vector<const Access*> Operands(const Nest& nest, const Var& along, const Var& across) {
  std::vector<const Access*> operands;
  for (const Access& access : nest.accesses) {
    if (nest.MovesWithReduction(access) && VariesWith(access, along) && !VariesWith(access, across))
      operands.push_back(&access);
  }
  return operands;
}

bool IsOneInstruction(const BufferStore& store) {
  const std::optional<ProductTerm> product = MatchSumOfProducts(store);
  return product && store.value.type().is_float() && !product->a.As<Binary>();
}

bool IsGuessed(const NestLoop& main, const std::vector<NestLoop>& more) {
  return main.is_guessed || absl::c_any_of(more, std::mem_fn(&NestLoop::is_guessed));
}

std::optional<Roles> AssignRoles(const Nest& nest, const NestLoop& i, const NestLoop& j) {
  Roles roles{.i = i,
              .j = j,
              .k = nest.DependentLoops(),
              .a = Operands(nest, i.var, j.var),
              .b = Operands(nest, j.var, i.var)};
  if (roles.a.empty() || roles.b.empty() || j.extent < 4) return std::nullopt;
  // A look-up for each pair of a row and a column would take most of the time, whatever the tile.
  if (absl::c_any_of(nest.accesses, [&](const Access& read) {
        return !ArePure(read.indices) && VariesWith(read, i.var) && VariesWith(read, j.var);
      }))
    return std::nullopt;
  for (const NestLoop& loop : nest.IndependentLoops()) {
    if (loop.var == i.var || loop.var == j.var) continue;
    // A loop that joins i or j is fused with the loop over its tiles. Only the outermost of those
    // may be symbolic, because the proofs cannot follow a division by a symbolic size.
    const auto joins = [&](const NestLoop& main, const std::vector<NestLoop>& group,
                           const std::vector<const Access*>& unchanged) {
      return main.is_constant && loop.starts_at_zero && (loop.is_constant || group.empty()) &&
             absl::c_none_of(unchanged,
                             [&](const Access* read) { return VariesWith(*read, loop.var); });
    };
    (joins(i, roles.more_i, roles.b)   ? roles.more_i
     : joins(j, roles.more_j, roles.a) ? roles.more_j
                                       : roles.batch)
        .push_back(loop);
  }
  // Narrower types are computed in 32-bit lanes.
  roles.shape = {i.extent,
                 j.extent,
                 TripCount(roles.k),
                 TripCount(roles.batch),
                 std::max(nest.widest_bytes, 4),
                 TripCount(roles.more_i),
                 TripCount(roles.more_j),
                 !IsOneInstruction(nest.block->store),
                 IsGuessed(i, roles.more_i),
                 IsGuessed(j, roles.more_j)};
  std::vector<NestLoop> constant_batch = roles.batch;
  std::erase_if(constant_batch, [](const NestLoop& loop) { return !loop.is_constant; });
  roles.shape.least_batches = TripCount(constant_batch);
  return roles;
}

}  // namespace

absl::StatusOr<std::vector<Roles>> PossibleRoles(const Nest& nest, int64_t least_rows) {
  if (!nest.block) return Refusal("its body is not a simple store of one element");
  if (nest.DependentLoops().empty()) return Refusal("it reduces over no loop");
  if (nest.Iterations() == 0) return Refusal("one of its loops has no iterations");
  if (nest.Iterations() > 0x1p60) return Refusal("it has too many iterations to count");
  std::vector<Roles> candidates;
  for (const NestLoop& j : nest.IndependentLoops()) {
    for (const NestLoop& i : nest.IndependentLoops()) {
      if (std::optional<Roles> roles =
              i.extent >= least_rows ? AssignRoles(nest, i, j) : std::nullopt)
        candidates.push_back(*std::move(roles));
    }
  }
  if (candidates.empty())
    return Refusal("it has no two long, independent loops that each leave one operand unchanged");
  return candidates;
}

absl::Status CheckFactorsAreLoads(const Schedule& schedule, const std::string& block) {
  const auto is_load = [](const Expr& factor) {
    return factor.As<Cast>() && factor.As<Cast>()->value.As<BufferLoad>();
  };
  const std::optional<ProductTerm> product =
      MatchSumOfProducts(TENON_TRY(SimpleBlock::Find(schedule.func(), block)).store);
  if (product && is_load(product->a) && is_load(product->b)) return absl::OkStatus();
  return Refusal("a factor cannot be computed ahead of the product, as a tile of its own");
}

}  // namespace tenon::autoschedule
