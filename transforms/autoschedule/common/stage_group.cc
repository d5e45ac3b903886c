#include "tenon/transforms/autoschedule/common/stage_group.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"

namespace tenon::autoschedule {
namespace {

// Each tile computes its halo again. Tiles at least this many times as long bound that waste.
constexpr int kTilePerHalo = 8;
// A stage with under one part in this many of the work, such as a padding, may waste more.
constexpr int kMinorShare = 4;
// Contiguous rows are cut in multiples of this many elements, so that the pieces are whole vectors.
constexpr int kRowUnit = 64;
// A fused contraction packs its operands again for each tile. To repay that, a tile must use each
// element this many times, and more if the operand's part does not fit in half of L2.
constexpr double kMinReuseInL2 = 48;
constexpr double kMinReuseBeyondL2 = 256;
// Stages that would overflow the last cache, as long attention's scores do, gain even from tiles
// that overflow L2, if there are at least this many.
constexpr double kLastCacheBytes = 16 << 20;
constexpr int kFewLargeTiles = 8;

// Whether `producer` fills a temporary that the group reads, and that nothing else uses.
bool FeedsOnly(const PrimFunc& func, const Nest& producer, const std::vector<const Nest*>& group) {
  const Buffer& buffer = producer.block->store.buffer;
  const auto uses = [&](const Nest& nest) {
    return absl::c_count_if(nest.accesses,
                            [&](const Access& access) { return access.buffer == buffer; });
  };
  size_t reads = 0;
  for (const Nest* member : group) reads += uses(*member);
  return reads > 0 && IsPlainTemporary(func, buffer) &&
         UsesOf(buffer, func.body).size() == reads + uses(producer);
}

// Fuses the longest chain that `fuse` accepts into the last nest. Returns the nests that are done
// with, which include the last one even if nothing was fused.
std::vector<const Nest*> FuseIntoLast(
    Schedule& schedule, const std::vector<const Nest*>& nests,
    absl::FunctionRef<absl::Status(Schedule&, const StageGroup&)> fuse, bool may_skip_elementwise) {
  std::vector<StageGroup> groups;
  // Adding a contraction may leave fewer loops to tile, and so spoil a chain that is good without
  // it. Chains are therefore grown both without such contractions and with them.
  for (const bool skips_narrowing : {true, false}) {
    StageGroup group(*nests.back());
    for (const Nest* producer : std::views::reverse(std::span(nests).first(nests.size() - 1))) {
      StageGroup grown = group;
      if (!FeedsOnly(schedule.func(), *producer, group.Nests()) || !grown.Add(*producer) ||
          (skips_narrowing && grown.loops().size() < group.loops().size() &&
           (IsContraction(*producer) ||
            (may_skip_elementwise && producer->DependentLoops().empty()))))
        continue;
      group = std::move(grown);
      if (absl::c_none_of(groups,
                          [&](const StageGroup& other) { return other.Nests() == group.Nests(); }))
        groups.push_back(group);
    }
  }
  absl::c_stable_sort(groups, [](const StageGroup& a, const StageGroup& b) {
    return a.Nests().size() > b.Nests().size();
  });
  for (const StageGroup& group : groups) {
    std::vector<std::string> blocks;
    for (const Nest* nest : group.Nests()) blocks.insert(blocks.begin(), nest->BlockName());
    if (schedule.TryRule("fusion", blocks, [&](Schedule& trial) { return fuse(trial, group); }))
      return group.Nests();
  }
  return {nests.back()};
}

}  // namespace

bool MayRunOnce(const NestLoop& loop, std::span<const NestLoop> among) {
  for (const NestLoop& other : std::views::reverse(among)) {
    if (other.is_independent && !other.is_constant)
      return !loop.is_constant && other.var != loop.var;
  }
  return false;
}

StageGroup::StageGroup(const Nest& last) : members_{{&last, IsContraction(last)}} {
  for (const Expr& index : last.block->store.indices) {
    for (const NestLoop& loop : last.IndependentLoops()) {
      const auto is_same = [&](const NestLoop& other) { return other.var == loop.var; };
      if (!Mentions(index, loop.var) || absl::c_any_of(loops_, is_same)) continue;
      loops_.push_back(loop);
      members_[0].tiled_loops.push_back({loop.var});
    }
  }
}

std::optional<StageGroup::TiledLoop> StageGroup::ProducerLoopFor(const Nest& producer,
                                                                 size_t index) const {
  const BufferStore& store = producer.block->store;
  std::optional<TiledLoop> tiled;
  bool is_clamped = false;
  int64_t low = kMaxSize;
  int64_t high = -kMaxSize;
  for (const Member& member : members_) {
    const TiledLoop& reader = member.tiled_loops[index];
    Analyzer analyzer;
    for (const NestLoop& loop : member.nest->loops)
      analyzer.AssumeLoop(loop.var, {Index(0), Index(loop.extent)});
    for (const Access& read : member.nest->accesses) {
      if (read.buffer != store.buffer) continue;
      const auto moves = [&](const Expr& each) { return Mentions(each, reader.loop); };
      if (absl::c_count_if(read.indices, moves) != 1) return std::nullopt;
      const auto position = absl::c_find_if(read.indices, moves);
      const Var own = Var::From(store.indices[position - read.indices.begin()]);
      const int64_t step = StepOf(*position, reader.loop).value_or(0);
      const Interval rest = analyzer.BoundsOf(Substitute(*position, {{reader.loop, Index(0)}}));
      if (!own || step < 1 || step > kRowUnit || !rest.FitsIn(kInt32) || reader.scale > kRowUnit ||
          (tiled && (tiled->loop != own || tiled->scale != step * reader.scale)))
        return std::nullopt;
      // Behind a clamp, a tile's bounds are formulas that grow with each stage, so a chain crosses
      // only one. A clamped row is not cut, or each piece would need the costly code for edges.
      const bool has_clamp = WithoutClamps(*position, reader.loop) != *position;
      if (has_clamp && (position + 1 == read.indices.end() || reader.is_clamped))
        return std::nullopt;
      is_clamped |= reader.is_clamped || has_clamp;
      low = std::min(low, rest.low);
      high = std::max(high, rest.high + step * reader.halo);
      tiled = {own, step * reader.scale, std::max<int64_t>(high - low + 1 - step, 0), is_clamped};
    }
  }
  return tiled && tiled->halo < tiled->scale * loops_[index].extent ? tiled : std::nullopt;
}

bool StageGroup::Add(const Nest& producer) {
  std::vector<std::optional<TiledLoop>> tiled_loops(loops_.size());
  for (size_t n = 0; n < loops_.size(); ++n) tiled_loops[n] = ProducerLoopFor(producer, n);
  if (absl::c_none_of(tiled_loops, [](const auto& tiled) { return tiled.has_value(); }))
    return false;
  Member added{&producer, IsContraction(producer)};
  for (size_t n = loops_.size(); n-- > 0;) {
    if (const std::optional<TiledLoop>& tiled = tiled_loops[n]) {
      added.tiled_loops.insert(added.tiled_loops.begin(), *tiled);
      continue;
    }
    loops_.erase(loops_.begin() + n);
    for (Member& member : members_) member.tiled_loops.erase(member.tiled_loops.begin() + n);
  }
  members_.push_back(std::move(added));
  return true;
}

std::vector<const Nest*> StageGroup::Nests() const { return Map(members_, &Member::nest); }

size_t StageGroup::PositionOfRows() const {
  std::optional<size_t> rows;
  for (size_t n = 0; n < loops_.size() && Contracts(); ++n) {
    const bool is_reused = absl::c_all_of(members_, [&](const Member& member) {
      return !member.is_contraction ||
             absl::c_any_of(member.nest->accesses, [&](const Access& read) {
               return member.nest->MovesWithReduction(read) &&
                      !VariesWith(read, member.tiled_loops[n].loop);
             });
    });
    if (is_reused && (!rows || loops_[n].extent >= loops_[*rows].extent)) rows = n;
  }
  return rows.value_or(loops_.size() - 1);
}

bool StageGroup::Contracts() const {
  return absl::c_any_of(members_, [](const Member& member) { return member.is_contraction; });
}

double StageGroup::Iterations() const {
  double total = 0;
  for (const Member& member : members_) total += member.nest->Iterations();
  return total;
}

double StageGroup::ExtentOf(const NestLoop& loop, const Member& member,
                            const std::vector<int64_t>& tile) {
  for (size_t n = 0; n < tile.size(); ++n) {
    const TiledLoop& tiled = member.tiled_loops[n];
    if (tiled.loop == loop.var) return std::min(loop.extent, tiled.scale * tile[n] + tiled.halo);
  }
  return loop.extent;
}

// The bytes of one tile that should stay in the cache: those of buffers that several members use.
double StageGroup::Footprint(const std::vector<int64_t>& tile) const {
  absl::flat_hash_map<Buffer, const Member*> first_users;
  absl::flat_hash_set<Buffer> counted;
  double total = 0;
  for (const Member& member : members_) {
    for (const Access& access : member.nest->accesses) {
      if (!access.buffer) continue;
      double bytes = access.buffer->dtype.bytes();
      const bool follows = absl::c_any_of(member.tiled_loops, [&](const TiledLoop& tiled) {
        return VariesWith(access, tiled.loop);
      });
      for (const NestLoop& loop : member.nest->loops) {
        // The r of a window A[i + r] widens the footprint only slightly, so it is not counted.
        const auto is_main = [&](const Expr& index) {
          return Mentions(index, loop.var) && (loop.is_independent || VarsOf(index).size() == 1);
        };
        if (absl::c_any_of(access.indices, is_main)) bytes *= ExtentOf(loop, member, tile);
      }
      const Member* first = first_users.try_emplace(access.buffer, &member).first->second;
      if (follows && first != &member && counted.insert(access.buffer).second) total += bytes;
    }
  }
  return total;
}

double StageGroup::TemporaryBytes(const std::vector<int64_t>& tile, int least_element_bytes) const {
  double total = 0;
  for (const Member& member : std::span(members_).subspan(1)) {
    double bytes = std::max(member.nest->block->store.buffer->dtype.bytes(), least_element_bytes);
    for (const NestLoop& loop : member.nest->IndependentLoops())
      bytes *= ExtentOf(loop, member, tile);
    total += bytes;
  }
  return total;
}

// Whether tiles of this size repeat little work, in halos and in packing a contraction's operands.
bool StageGroup::WastesLittle(const std::vector<int64_t>& tile, const CpuDescription& cpu) const {
  // A contraction's iterations are so cheap that their count would overstate its share.
  const bool contracts = Contracts();
  const double work = Iterations();
  for (const Member& member : members_) {
    const double share = contracts ? 1 : kMinorShare * member.nest->Iterations() / work;
    const double tile_per_halo = kTilePerHalo * std::clamp(share, 1.0 / kTilePerHalo, 1.0);
    for (size_t n = 0; n < tile.size(); ++n) {
      const TiledLoop& tiled = member.tiled_loops[n];
      if (tile[n] < loops_[n].extent && tiled.scale * tile[n] < tile_per_halo * tiled.halo)
        return false;
    }
    for (const Access& read : member.nest->accesses) {
      if (!member.is_contraction || !member.nest->MovesWithReduction(read)) continue;
      double bytes = read.buffer->dtype.bytes();
      double reuse = 1;
      double uncut = 1;
      for (const NestLoop& loop : member.nest->loops) {
        const bool varies = VariesWith(read, loop.var);
        (varies ? bytes : reuse) *= ExtentOf(loop, member, tile);
        if (!varies) uncut *= loop.extent;
      }
      if (reuse < std::min(uncut, bytes <= cpu.l2_bytes / 2.0 ? kMinReuseInL2 : kMinReuseBeyondL2))
        return false;
    }
  }
  return true;
}

absl::StatusOr<std::vector<int64_t>> StageGroup::ChooseTile(const CpuConfig& config) const {
  const CpuDescription& cpu = config.cpu;
  const bool contracts = Contracts();
  const double share = config.tuning.fusion_percent / 100.0;
  const double in_l2 = share * cpu.l2_bytes * 3 / 4;
  const double work = Iterations();
  const int threads = config.may_use_threads && IsWorthThreads(work) ? cpu.threads : 1;

  std::vector<int64_t> tile = Map(loops_, &NestLoop::extent);
  const std::vector<int64_t> whole = tile;
  // The number of tiles, if symbolic sizes turn out small.
  const auto count = [&] {
    double tiles = 1;
    for (size_t n = 0; n < tile.size(); ++n) {
      // An unfused contraction could give any of its independent loops to threads, so with one in
      // the group even the loops that are not tiled count in deciding which may run once.
      if (!MayRunOnce(loops_[n], contracts ? members_[0].nest->loops : loops_))
        tiles *=
            CeilDiv(loops_[n].extent, tile[n] * (loops_[n].is_constant ? 1 : kGuessOverestimate));
    }
    return tiles;
  };
  // With four tiles for each thread, an uneven share costs little.
  const auto keeps_threads_busy = [&] {
    return std::fmod(count(), threads) == 0 || count() >= 4 * threads;
  };
  // Cutting a later loop, such as that over attention's heads, may let an earlier one be cut
  // further.
  for (size_t turn = 0; turn < (contracts ? 2 : 1) * tile.size(); ++turn) {
    const size_t n = turn % tile.size();
    // Short rows defeat the hardware's prefetching. A loop along contiguous rows is therefore cut
    // only to fit L2, and the others to fit L1. Members with little work and data do not count.
    const bool is_row = absl::c_any_of(members_, [&](const Member& member) {
      const bool is_minor = member.nest->Iterations() * kRowUnit <= work &&
                            member.nest->BytesOf(member.nest->Write()) * kRowUnit <=
                                members_[0].nest->BytesOf(members_[0].nest->Write());
      return !is_minor && absl::c_any_of(member.nest->accesses, [&](const Access& access) {
        return StrideOf(access, member.tiled_loops[n].loop) == Stride::kUnit &&
               absl::c_all_of(member.nest->loops, [&](const NestLoop& loop) {
                 return loop.extent == 1 || VariesWith(access, loop.var);
               });
      });
    });
    const double budget = contracts || is_row ? in_l2 : share * cpu.l1_bytes / 2;
    const int64_t unit = is_row ? kRowUnit : 1;
    const int64_t units = CeilDiv(loops_[n].extent, unit);
    while (tile[n] > unit && (Footprint(tile) > budget || !keeps_threads_busy())) {
      std::vector<int64_t> smaller = tile;
      smaller[n] = unit * DivisorNear(units, CeilDiv(CeilDiv(tile[n], unit), 2));
      if (!WastesLittle(smaller, cpu)) break;
      tile = smaller;
    }
  }
  if (tile == whole)
    return Refusal("the stages are too small to tile, or tiles would repeat too much work");
  if (count() < threads) return Refusal("there may be fewer tiles than threads");
  const bool saves_memory =
      Footprint(whole) > std::max(kLastCacheBytes, kFewLargeTiles * Footprint(tile));
  if (Footprint(tile) > 2 * in_l2 && !saves_memory)
    return Refusal("even the smallest useful tile overflows the cache");
  return tile;
}

void FuseChains(Schedule& schedule, const std::vector<Var>& nests,
                absl::FunctionRef<absl::Status(Schedule&, const StageGroup&)> fuse,
                bool may_skip_elementwise) {
  if (nests.size() < 2) return;
  std::vector<Nest> stages;
  for (const Var& loop : nests) {
    absl::StatusOr<Nest> nest = Nest::At(schedule, loop);
    if (nest.ok() && nest->block && nest->Iterations() > 0) stages.push_back(*std::move(nest));
  }
  std::vector<const Nest*> left = Map(stages, [](const Nest& nest) { return &nest; });
  while (left.size() > 1) {
    for (const Nest* fused : FuseIntoLast(schedule, left, fuse, may_skip_elementwise))
      std::erase(left, fused);
  }
}

absl::StatusOr<std::vector<Var>> FuseGroup(Schedule& schedule, const StageGroup& group,
                                           const std::vector<int64_t>& tile, Tail tail) {
  const std::vector<const Nest*> nests = group.Nests();
  std::vector<Var> inner = VarsOfLoops(nests[0]->loops);
  std::vector<Var> tiles;
  for (size_t n = 0; n < tile.size(); ++n) {
    const NestLoop& loop = group.loops()[n];
    if (tile[n] == 1) {
      tiles.push_back(loop.var);
      std::erase(inner, loop.var);
    } else if (tile[n] < loop.extent) {
      const auto [outside, inside] = TENON_TRY(schedule.Split(loop.var, tile[n], tail));
      tiles.push_back(outside);
      *absl::c_find(inner, loop.var) = inside;
    }
  }
  if (tiles.empty()) return Refusal("a single tile would cover the whole result");
  TENON_TRY(schedule.Reorder(Concat({tiles, inner})));
  for (const Nest* producer : std::span(nests).subspan(1))
    TENON_TRY(schedule.ComputeAt(producer->BlockName(), tiles.back()));
  return tiles;
}

}  // namespace tenon::autoschedule
