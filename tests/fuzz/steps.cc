#include "tenon/tests/fuzz/steps.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/composite_steps.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon::fuzz {
namespace {

constexpr int kFactors[] = {2, 4, 3, 5, 8, 1};
constexpr const char* kScopes[] = {"global", "local", "shared"};

// One step's random operands. There is at least one block, and one loop around it.
struct Pick {
  Var Loop() const { return c.From(loops); }
  // The first of two neighbouring loops, if there are two.
  size_t Pair() const { return c.Below(std::max<size_t>(loops.size(), 2) - 1); }
  absl::StatusOr<Buffer> Read() const {
    absl::StatusOr<Buffer> buffer = sch.BufferOf(block, Direction::kRead, c.Below(2));
    return buffer.ok() ? buffer : sch.BufferOf(block, Direction::kRead, 0);
  }
  absl::StatusOr<Buffer> Written() const { return sch.BufferOf(block, Direction::kWrite, 0); }

  // A loop round one of `blocks`, or else round any block.
  Var LoopOf(const absl::StatusOr<std::vector<std::string>>& blocks) const {
    const std::vector<Var> around =
        blocks.ok() && !blocks->empty() ? *sch.LoopsOf(c.From(*blocks)) : loops;
    return c.From(around.empty() ? loops : around);
  }

  Choices& c;
  Schedule& sch;
  std::string block;
  std::vector<Var> loops;
};

absl::Status Split(const Pick& p) {
  if (!p.c.OneIn(3))
    return p.sch.Split(p.Loop(), p.c.From(kFactors), p.c.OneIn(5) ? Tail::kShorten : Tail::kGuard)
        .status();
  Factors factors(2 + p.c.Below(2));
  for (std::optional<int64_t>& factor : factors) factor = p.c.From(kFactors);
  factors[p.c.Below(factors.size())].reset();
  return p.sch.Split(p.Loop(), factors).status();
}

absl::Status Reorder(const Pick& p) {
  std::vector<Var> order(p.loops.begin() + p.Pair(), p.loops.end());
  for (size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[p.c.Below(i - 1)]);
  return p.sch.Reorder(order);
}

absl::Status Bind(const Pick& p) {
  return p.sch.Bind(p.Loop(),
                    *ThreadAxis::FromName(p.c.From({"threadIdx.x", "blockIdx.x", "threadIdx.x",
                                                    "threadIdx.y", "blockIdx.y", "vthread.x"})));
}

// The steps that make a GPU's usual tile, which chance alone would seldom find.
absl::Status FetchTogether(const Pick& p) {
  const auto [workgroup, thread] = TENON_TRY(p.sch.Split(p.loops[0], p.c.From({4, 2, 8})));
  TENON_TRY(p.sch.Bind(workgroup, {ThreadLevel::kWorkgroup, 0}));
  TENON_TRY(p.sch.Bind(thread, {ThreadLevel::kThread, 0}));
  const std::string copy = TENON_TRY(p.sch.CacheRead(p.block, TENON_TRY(p.Read()), "shared"));
  const std::vector<Var> loops = *p.sch.LoopsOf(p.block);
  const size_t depth = 1 + p.c.Below(loops.size() - 1);
  TENON_TRY(p.sch.ComputeAt(copy, loops[depth], /*keeps_unit_loops=*/true));
  std::vector<Var> own = *p.sch.LoopsOf(copy);
  own.erase(own.begin(), own.begin() + depth + 1);
  const Var fused = TENON_TRY(p.sch.Fuse(own));
  TENON_TRY(p.sch.Bind(TENON_TRY(p.sch.Split(fused, p.c.From(kFactors))).second,
                       {ThreadLevel::kThread, 0}));
  return p.c.OneIn(3) ? p.sch.DoubleBuffer(copy, *p.sch.BufferOf(copy, Direction::kWrite, 0))
                      : absl::OkStatus();
}

absl::Status CacheRead(const Pick& p) {
  const std::string copy =
      TENON_TRY(p.sch.CacheRead(p.block, TENON_TRY(p.Read()), p.c.From(kScopes)));
  return p.c.OneIn(2) ? p.sch.ComputeAt(copy, p.Loop()) : absl::OkStatus();
}

absl::Status CacheWrite(const Pick& p) {
  const std::string copy =
      TENON_TRY(p.sch.CacheWrite(p.block, TENON_TRY(p.Written()), p.c.From(kScopes)));
  return p.c.OneIn(2) ? p.sch.ReverseComputeAt(copy, p.Loop()) : absl::OkStatus();
}

// These two want a producer that is computed at a loop.
template <bool kRolls>
absl::Status Stream(const Pick& p) {
  const std::vector<std::string> producers = *p.sch.ProducersOf(p.block);
  const std::string producer =
      producers.empty() || p.c.OneIn(3)
          ? TENON_TRY(p.sch.CacheRead(p.block, TENON_TRY(p.Read()), "global"))
          : p.c.From(producers);
  p.sch.ComputeAt(producer, p.Loop()).IgnoreError();
  const Buffer buffer = TENON_TRY(p.sch.BufferOf(producer, Direction::kWrite, 0));
  return kRolls ? p.sch.RollingBuffer(producer, buffer) : p.sch.DoubleBuffer(producer, buffer);
}

// Most such maps keep their points apart.
std::pair<std::vector<Var>, std::vector<Expr>> RandomMap(const Pick& p, size_t rank) {
  std::vector<Var> from;
  std::vector<Expr> to;
  for (size_t d = 0; d < rank; ++d) {
    const Var& index = from.emplace_back("index", kInt64);
    const Expr factor = Index(p.c.From(kFactors));
    const int kind = p.c.Below(8);
    to.insert(to.begin() + p.c.Below(to.size() + 1), kind < 4    ? Expr(index)
                                                     : kind < 6  ? FloorDiv(index, factor)
                                                     : kind == 6 ? index * -2
                                                                 : index + from[0]);
    if (kind >= 4 && kind < 6 && !p.c.OneIn(4)) to.push_back(FloorMod(index, factor));
  }
  return {from, to};
}

absl::Status TransformLayout(const Pick& p) {
  const Buffer buffer = TENON_TRY(p.c.OneIn(2) ? p.Read() : p.Written());
  const auto [from, to] = RandomMap(p, buffer->shape.size());
  return p.sch.TransformLayout(p.block, buffer, from, to);
}

size_t CountAxes(const Pick& p) {
  return PathToBlock(p.sch.func(), p.block)->back().As<Block>()->axes.size();
}

absl::Status TransformBlockLayout(const Pick& p) {
  const auto [from, to] = RandomMap(p, CountAxes(p));
  return p.sch.TransformBlockLayout(p.block, from, to);
}

absl::Status ReindexCache(const Pick& p) {
  const Buffer buffer = TENON_TRY(p.c.OneIn(2) ? p.Read() : p.Written());
  const auto [from, to] = RandomMap(p, CountAxes(p));
  return CacheReindexed(p.sch, p.block, buffer, p.c.From(kScopes), from, to).status();
}

absl::Status ReorderAxes(const Pick& p) {
  std::vector<int64_t> order(CountAxes(p));
  std::iota(order.rbegin(), order.rend(), 0);
  return p.sch.ReorderAxes(p.block, order);
}

absl::Status Merge(const Pick& p) {
  const size_t depth = p.c.Below(p.loops.size());
  const std::vector<std::string> blocks = *p.sch.ChildrenOf("root");
  const auto own = absl::c_find(blocks, p.block);
  const std::vector<Var> others = blocks.end() - own > 1 ? *p.sch.LoopsOf(own[1]) : p.loops;
  return p.sch.Merge({p.loops[depth], depth < others.size() ? others[depth] : p.loops[0]}).status();
}

absl::Status PadEinsum(const Pick& p) {
  std::vector<int64_t> multiples(p.loops.size());
  for (int64_t& multiple : multiples) multiple = p.c.OneIn(2) ? p.c.From(kFactors) : 1;
  return p.sch.PadEinsum(p.block, multiples);
}

// The blocks that a kind of step is tried on.
bool AnyBlock(const Schedule& /*sch*/, const Block& /*block*/) { return true; }
bool Reduces(const Schedule& /*sch*/, const Block& block) { return static_cast<bool>(block.init); }
bool Produces(const Schedule& sch, const Block& block) {
  return !sch.ConsumersOf(block.name)->empty();
}
bool Consumes(const Schedule& sch, const Block& block) {
  return !sch.ProducersOf(block.name)->empty();
}

struct Kind {
  std::string_view name;
  int weight;
  absl::Status (*attempt)(const Pick&);
  bool (*suits)(const Schedule&, const Block&) = AnyBlock;
};

constexpr Kind kKinds[] = {
    {"split", 8, Split},
    {"fuse", 3,
     [](const Pick& p) {
       const auto first = p.loops.begin() + p.Pair();
       return p.sch.Fuse({first, first + std::min<size_t>(p.loops.size(), 2)}).status();
     }},
    {"reorder", 4, Reorder},
    {"merge", 2, Merge, Produces},
    {"add_unit_loop", 1,
     [](const Pick& p) {
       return p.sch.AddUnitLoop(p.c.OneIn(2) ? Schedule::Place(p.block) : p.Loop()).status();
     }},
    {"loop_partition", 1,
     [](const Pick& p) {
       return p.sch
           .Partition(p.Loop(), p.c.OneIn(2) ? Factors{std::nullopt, 3}
                                             : Factors{p.c.From(kFactors), std::nullopt})
           .status();
     }},
    {"extend", 1, [](const Pick& p) { return p.sch.Extend(p.Loop()); }},
    {"distribute", 1, [](const Pick& p) { return p.sch.Distribute(p.Loop()).status(); }},
    {"parallel", 2, [](const Pick& p) { return p.sch.Parallel(p.Loop()); }},
    {"vectorize", 3,
     [](const Pick& p) { return p.sch.Vectorize(p.c.OneIn(4) ? p.Loop() : p.loops.back()); }},
    {"unroll", 1, [](const Pick& p) { return p.sch.Unroll(p.loops.back()); }},
    {"bind", 3, Bind},
    {"a shared tile", 2, FetchTogether},
    {"cache_read", 3, CacheRead},
    {"cache_write", 3, CacheWrite},
    {"reindex", 1,
     [](const Pick& p) -> absl::Status {
       return p.sch.Reindex(p.block, TENON_TRY(p.c.OneIn(2) ? p.Read() : p.Written())).status();
     }},
    {"cache_read_packed", 1,
     [](const Pick& p) -> absl::Status {
       return p.sch.CacheReadPacked(p.block, TENON_TRY(p.Read()), p.Loop()).status();
     }},
    {"cache_write_packed", 1,
     [](const Pick& p) {
       const Var at = p.Loop();
       return p.sch.CacheWritePacked(p.block, at, p.c.OneIn(2)).status();
     }},
    {"compute_at", 5,
     [](const Pick& p) {
       const Var at = p.LoopOf(p.sch.ConsumersOf(p.block));
       return p.sch.ComputeAt(p.block, at, p.c.OneIn(2));
     },
     Produces},
    {"reverse_compute_at", 5,
     [](const Pick& p) {
       const Var at = p.LoopOf(p.sch.ProducersOf(p.block));
       return p.sch.ReverseComputeAt(p.block, at, p.c.OneIn(2));
     },
     Consumes},
    {"compute_inline", 2, [](const Pick& p) { return p.sch.ComputeInline(p.block); }, Produces},
    {"reverse_compute_inline", 2, [](const Pick& p) { return p.sch.ReverseComputeInline(p.block); },
     Consumes},
    {"decompose_reduction", 2,
     [](const Pick& p) { return p.sch.DecomposeReduction(p.block, p.Loop()).status(); }, Reduces},
    {"rfactor", 3,
     [](const Pick& p) {
       const Var loop = p.c.OneIn(2) ? p.Loop() : p.loops.back();
       return p.sch.RFactor(loop, -p.c.Below(2)).status();
     },
     Reduces},
    {"split_accumulator", 1,
     [](const Pick& p) { return p.sch.SplitAccumulator(p.block, p.loops.back()).status(); },
     Reduces},
    {"shift_factor", 1,
     [](const Pick& p) -> absl::Status {
       return p.sch.ShiftFactor(p.block, TENON_TRY(p.Read()), p.c.From(kFactors)).status();
     },
     Reduces},
    {"pad_einsum", 3, PadEinsum, Reduces},
    {"transform_layout", 2, TransformLayout},
    {"set_scope", 1,
     [](const Pick& p) -> absl::Status {
       return p.sch.SetScope(p.block, TENON_TRY(p.Written()), p.c.From(kScopes));
     },
     Produces},
    {"storage_align", 1,
     [](const Pick& p) -> absl::Status {
       return p.sch.StorageAlign(p.block, TENON_TRY(p.Written()), 0, p.c.From(kFactors), 1);
     },
     Produces},
    {"rolling_buffer", 3, Stream<true>},
    {"double_buffer", 1, Stream<false>},
    {"prefetch", 1,
     [](const Pick& p) -> absl::Status {
       return p.sch.Prefetch(p.block, TENON_TRY(p.Read()), p.Loop(), 2);
     }},
    {"privatize", 1,
     [](const Pick& p) -> absl::Status {
       return p.sch.Privatize(TENON_TRY(p.Written()), p.Loop());
     },
     Produces},
    {"reorder_block_iter_var", 1, ReorderAxes},
    {"transform_block_layout", 2, TransformBlockLayout},
    {"reindex_cache_read", 1, ReindexCache},
    {"decompose_padding", 2,
     [](const Pick& p) { return p.sch.DecomposePadding(p.block, p.Loop()).status(); }},
    {"cache_inplace", 2,
     [](const Pick& p) -> absl::Status {
       return p.sch.CacheInPlace(p.block, TENON_TRY(p.Written()), p.c.From(kScopes)).status();
     }},
    {"rebind", 2, [](const Pick& p) { return p.sch.Rebind(p.block); }},
    {"blockize", 1, [](const Pick& p) { return p.sch.Blockize(p.Loop()).status(); }},
};
static_assert(std::size(kKinds) <= StepCounts::kMaxKinds);

}  // namespace

std::string StepCounts::Report() const {
  const auto line = [](std::string_view name, int64_t count, int64_t refusals) {
    return absl::StrFormat("%-24s %9d tried, %3.0f%% refused\n", name, count,
                           100.0 * refusals / std::max<int64_t>(count, 1));
  };
  std::string text;
  for (size_t k = 0; k < std::size(kKinds); ++k) text += line(kKinds[k].name, tried[k], refused[k]);
  return text + line("all steps", absl::c_accumulate(tried, int64_t{0}),
                     absl::c_accumulate(refused, int64_t{0}));
}

void TryRandomSteps(Choices& choices, Schedule& schedule, StepCounts& counts) {
  std::vector<size_t> weighted;
  for (size_t k = 0; k < std::size(kKinds); ++k)
    weighted.insert(weighted.end(), kKinds[k].weight, k);
  // Deciding before each step lets the shrinker cut any one out.
  for (int made = 0; made < 16 && choices.Below(9) != 0; ++made) {
    const size_t kind = choices.From(weighted);
    std::vector<std::string> blocks;
    ForEach<Block>(schedule.func().body, [&](const Block& block) {
      if (!schedule.LoopsOf(block.name)->empty() && kKinds[kind].suits(schedule, block))
        blocks.push_back(block.name);
    });
    if (blocks.empty()) continue;
    const std::string block = choices.From(blocks);
    ++counts.tried[kind];
    counts.refused[kind] +=
        !kKinds[kind].attempt({choices, schedule, block, *schedule.LoopsOf(block)}).ok();
  }
}

}  // namespace tenon::fuzz
