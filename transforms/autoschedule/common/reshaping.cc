#include "tenon/transforms/autoschedule/common/reshaping.h"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/shifts.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon::autoschedule {
namespace {

// Each iteration gets a copy of the code, and 2^24 elements is as long as such transforms get.
constexpr int64_t kMaxShifts = 24;

// Each piece gets a copy of the whole chain of tests, until lowering drops the others.
constexpr size_t kMaxPieces = 16;
// A shorter piece is an edge, which lowering peels off by itself.
constexpr int64_t kShortestPiece = 8;

bool ShouldFuseLoops(const Nest& nest, const NestLoop& outer, const NestLoop& inner, int lanes) {
  if (!inner.is_constant || inner.extent >= kShortLoop || inner.extent % lanes == 0 ||
      outer.extent < 2 || outer.is_independent != inner.is_independent)
    return false;
  const auto continues = [&](const Expr& position) {
    const std::optional<int64_t> step = StepOf(position, inner.var);
    return step && std::abs(*step) < kMaxSize &&
           StepOf(position, outer.var) == *step * inner.extent;
  };
  return absl::c_all_of(nest.accesses, [&](const Access& access) {
    return access.buffer && continues(OffsetOf(access.buffer, access.indices)) &&
           absl::c_all_of(access.conditions, [&](const Expr& condition) {
             const auto* test = condition.As<Binary>();
             return test != nullptr && test->a.type() == kInt64 && continues(test->a - test->b);
           });
  });
}

// The values of the loop's variable at which a test of it alone changes its outcome, in order.
std::set<int64_t> ThresholdsOf(const Nest& nest, const NestLoop& loop) {
  Analyzer analyzer;
  analyzer.AssumeLoop(loop.var, {Index(0), Index(loop.extent)});
  std::set<int64_t> thresholds;
  for (const Access& access : nest.accesses) {
    for (const Expr& test : access.conditions) {
      const Expr positive = test.As<Not>() ? test.As<Not>()->value : test;
      const std::optional<AffineForm> slack = analyzer.SlackOf(Simplify(positive, analyzer));
      const int64_t step = slack && slack->terms().size() == 1 ? slack->CoefficientOf(loop.var) : 0;
      const int64_t at = step == 1 ? -slack->constant() : step == -1 ? slack->constant() + 1 : 0;
      if (at >= kShortestPiece && at <= loop.extent - kShortestPiece) thresholds.insert(at);
    }
  }
  return thresholds;
}

}  // namespace

std::optional<Nest> WithShortLoopFused(Schedule& schedule, const Nest& nest,
                                       const CpuConfig& config) {
  const int lanes = std::max(config.cpu.vector_bytes / std::max(nest.widest_bytes, 4), 1);
  for (size_t n = nest.loops.size() - 1; n > 0; --n) {
    if (!ShouldFuseLoops(nest, nest.loops[n - 1], nest.loops[n], lanes)) continue;
    const absl::StatusOr<Var> fused = schedule.Fuse({nest.loops[n - 1].var, nest.loops[n].var});
    if (fused.ok()) return *Nest::At(schedule, n == 1 ? *fused : nest.loops[0].var);
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<Var>> SplitAtConditions(Schedule& schedule, const Nest& nest) {
  const NestLoop& row = nest.loops.back();
  const std::set<int64_t> thresholds =
      row.is_constant && row.starts_at_zero && nest.DependentLoops().empty()
          ? ThresholdsOf(nest, row)
          : std::set<int64_t>();
  if (thresholds.empty() || thresholds.size() >= kMaxPieces)
    return Refusal("no few tests divide its rows");
  Factors sizes;
  int64_t done = 0;
  for (const int64_t threshold : thresholds)
    sizes.emplace_back(threshold - std::exchange(done, threshold));
  std::vector<Var> pieces = TENON_TRY(schedule.Partition(row.var, sizes));
  return nest.loops.size() == 1 ? pieces : std::vector{nest.loops[0].var};
}

absl::StatusOr<std::vector<Var>> DistributeAll(Schedule& schedule, const Var& outermost) {
  std::vector<Var> loops;
  ForEach<For>(TENON_TRY(PathToLoop(schedule.func(), outermost)).back(),
               [&](const For& loop) { loops.push_back(loop.var); });
  std::vector<Var> nests = {outermost};
  absl::Status status = Refusal("none of its loops holds several statements");
  for (const Var& loop : std::views::reverse(loops)) {
    if (!TENON_TRY(PathToLoop(schedule.func(), loop)).back().As<For>()->body.As<Sequence>())
      continue;
    const absl::StatusOr<std::vector<Var>> parts = schedule.Distribute(loop);
    if (!status.ok()) status = parts.status();
    if (parts.ok() && loop == outermost) nests = *parts;
  }
  TENON_TRY(status);
  return nests;
}

absl::Status MakeRectangular(Schedule& schedule, const Nest& nest) {
  for (const Var& loop : nest.SlantedLoops()) TENON_TRY(schedule.Extend(loop));
  return absl::OkStatus();
}

absl::StatusOr<Var> MoveOverlapsOut(Schedule& schedule, const Nest& nest) {
  std::vector<Var> moved;
  for (const Expr& index : nest.Write().indices) {
    std::vector<NestLoop> loops = Without(
        nest.DependentLoops(), [&](const NestLoop& loop) { return !Mentions(index, loop.var); });
    absl::c_stable_sort(loops,
                        [](const NestLoop& a, const NestLoop& b) { return a.extent < b.extent; });
    for (size_t n = 0; n + 1 < loops.size(); ++n) {
      if (!absl::c_linear_search(moved, loops[n].var)) moved.push_back(loops[n].var);
    }
  }
  const std::vector<Var> others = Without(
      VarsOfLoops(nest.loops), [&](const Var& loop) { return absl::c_linear_search(moved, loop); });
  if (moved.empty() || others.empty()) return Refusal("no index of its store has several loops");
  TENON_TRY(schedule.Reorder(Concat({moved, others})));
  return others.front();
}

absl::StatusOr<std::vector<Var>> SpellOutShifts(Schedule& schedule, const Nest& nest) {
  for (const NestLoop& loop : nest.loops) {
    if (!loop.is_constant || loop.extent < 2 || loop.extent > kMaxShifts ||
        !ShiftsBy(nest.body, loop.var))
      continue;
    std::vector<Var> pieces = TENON_TRY(schedule.Partition(loop.var, Factors(loop.extent, 1)));
    return loop.var == nest.loops[0].var ? pieces : std::vector{nest.loops[0].var};
  }
  return Refusal("no short loop's variable shifts an index");
}

}  // namespace tenon::autoschedule
