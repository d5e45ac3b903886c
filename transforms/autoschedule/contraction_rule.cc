#include "tenon/transforms/autoschedule/contraction_rule.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/accesses.h"
#include "tenon/ir/entry_checks.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/try.h"
#include "tenon/transforms/autoschedule/blocking.h"
#include "tenon/transforms/schedule/loop_primitives.h"

namespace tenon::autoschedule {
namespace {

constexpr int kDepthUnroll = 4;

// The parts that the nest's loops and reads play in C[i, j] op= f(A[i, k], B[k, j]).
struct Roles {
  NestLoop i;
  NestLoop j;
  std::vector<NestLoop> k;
  std::vector<NestLoop> batch;
  std::vector<const Access*> a;
  std::vector<const Access*> b;
};

// The reads that move with the reduction and with `along`, but not with `across`.
std::vector<const Access*> Operands(const Nest& nest, const Var& along, const Var& across) {
  std::vector<const Access*> operands;
  for (const Access& access : nest.accesses) {
    const bool reduces = absl::c_any_of(
        nest.Loops(false), [&](const NestLoop& k) { return VariesWith(access, k.var); });
    if (reduces && VariesWith(access, along) && !VariesWith(access, across))
      operands.push_back(&access);
  }
  return operands;
}

std::optional<Roles> FindRoles(const Nest& nest) {
  if (!nest.block || nest.Iterations() == 0) return std::nullopt;
  const Access write{nest.block->store.buffer, {}, true, nest.block->store.indices};
  std::optional<Roles> best;
  const auto merit = [&](const NestLoop& i, const NestLoop& j) {
    return std::tuple(StrideOf(write, j.var) == Stride::kUnit, j.extent, i.extent);
  };
  for (const NestLoop& j : nest.Loops(true)) {
    for (const NestLoop& i : nest.Loops(true)) {
      Roles roles{i,
                  j,
                  nest.Loops(false),
                  nest.Loops(true),
                  Operands(nest, i.var, j.var),
                  Operands(nest, j.var, i.var)};
      if (roles.a.empty() || roles.b.empty() || i.extent < 2 || j.extent < 4) continue;
      std::erase_if(roles.batch,
                    [&](const NestLoop& loop) { return loop.var == i.var || loop.var == j.var; });
      if (!best || merit(i, j) > merit(best->i, best->j)) best = std::move(roles);
    }
  }
  return best;
}

int64_t Product(std::span<const NestLoop> loops) {
  double product = 1;
  for (const NestLoop& loop : loops) product *= loop.extent;
  return static_cast<int64_t>(std::min<double>(product, kMaxSize));
}

void Append(std::vector<Var>& to, const std::vector<Var>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

class Contraction {
 public:
  Contraction(Schedule& schedule, const Nest& nest, Roles roles, const CpuDescription& cpu)
      : schedule_(schedule),
        block_(nest.block->block().name),
        has_init_(nest.block->init),
        roles_(std::move(roles)) {
    // Narrower types are computed in 32-bit lanes.
    const int bytes = std::max(nest.widest_bytes, 4);
    sizes_ = ChooseBlocking(
        {roles_.i.extent, roles_.j.extent, Product(roles_.k), Product(roles_.batch), bytes}, cpu);
  }

  absl::Status Run(int64_t wanted_tasks) {
    TENON_TRY(Tile());
    if (has_init_ && !outer_k_.empty()) TENON_TRY(SeparateInit());
    const std::vector<std::string> copies =
        TENON_TRY(schedule_.CacheWritePacked(block_, tile_j_, /*pad=*/true));
    for (const Access* read : roles_.b) TENON_TRY(PackB(*read));
    for (const Access* read : roles_.a) TENON_TRY(PackA(*read));
    for (const std::string& copy : copies) TENON_TRY(KeepInRegisters(copy));
    TENON_TRY(KeepInRegisters(block_));
    const auto unrolled = TENON_TRY(schedule_.Split(inner_k_.back(), unroll_, Tail::kGuard));
    TENON_TRY(schedule_.Unroll(unrolled.second));
    return Parallelize(schedule_, tasks_, wanted_tasks);
  }

 private:
  absl::Status Tile() {
    const auto [tiles_i, i] = TENON_TRY(schedule_.Split(roles_.i.var, sizes_.rows));
    const auto [tiles_j, j] = TENON_TRY(schedule_.Split(roles_.j.var, sizes_.columns));
    const auto [task_i, tile_i] =
        TENON_TRY(schedule_.Split(tiles_i, sizes_.row_tiles, Tail::kShorten));
    const auto [task_j, tile_j] =
        TENON_TRY(schedule_.Split(tiles_j, sizes_.column_tiles, Tail::kShorten));
    std::tie(i_, j_, tile_i_, tile_j_) = std::tie(i, j, tile_i, tile_j);
    TENON_TRY(SplitReduction());
    tasks_ = VarsOfLoops(roles_.batch);
    Append(tasks_, {task_i, task_j});
    std::vector<Var> order = tasks_;
    for (const std::vector<Var>& part : {outer_k_, {tile_i_, tile_j_}, inner_k_, {i_, j_}})
      Append(order, part);
    return schedule_.Reorder(order);
  }

  // Takes whole loops from the inside while they fit, and part of the next. Their order stays.
  absl::Status SplitReduction() {
    const std::vector<NestLoop>& k = roles_.k;
    size_t first = k.size();
    while (first > 0 && k[first - 1].is_constant && k[first - 1].starts_at_zero &&
           Product(std::span(k).subspan(first - 1)) <= sizes_.depth)
      --first;
    outer_k_ = VarsOfLoops({k.begin(), k.begin() + first});
    inner_k_ = VarsOfLoops({k.begin() + first, k.end()});
    unroll_ =
        k.back().is_constant && k.back().extent < 2 * kDepthUnroll ? k.back().extent : kDepthUnroll;
    if (first == 0) return absl::OkStatus();
    int64_t factor = sizes_.depth / Product(std::span(k).subspan(first));
    if (inner_k_.empty()) factor = (factor + kDepthUnroll - 1) / kDepthUnroll * kDepthUnroll;
    const auto [outer, inner] = TENON_TRY(schedule_.Split(outer_k_.back(), factor, Tail::kShorten));
    outer_k_.back() = outer;
    inner_k_.insert(inner_k_.begin(), inner);
    return absl::OkStatus();
  }

  absl::Status SeparateInit() {
    const std::string init = TENON_TRY(schedule_.DecomposeReduction(block_, outer_k_.front()));
    // Row by row, which is the order in memory.
    const std::vector<Var> loops = TENON_TRY(schedule_.LoopsOf(init));
    TENON_TRY(schedule_.Reorder({loops.end()[-2], loops.end()[-3]}));
    return schedule_.Vectorize(loops.back());
  }

  std::vector<Var> InnerReductionLoopsOf(const Access& read) const {
    std::vector<Var> loops;
    for (size_t n = 0; n < inner_k_.size(); ++n) {
      if (VariesWith(read, roles_.k[roles_.k.size() - inner_k_.size() + n].var))
        loops.push_back(inner_k_[n]);
    }
    return loops;
  }

  // Panels of [k][j], in the order that the tile reads them.
  absl::Status PackB(const Access& read) {
    const Var& at = outer_k_.empty() ? tasks_.back() : outer_k_.back();
    std::vector<Var> layout = {tile_j_};
    Append(layout, InnerReductionLoopsOf(read));
    layout.push_back(j_);
    const absl::StatusOr<std::string> copy =
        schedule_.CacheReadPacked(block_, read.buffer, at, layout);
    // An earlier pack may have taken this read along.
    if (!copy.ok()) return absl::OkStatus();
    std::vector<Var> loops = TENON_TRY(schedule_.LoopsOf(*copy));
    loops.erase(loops.begin(), absl::c_find(loops, at) + 1);
    if (loops.size() > 2 && StrideOf(read, roles_.j.var) == Stride::kUnit) {
      // Along whole rows of the source. A refusal only keeps the panel order.
      std::rotate(loops.begin(), loops.begin() + 1, loops.end() - 1);
      schedule_.Reorder(loops).IgnoreError();
    }
    return VectorizeInnermost(schedule_, *copy, sizes_.columns);
  }

  // Its elements are broadcast one by one, so the panel can keep the source's layout.
  absl::Status PackA(const Access& read) {
    std::vector<Var> layout = InnerReductionLoopsOf(read);
    const bool rows_adjacent = StrideOf(read, roles_.i.var) == Stride::kUnit;
    layout.insert(rows_adjacent ? layout.end() : layout.begin(), i_);
    const absl::StatusOr<std::string> copy =
        schedule_.CacheReadPacked(block_, read.buffer, tile_i_, layout);
    return copy.ok() ? VectorizeInnermost(schedule_, *copy, 2 * sizes_.lanes) : absl::OkStatus();
  }

  absl::Status KeepInRegisters(const std::string& block) {
    const std::vector<Var> loops = TENON_TRY(schedule_.LoopsOf(block));
    TENON_TRY(schedule_.Unroll(loops.end()[-2]));
    return schedule_.Vectorize(loops.back());
  }

  Schedule& schedule_;
  std::string block_;
  bool has_init_;
  Roles roles_;
  Blocking sizes_;
  int64_t unroll_ = 1;
  // The loops, from the outside in.
  std::vector<Var> tasks_;
  std::vector<Var> outer_k_;
  Var tile_i_;
  Var tile_j_;
  std::vector<Var> inner_k_;
  Var i_;
  Var j_;
};

}  // namespace

bool IsContraction(const Nest& nest) { return FindRoles(nest).has_value(); }

absl::Status ScheduleContraction(Schedule& schedule, const Nest& nest, const CpuDescription& cpu,
                                 bool may_use_threads) {
  std::optional<Roles> roles = FindRoles(nest);
  if (!roles) return absl::InvalidArgumentError("not a contraction");
  // A multiply-add in a register tile is a small fraction of an ordinary operation.
  const bool threaded = may_use_threads && IsWorthThreads(nest.Iterations() / 16);
  CpuDescription machine = cpu;
  if (!threaded) machine.threads = 1;
  return Contraction(schedule, nest, *std::move(roles), machine).Run(threaded ? kMaxSize : 0);
}

}  // namespace tenon::autoschedule
