#include "tenon/transforms/autoschedule/cpu/cpu_schedule.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/partial_sums.h"
#include "tenon/transforms/autoschedule/common/prepare_nests.h"
#include "tenon/transforms/autoschedule/common/quotient_rule.h"
#include "tenon/transforms/autoschedule/common/reshaping.h"
#include "tenon/transforms/autoschedule/cpu/blocked_rule.h"
#include "tenon/transforms/autoschedule/cpu/blocking.h"
#include "tenon/transforms/autoschedule/cpu/choice.h"
#include "tenon/transforms/autoschedule/cpu/contraction_rule.h"
#include "tenon/transforms/autoschedule/cpu/default_rule.h"
#include "tenon/transforms/autoschedule/cpu/fusion_rule.h"
#include "tenon/transforms/autoschedule/cpu/lanes_rule.h"
#include "tenon/transforms/normalize/shifts.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

// Proposals for a nest include proposals for the nests inside it, so their number grows with a
// power of its depth. A deeper nest takes the first plan that is found.
constexpr int kMaxComparedDepth = 8;
// A plan that takes fewer cycles for each iteration has vectors that scalars cannot beat.
constexpr double kScalarCycles = 0.5;
// A contraction with no more rows, columns or steps than this may not repay its tiles.
constexpr int64_t kThinSide = 8;
// With fewer steps, a contraction gains less from its tiles than from being fused with its readers.
constexpr int64_t kDeepReduction = 64;
// The tasks of a triangle differ in size, so its threads need this many times as many.
constexpr int kUnevenTasks = 4;

// A nest beside others in a serial loop finds its data in one core's cache, from which other
// threads would have to take it. To repay that, it must last this long on each.
constexpr double kLeastRepeatedCycles = 12 * core::kThreadStart;

// It must last this many times as long if its range may change, since each thread's share then
// moves.
constexpr double kMovingShares = 3;

// None of that matters to a nest that reads this many times as much fixed data.
constexpr double kFixedOverChanging = 32;

// Whether a nest's statements may be taken apart. Those that fusion has put together must not be.
enum class Origin : uint8_t { kAuthor, kRule };

void ScheduleNest(Schedule& schedule, const Var& outermost, const CpuConfig& given, Origin origin);

void ScheduleNests(Schedule& schedule, const std::vector<Var>& nests, const CpuConfig& config,
                   Origin origin) {
  for (const Var& nest : nests) ScheduleNest(schedule, nest, config, origin);
}

// A grouped convolution is a contraction only once its channels are split into groups. Fusion has
// to know that, or it would cut the nest into rows, which leaves no tiles.
void RevealContraction(Schedule& schedule, const Var& outermost) {
  const absl::StatusOr<Nest> nest = Nest::At(schedule, outermost);
  if (!nest.ok() || !nest->block || TripCount(nest->DependentLoops()) < kDeepReduction ||
      IsContraction(*nest))
    return;
  Schedule trial = schedule;
  const std::optional<Var> split = SplitAtQuotient(trial, *nest);
  if (split && IsContraction(*Nest::At(trial, *split))) schedule = std::move(trial);
}

void ScheduleBody(Schedule& schedule, const Var& loop, const CpuConfig& config) {
  if (const std::vector<Var> nests = NestsIn(schedule, loop); nests.size() > 1) {
    for (const Var& nest : nests) RevealContraction(schedule, nest);
  }
  const auto statement_of = [&](const Var& nest) {
    return PathToLoop(schedule.func(), nest)->back();
  };
  const std::vector<Stmt> written = Map(NestsIn(schedule, loop), statement_of);
  FuseStages(schedule, NestsIn(schedule, loop), config);
  MergeRows(schedule, NestsIn(schedule, loop), config);
  const std::vector<Var> nests = NestsIn(schedule, loop);
  const std::vector<Stmt> fused = Map(nests, statement_of);
  for (size_t n = 0; n < nests.size(); ++n)
    ScheduleNest(schedule, nests[n], config,
                 absl::c_linear_search(written, fused[n]) ? Origin::kAuthor : Origin::kRule);
}

// Keeps the first `count` loops as they are, and schedules what is inside them.
absl::Status ScheduleBelow(Schedule& schedule, const Nest& nest, size_t count, CpuConfig config,
                           Origin origin) {
  const auto inside = [&](Schedule& target) {
    count < nest.loops.size() ? ScheduleNest(target, nest.loops[count].var, config, origin)
                              : ScheduleBody(target, nest.loops.back().var, config);
  };
  Nest kept = nest;
  kept.loops.resize(count);
  // Threads come last, or each step inside would have to prove again that they do not race.
  const auto with_threads = [&](Schedule& trial) {
    inside(trial);
    return ParallelizeInPlace(trial, kept, config);
  };
  if (config.may_use_threads && TripCount(kept.IndependentLoops()) >= 2) {
    config.may_use_threads = false;
    if (schedule.TryRule("outer threads", BlocksIn(nest.body), with_threads))
      return absl::OkStatus();
    config.may_use_threads = true;
  }
  inside(schedule);
  return absl::OkStatus();
}

// How many loops must stay outside for those inside to be rid of the outermost dependence.
size_t ThroughFirstDependence(const Nest& nest) {
  const auto first =
      absl::c_find_if(nest.loops, [](const NestLoop& loop) { return !loop.is_independent; });
  return std::min<size_t>(first - nest.loops.begin() + 1, nest.loops.size());
}

bool IsThin(const Nest& nest, const CpuConfig& config) {
  const absl::StatusOr<Roles> roles = ChooseRoles(nest, config);
  if (!roles.ok() || !nest.block->store.value.type().is_float()) return false;
  const ContractionShape& shape = roles->shape;
  return std::min({shape.rows * shape.row_groups, shape.columns * shape.column_groups,
                   shape.depth}) <= kThinSide;
}

// Whether little of what the nest touches changes in `iteration`, as in a recurrent layer. The rest
// stays in each thread's own cache.
bool MostlyReadsFixedData(const Nest& nest, const Stmt& iteration) {
  const Effects effects = EffectsOf(iteration);
  double fixed = 0;
  double changing = 0;
  for (const Access& access : nest.accesses) {
    if (access.buffer)
      (effects.writes.contains(access.data) ? changing : fixed) += nest.BytesOf(access);
  }
  return fixed > kFixedOverChanging * changing;
}

absl::Status ScheduleTriangle(Schedule& schedule, const Nest& nest, CpuConfig config) {
  TENON_TRY(MakeRectangular(schedule, nest));
  if (config.cpu.threads > 1) config.cpu.threads *= kUnevenTasks;
  return ScheduleContraction(schedule, TENON_TRY(Nest::At(schedule, nest.loops[0].var)), config);
}

void ProposeForInnermost(Choice& choice, const Nest& nest, const CpuConfig& config, bool compares) {
  const bool is_slanted = !nest.SlantedLoops().empty();
  choice.Propose("contraction", [&](Schedule& trial) {
    return is_slanted && IsContraction(nest) ? ScheduleTriangle(trial, nest, config)
                                             : ScheduleContraction(trial, nest, config);
  });
  if (choice.has_plan() && !(compares && (is_slanted || IsThin(nest, config)))) return;
  choice.Propose("default",
                 [&](Schedule& trial) { return ScheduleByDefault(trial, nest, config); });
  if (choice.has_plan() && !compares) return;

  const bool recurs = !nest.block || nest.MovesWithReduction(nest.Write());
  if (nest.block && recurs &&
      IsReorderableReduction(nest.block->path.back(), /*strict_fp=*/false)) {
    choice.Propose("overlaps", [&](Schedule& trial) -> absl::Status {
      ScheduleNest(trial, TENON_TRY(MoveOverlapsOut(trial, nest)), config, Origin::kRule);
      return absl::OkStatus();
    });
  }
  // The rules cannot reorder a loop whose bounds depend on an outer one, or that depends on an
  // earlier iteration of one, but they may succeed on the loops inside that one.
  const size_t kept = is_slanted || !choice.has_plan() ? 1
                      : recurs                         ? ThroughFirstDependence(nest)
                                                       : nest.loops.size();
  if (kept < nest.loops.size()) {
    choice.Propose("inner loops", [&](Schedule& trial) {
      return ScheduleBelow(trial, nest, kept, config, Origin::kRule);
    });
  }
  const double threads = config.may_use_threads ? config.cpu.threads : 1;
  if (!choice.has_plan() || choice.CyclesPerRun() * threads > kScalarCycles * nest.Iterations()) {
    choice.Propose("as written", [&](Schedule& trial) {
      return ScheduleBelow(trial, nest, nest.loops.size(), config, Origin::kRule);
    });
  }
}

void ProposeForOuter(Choice& choice, const Nest& nest, const CpuConfig& config, bool compares,
                     Origin origin) {
  choice.Propose("inner loops", [&](Schedule& trial) {
    return ScheduleBelow(trial, nest, ThroughFirstDependence(nest), config, origin);
  });
  if (!compares || origin != Origin::kAuthor) return;
  choice.Propose("lanes", [&](Schedule& trial) { return ScheduleInLanes(trial, nest, config); });
}

void ScheduleNest(Schedule& schedule, const Var& outermost, const CpuConfig& given, Origin origin) {
  // The nest is gone if the rule for an earlier one has fused it as an epilogue.
  const absl::StatusOr<Path> path = PathToLoop(schedule.func(), outermost);
  if (!path.ok() || !Contains<Block>(path->back())) return;
  const Nest nest = *Nest::At(schedule, outermost);
  const bool is_innermost = !Contains<For>(nest.body) && !Contains<While>(nest.body);
  if (const std::optional<Var> split =
          is_innermost ? SplitAtQuotient(schedule, nest) : std::nullopt)
    return ScheduleNest(schedule, *split, given, origin);

  if (const absl::StatusOr<std::vector<Var>> pieces =
          is_innermost ? SplitAtConditions(schedule, nest) : Refusal("it holds loops");
      pieces.ok())
    return ScheduleNests(schedule, *pieces, given, Origin::kRule);

  CpuConfig config = given;
  config.may_use_threads &=
      IsWorthThreads(is_innermost ? nest.Iterations() : EstimateWork(path->back()));
  const bool compares =
      LoopsOn(*path).size() +
          DepthOf(path->back(), [](const Stmt& each) { return each.As<For>() != nullptr; }) <=
      kMaxComparedDepth + 1;
  Choice choice(schedule, outermost, config.cpu);
  is_innermost ? ProposeForInnermost(choice, nest, config, compares)
               : ProposeForOuter(choice, nest, config, compares, origin);
  if (compares && origin == Origin::kAuthor && Contains<Sequence>(path->back())) {
    choice.Propose("distribution", [&](Schedule& trial) -> absl::Status {
      ScheduleNests(trial, TENON_TRY(DistributeAll(trial, outermost)), config, Origin::kRule);
      return absl::OkStatus();
    });
  }
  if (absl::c_any_of(nest.loops,
                     [&](const NestLoop& loop) { return ShiftsBy(nest.body, loop.var); })) {
    choice.Propose("constant shifts", [&](Schedule& trial) -> absl::Status {
      ScheduleNests(trial, TENON_TRY(SpellOutShifts(trial, nest)), config, Origin::kRule);
      return absl::OkStatus();
    });
  }
  const std::vector<const For*> loops = LoopsOn(*path);
  if (config.may_use_threads && loops.size() > 1 &&
      NestsIn(schedule, loops.end()[-2]->var).size() > 1 &&
      !MostlyReadsFixedData(nest, loops.end()[-2]->body) &&
      choice.CyclesPerRun() <
          kLeastRepeatedCycles * (nest.loops[0].is_constant ? 1 : kMovingShares)) {
    config.may_use_threads = false;
    return ScheduleNest(schedule, outermost, config, origin);
  }
  choice.Commit();
}

// These come before fusion, whose tiles would change the layout of their weights.
void ScheduleProductsOfWeights(Schedule& schedule, const CpuConfig& config, bool shares_weights) {
  const std::vector<Var> nests = NestsIn(schedule, Var());
  if (nests.size() < 2 && !shares_weights) return;
  // From the last back, so that a sum takes in its partial sums before they get a plan of their
  // own.
  for (const Var& outermost : std::views::reverse(nests)) {
    if (!PathToLoop(schedule.func(), outermost).ok()) continue;
    const Nest nest = *Nest::At(schedule, outermost);
    if (const absl::StatusOr<PartialSums> partial = PartialSums::Of(schedule, nest); partial.ok()) {
      schedule.TryRule(
          "blocked product", {partial->nest.BlockName(), nest.BlockName()},
          [&](Schedule& trial) { return ScheduleBlockedProduct(trial, nest, *partial, config); });
    } else if (shares_weights && !nest.constants.empty() &&
               PossibleRoles(nest, /*least_rows=*/1).ok()) {
      schedule.TryRule("contraction", {nest.BlockName()},
                       [&](Schedule& trial) { return ScheduleForAnyRows(trial, nest, config); });
    }
  }
}

}  // namespace

void ScheduleForCpu(Schedule& schedule, const CpuConfig& config, bool shares_weights) {
  PrepareNests(schedule, config.tuning, /*is_for_cpu=*/true);
  ScheduleProductsOfWeights(schedule, config, shares_weights);
  ScheduleBody(schedule, Var(), config);
}

}  // namespace tenon::autoschedule
