#include "tenon/transforms/autoschedule/cpu/lanes_rule.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/analysis/cost/cycles.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/primitives/loops.h"
#include "tenon/transforms/vector/prepare_lanes.h"
#include "tenon/transforms/vector/strips.h"

namespace tenon::autoschedule {
namespace {

// More vectors side by side hide no more latency, and no longer fit in registers.
constexpr int kMaxVectors = 4;
// Inner loops are unrolled up to this many copies of their body, as those of a 3 x 3 window are.
constexpr int64_t kMaxCopies = 9;

// Adds the short loops in `stmt` to `loops`. Returns how many copies of a body they make, or more
// than kMaxCopies if a loop stays rolled.
int64_t FindShortLoops(const Stmt& stmt, std::vector<Var>& loops) {
  int64_t copies = stmt.As<While>() ? kMaxCopies + 1 : 1;
  for (const Stmt& child : ChildrenOf(stmt))
    copies = std::max(copies, FindShortLoops(child, loops));
  const auto* loop = stmt.As<For>();
  if (loop == nullptr) return copies;
  copies *= std::clamp<int64_t>(AsInt(loop->extent).value_or(kMaxCopies + 1), 1, kMaxCopies + 1);
  if (copies <= kMaxCopies && loop->kind == LoopKind::kSerial) loops.push_back(loop->var);
  return std::min(copies, kMaxCopies + 1);
}

struct Plan {
  NestLoop loop;
  int64_t width;
};

// The nest as the plan would leave it, for the cost model alone.
Stmt Sketch(const Nest& nest, const Stmt& body, const Plan& plan) {
  std::vector<For> outer;
  std::vector<For> inner;
  for (const NestLoop& loop : nest.loops) {
    if (loop.var != plan.loop.var)
      (loop.is_independent ? outer : inner).push_back({loop.var, Index(0), Index(loop.extent)});
  }
  outer.push_back({plan.loop.var, Index(0), Index(CeilDiv(plan.loop.extent, plan.width))});
  const Stmt lanes = OverLanes(plan.width, [&](const Var& lane) {
    return Substitute(InsideNewLoops(inner, body),
                      {{plan.loop.var, plan.loop.var * plan.width + lane}});
  });
  return InsideNewLoops(outer, lanes);
}

}  // namespace

absl::Status ScheduleInLanes(Schedule& schedule, const Nest& nest, const CpuConfig& config) {
  std::vector<Var> unrolled;
  FindShortLoops(nest.body, unrolled);
  const Stmt body = RewriteEach<For>(nest.body, [&](const For& loop, const Stmt& stmt) {
    return absl::c_linear_search(unrolled, loop.var)
               ? Edit<For>(stmt, [](For& copy) { copy.kind = LoopKind::kUnrolled; })
               : stmt;
  });
  const int64_t lanes = std::max(config.cpu.vector_bytes / std::max(nest.widest_bytes, 4), 2);
  std::optional<Plan> best;
  double least = 0;
  const std::vector<NestLoop> independent = nest.IndependentLoops();
  for (const NestLoop& loop : std::views::reverse(independent)) {
    for (int64_t width = lanes; width <= kMaxVectors * lanes && width < 2 * loop.extent;
         width *= 2) {
      const double cycles =
          EstimateCycles(Sketch(nest, body, {loop, width}), config.cpu, nest.sizes);
      if (!best || cycles < core::kClearGain * least)
        std::tie(best, least) = std::pair(Plan{loop, width}, cycles);
    }
  }
  if (!best) return Refusal("it has no independent loop that is long enough for a vector");

  const auto [strips, lane] =
      TENON_TRY(schedule.Split(best->loop.var, best->width, Tail::kShorten));
  std::vector<Var> outer = VarsOfLoops(independent);
  std::erase(outer, best->loop.var);
  outer.push_back(strips);
  TENON_TRY(schedule.Reorder(Concat({outer, {lane}, VarsOfLoops(nest.DependentLoops())})));
  if (!CanRunInLanes(TENON_TRY(PathToLoop(schedule.func(), lane)).back()))
    return Refusal("something in it has no vector form");
  for (const Var& loop : unrolled) TENON_TRY(schedule.Unroll(loop));
  TENON_TRY(schedule.Vectorize(lane));
  return config.may_use_threads ? Parallelize(schedule, outer, config.Tasks()) : absl::OkStatus();
}

}  // namespace tenon::autoschedule
