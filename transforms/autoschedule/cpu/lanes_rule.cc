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
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/reshaping.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/primitives/loops.h"
#include "tenon/transforms/vector/prepare_lanes.h"
#include "tenon/transforms/vector/strips.h"

namespace tenon::autoschedule {
namespace {

// More vectors side by side hide no more latency, and no longer fit in registers.
constexpr int kMaxVectors = 8;
constexpr int64_t kMaxLanes = 64;
// Inner loops are unrolled up to a 5 x 5 window's copies of a small body, or fewer of a larger one.
constexpr double kMaxCopies = 25;
constexpr double kMaxUnrolledNodes = 1000;

// Adds the short loops in `stmt` to `loops`. Returns how many copies of a body they make.
double FindShortLoops(const Stmt& stmt, std::vector<Var>& loops) {
  double copies = stmt.As<While>() ? INFINITY : 1;
  for (const Stmt& child : ChildrenOf(stmt))
    copies = std::max(copies, FindShortLoops(child, loops));
  const auto* loop = stmt.As<For>();
  if (loop == nullptr) return copies;
  copies *= AsInt(loop->extent).value_or(kMaxSize);
  double nodes = 0;
  ForEachExpr(loop->body, [&](const Expr& expr) {
    nodes += expr.As<Call>() && IsApproximated(expr.As<Call>()->callee)
                 ? 3 * core::kFormulaOperations
                 : 1;
  });
  if (copies > kMaxCopies || copies * nodes > kMaxUnrolledNodes || loop->kind != LoopKind::kSerial)
    return INFINITY;
  loops.push_back(loop->var);
  return copies;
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
  if (const std::optional<Nest> fused = WithShortLoopFused(schedule, nest, config))
    return ScheduleInLanes(schedule, *fused, config);
  std::vector<Var> unrolled;
  FindShortLoops(nest.body, unrolled);
  const Stmt body = RewriteEach<For>(nest.body, [&](const For& loop, const Stmt& stmt) {
    return absl::c_linear_search(unrolled, loop.var)
               ? Edit<For>(stmt, [](For& copy) { copy.kind = LoopKind::kUnrolled; })
               : stmt;
  });
  // Arithmetic on narrower numbers mostly fits in 16 bits.
  const int64_t lanes = std::max(config.cpu.vector_bytes / std::max(nest.widest_bytes, 2), 2);
  std::optional<Plan> best;
  double least = 0;
  const std::vector<NestLoop> independent = nest.IndependentLoops();
  for (const NestLoop& loop : std::views::reverse(independent)) {
    for (int64_t width = lanes;
         width <= std::min(kMaxVectors * lanes, kMaxLanes) && width < 2 * loop.extent; width *= 2) {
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
