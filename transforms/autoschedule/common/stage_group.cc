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
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"

namespace tenon::autoschedule {
namespace {

// A tile is at least this many times as long as the halo that it computes again.
constexpr int kTilePerHalo = 8;
// Rows are cut in multiples of this.
constexpr int kRowUnit = 64;
// How often a contraction should use an operand that it packs for each tile: from L2, or beyond.
constexpr double kNearReuse = 48;
constexpr double kFarReuse = 384;

// Whether it fills a temporary that only the group reads.
bool Feeds(const PrimFunc& func, const Nest& producer, const std::vector<const Nest*>& group) {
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

// Fuses what it can into the last nest, and returns those that it took.
std::vector<const Nest*> FuseIntoLast(
    Schedule& schedule, const std::vector<const Nest*>& nests,
    absl::FunctionRef<absl::Status(Schedule&, const StageGroup&)> fuse) {
  std::vector<StageGroup> groups;
  // A contraction that leaves fewer loops to cut may spoil a chain that is good without it.
  for (const bool skips_those : {true, false}) {
    StageGroup group(*nests.back());
    for (const Nest* producer : std::views::reverse(std::span(nests).first(nests.size() - 1))) {
      StageGroup grown = group;
      if (!Feeds(schedule.func(), *producer, group.Nests()) || !grown.Add(*producer) ||
          (skips_those && grown.loops().size() < group.loops().size() && IsContraction(*producer)))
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
    for (const Nest* nest : group.Nests()) blocks.insert(blocks.begin(), nest->block->block().name);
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
      members_[0].courses.push_back({loop.var});
    }
  }
}

std::optional<StageGroup::Course> StageGroup::CourseOf(const Nest& producer, size_t index) const {
  const BufferStore& store = producer.block->store;
  std::optional<Course> course;
  bool is_clamped = false;
  int64_t low = kMaxSize;
  int64_t high = -kMaxSize;
  for (const Member& member : members_) {
    const Course& reader = member.courses[index];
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
          (course && (course->loop != own || course->scale != step * reader.scale)))
        return std::nullopt;
      // Behind a clamp, a tile's bounds are formulas that grow with each stage. They would put the
      // costly code for edges in every piece of a row.
      const bool has_clamp = WithoutClamps(*position, reader.loop) != *position;
      if (has_clamp && (position + 1 == read.indices.end() || reader.is_clamped))
        return std::nullopt;
      is_clamped |= reader.is_clamped || has_clamp;
      low = std::min(low, rest.low);
      high = std::max(high, rest.high + step * reader.halo);
      course = {own, step * reader.scale, std::max<int64_t>(high - low + 1 - step, 0), is_clamped};
    }
  }
  return course && course->halo < course->scale * loops_[index].extent ? course : std::nullopt;
}

bool StageGroup::Add(const Nest& producer) {
  std::vector<std::optional<Course>> courses(loops_.size());
  for (size_t n = 0; n < loops_.size(); ++n) courses[n] = CourseOf(producer, n);
  if (absl::c_none_of(courses, [](const auto& course) { return course.has_value(); })) return false;
  Member added{&producer, IsContraction(producer)};
  for (size_t n = loops_.size(); n-- > 0;) {
    if (const std::optional<Course>& course = courses[n]) {
      added.courses.insert(added.courses.begin(), *course);
      continue;
    }
    loops_.erase(loops_.begin() + n);
    for (Member& member : members_) member.courses.erase(member.courses.begin() + n);
  }
  members_.push_back(std::move(added));
  return true;
}

std::vector<const Nest*> StageGroup::Nests() const {
  std::vector<const Nest*> nests(members_.size());
  absl::c_transform(members_, nests.begin(), [](const Member& member) { return member.nest; });
  return nests;
}

double StageGroup::ExtentOf(const NestLoop& loop, const Member& member,
                            const std::vector<int64_t>& tile) {
  for (size_t n = 0; n < tile.size(); ++n) {
    const Course& course = member.courses[n];
    if (course.loop == loop.var) return std::min(loop.extent, course.scale * tile[n] + course.halo);
  }
  return loop.extent;
}

// The temporaries, and what several members read.
double StageGroup::Footprint(const std::vector<int64_t>& tile) const {
  absl::flat_hash_map<Buffer, const Member*> first_users;
  absl::flat_hash_set<Buffer> counted;
  double total = 0;
  for (const Member& member : members_) {
    for (const Access& access : member.nest->accesses) {
      if (!access.buffer) continue;
      double bytes = access.buffer->dtype.bytes();
      bool follows = false;
      for (const Course& course : member.courses) follows |= VariesWith(access, course.loop);
      for (const NestLoop& loop : member.nest->loops) {
        // A window adds next to nothing.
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

double StageGroup::TemporaryBytes(const std::vector<int64_t>& tile) const {
  double total = 0;
  for (const Member& member : std::span(members_).subspan(1)) {
    double bytes = member.nest->block->store.buffer->dtype.bytes();
    for (const NestLoop& loop : member.nest->IndependentLoops())
      bytes *= ExtentOf(loop, member, tile);
    total += bytes;
  }
  return total;
}

bool StageGroup::WastesLittle(const std::vector<int64_t>& tile, const CpuDescription& cpu) const {
  for (const Member& member : members_) {
    for (size_t n = 0; n < tile.size(); ++n) {
      const Course& course = member.courses[n];
      if (tile[n] < loops_[n].extent && course.scale * tile[n] < kTilePerHalo * course.halo)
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
      if (reuse < std::min(uncut, bytes <= cpu.l2_bytes / 2.0 ? kNearReuse : kFarReuse))
        return false;
    }
  }
  return true;
}

std::optional<std::vector<int64_t>> StageGroup::ChooseTile(const Setting& setting) const {
  const CpuDescription& cpu = setting.cpu;
  const bool contracts =
      absl::c_any_of(members_, [](const Member& member) { return member.is_contraction; });
  const double share = setting.tuning.fusion_percent / 100.0;
  const double in_l2 = share * cpu.l2_bytes * 3 / 4;
  double work = 0;
  for (const Member& member : members_) work += member.nest->Iterations();
  const int threads = setting.may_use_threads && IsWorthThreads(work) ? cpu.threads : 1;

  std::vector<int64_t> tile(loops_.size());
  absl::c_transform(loops_, tile.begin(), [](const NestLoop& loop) { return loop.extent; });
  // The fewest that are likely.
  const auto count = [&] {
    double tiles = 1;
    for (size_t n = 0; n < tile.size(); ++n) {
      // Unfused, a contraction could share out its other loops, as a reduction of rows could not.
      if (!MayRunOnce(loops_[n], contracts ? members_[0].nest->loops : loops_))
        tiles *= Ceil(loops_[n].extent, tile[n] * (loops_[n].is_constant ? 1 : kFractionOfGuess));
    }
    return tiles;
  };
  // With many, it matters little how they are shared out.
  const auto keeps_threads_busy = [&] {
    return std::fmod(count(), threads) == 0 || count() >= 4 * threads;
  };
  for (size_t n = 0; n < tile.size(); ++n) {
    // Short rows defeat the hardware's prefetching, so they are the last resort.
    const bool is_row = absl::c_any_of(members_, [&](const Member& member) {
      const bool is_minor = member.nest->Iterations() * kRowUnit <= work &&
                            member.nest->BytesOf(member.nest->Write()) * kRowUnit <=
                                members_[0].nest->BytesOf(members_[0].nest->Write());
      return !is_minor && absl::c_any_of(member.nest->accesses, [&](const Access& access) {
        return StrideOf(access, member.courses[n].loop) == Stride::kUnit &&
               absl::c_all_of(member.nest->loops, [&](const NestLoop& loop) {
                 return loop.extent == 1 || VariesWith(access, loop.var);
               });
      });
    });
    const double budget = contracts || is_row ? in_l2 : share * cpu.l1_bytes / 2;
    const int64_t unit = is_row ? kRowUnit : 1;
    const int64_t units = Ceil(loops_[n].extent, unit);
    while (tile[n] > unit && (Footprint(tile) > budget || !keeps_threads_busy())) {
      std::vector<int64_t> smaller = tile;
      smaller[n] = unit * DivisorNear(units, Ceil(Ceil(tile[n], unit), 2));
      if (!WastesLittle(smaller, cpu)) break;
      tile = smaller;
    }
  }
  if (count() < threads ||
      absl::c_equal(tile, loops_,
                    [](int64_t size, const NestLoop& loop) { return size == loop.extent; }) ||
      Footprint(tile) > 2 * in_l2)
    return std::nullopt;
  return tile;
}

void OfferGroups(Schedule& schedule, const std::vector<Var>& nests,
                 absl::FunctionRef<absl::Status(Schedule&, const StageGroup&)> fuse) {
  if (nests.size() < 2) return;
  std::vector<Nest> stages;
  for (const Var& loop : nests) {
    absl::StatusOr<Nest> nest = Nest::At(schedule, loop);
    if (nest.ok() && nest->block && nest->Iterations() > 0) stages.push_back(*std::move(nest));
  }
  std::vector<const Nest*> left(stages.size());
  absl::c_transform(stages, left.begin(), [](const Nest& nest) { return &nest; });
  while (left.size() > 1) {
    for (const Nest* fused : FuseIntoLast(schedule, left, fuse)) std::erase(left, fused);
  }
}

absl::StatusOr<std::vector<Var>> FuseGroup(Schedule& schedule, const StageGroup& group,
                                           const std::vector<int64_t>& tile, Tail tail) {
  const std::vector<const Nest*> nests = group.Nests();
  std::vector<Var> inner = VarsOfLoops(nests[0]->loops);
  std::vector<Var> order;
  for (size_t n = 0; n < tile.size(); ++n) {
    const NestLoop& loop = group.loops()[n];
    if (tile[n] == 1) {
      order.push_back(loop.var);
      std::erase(inner, loop.var);
    } else if (tile[n] < loop.extent) {
      const auto [outside, inside] = TENON_TRY(schedule.Split(loop.var, tile[n], tail));
      order.push_back(outside);
      *absl::c_find(inner, loop.var) = inside;
    }
  }
  if (order.empty()) return absl::InvalidArgumentError("there is one tile");
  std::vector<Var> tiles = order;
  order.insert(order.end(), inner.begin(), inner.end());
  TENON_TRY(schedule.Reorder(order));
  for (const Nest* producer : std::span(nests).subspan(1))
    TENON_TRY(schedule.ComputeAt(producer->block->block().name, tiles.back()));
  return tiles;
}

}  // namespace tenon::autoschedule
