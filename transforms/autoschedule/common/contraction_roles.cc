#include "tenon/transforms/autoschedule/common/contraction_roles.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon::autoschedule {
namespace {

// Cycles to move one vector to or from the layout of the tiles.
constexpr double kCopyCost = 2;
constexpr double kTransposeCost = 8;
constexpr double kCostPerScatteredLane = 1.5;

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
  return !main.is_constant ||
         absl::c_any_of(more, [](const NestLoop& loop) { return !loop.is_constant; });
}

std::optional<Roles> Assign(const Nest& nest, const NestLoop& i, const NestLoop& j) {
  Roles roles{.i = i,
              .j = j,
              .k = nest.DependentLoops(),
              .a = Operands(nest, i.var, j.var),
              .b = Operands(nest, j.var, i.var)};
  if (roles.a.empty() || roles.b.empty() || i.extent < 2 || j.extent < 4) return std::nullopt;
  for (const NestLoop& loop : nest.IndependentLoops()) {
    if (loop.var == i.var || loop.var == j.var) continue;
    // It will be fused with the tiles, and a division by a symbolic size defeats the proofs.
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
                 Product(roles.k),
                 Product(roles.batch),
                 std::max(nest.widest_bytes, 4),
                 Product(roles.more_i),
                 Product(roles.more_j),
                 !IsOneInstruction(nest.block->store),
                 IsGuessed(i, roles.more_i),
                 IsGuessed(j, roles.more_j)};
  std::vector<NestLoop> sure = roles.batch;
  std::erase_if(sure, [](const NestLoop& loop) { return !loop.is_constant; });
  roles.shape.least_batches = Product(sure);
  return roles;
}

double CyclesOf(const Nest& nest, const Roles& roles) {
  const RegisterTile& tile = roles.tile;
  const auto moving = [&](const Access& access) {
    if (IsDense(access, roles.j.var)) return kCopyCost;
    const bool transposes = absl::c_any_of(nest.loops, [&](const NestLoop& loop) {
      return StrideOf(access, loop.var) == Stride::kUnit;
    });
    return transposes ? kTransposeCost : kCostPerScatteredLane * tile.lanes;
  };
  const double vectors = 1.0 * tile.across * tile.vectors;
  double step = tile.cycles;
  if (!HasConstantColumns(nest, roles)) {
    for (const Access* read : roles.b) step += vectors * moving(*read);
  }
  // Shuffles cost as much for six rows as for eight.
  const double rows =
      IsDense(nest.Write(), roles.j.var) ? tile.rows : std::bit_ceil<uint64_t>(tile.rows);
  return roles.shape.batches *
         (step * roles.shape.depth + vectors * tile.down * rows * moving(nest.Write()));
}

}  // namespace

bool HasConstantColumns(const Nest& nest, const Roles& roles) {
  return absl::c_all_of(roles.b, [&](const Access* read) {
    const DataType type = read->buffer->dtype;
    return absl::c_linear_search(nest.constants, read->buffer) &&
           (type.is_integer() || type.bytes() >= 4) &&
           nest.BytesOf(*read) <= GuessBytes(read->buffer);
  });
}

std::vector<Roles> PossibleRoles(const Nest& nest) {
  std::vector<Roles> candidates;
  if (!nest.block || nest.Iterations() == 0 || nest.Iterations() > 0x1p60) return candidates;
  for (const NestLoop& j : nest.IndependentLoops()) {
    for (const NestLoop& i : nest.IndependentLoops()) {
      if (std::optional<Roles> roles = Assign(nest, i, j)) candidates.push_back(*std::move(roles));
    }
  }
  return candidates;
}

bool IsContraction(const Nest& nest) { return !PossibleRoles(nest).empty(); }

absl::Status NotAContraction(const Nest& nest) {
  return absl::InvalidArgumentError(
      !nest.block ? "its body is more than one store"
      : nest.DependentLoops().empty()
          ? "it reduces over no loop"
          : "it has no two long, independent loops that each leave one operand unchanged");
}

std::optional<Roles> FindRoles(const Nest& nest, const Setting& setting) {
  std::optional<Roles> best;
  double least = 0;
  for (Roles& roles : PossibleRoles(nest)) {
    roles.tile = ChooseTile(roles.shape, setting.cpu, setting.tuning);
    // Of equals the last, whose rows are nearest in memory.
    if (const double cycles = CyclesOf(nest, roles); !best || cycles <= least) {
      least = cycles;
      best = std::move(roles);
    }
  }
  return best;
}

}  // namespace tenon::autoschedule
