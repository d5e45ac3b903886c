#include "tenon/transforms/autoschedule/cpu/choice.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/analysis/cost/cycles.h"
#include "tenon/analysis/cost/trend.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/ir/build.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/lower/lower_init.h"
#include "tenon/transforms/vector/vectorize_remaining.h"

namespace tenon::autoschedule {
namespace {

// A size of which nothing is known may as well be this small, so a plan should suit both.
constexpr int64_t kSmallSize = 48;

// Such a nest packs weights, once and not in every call.
bool ReadsOnlyConstants(const PrimFunc& func, const Stmt& nest) {
  return Contains<BufferLoad>(nest) && !Contains<BufferLoad>(nest, [&](const BufferLoad& load) {
           return !IsConstantArgument(func, load.buffer);
         });
}

}  // namespace

Choice::Choice(Schedule& schedule, const Var& outermost, const CpuDescription& cpu)
    : schedule_(schedule),
      cpu_(cpu),
      path_(*PathToLoop(schedule.func(), outermost)),
      around_(LoopsOn(std::span(path_).first(path_.size() - 1))),
      blocks_(BlocksIn(path_.back())) {}

bool Choice::Propose(std::string_view rule, absl::FunctionRef<absl::Status(Schedule&)> attempt) {
  Schedule trial = schedule_;
  if (!trial.TryRule(rule, blocks_, attempt)) {
    Decision refusal = trial.decisions().back();
    best_ ? refusals_.push_back(std::move(refusal)) : schedule_.Record(std::move(refusal));
    return false;
  }
  if (best_) {
    const double cycles = CyclesOf(trial);
    const bool wins = cycles < core::kClearGain * Cycles();
    refusals_.push_back({std::string(wins ? best_rule_ : rule), blocks_,
                         Refusal(absl::StrFormat("it would take about %.2g times as long as '%s'",
                                                 wins ? Cycles() / cycles : cycles / Cycles(),
                                                 wins ? rule : best_rule_))});
    if (!wins) return false;
    least_ = cycles;
  }
  best_ = std::move(trial);
  best_rule_ = rule;
  return true;
}

double Choice::CyclesPerRun() {
  double runs = 1;
  for (const For* loop : around_)
    runs *= std::max<int64_t>(MeasureLoop(schedule_, loop->var)->extent, 1);
  return Cycles() / runs;
}

double Choice::Cycles() {
  if (!least_ && best_) least_ = CyclesOf(*best_);
  return least_.value_or(INFINITY);
}

void Choice::Commit() {
  if (best_) schedule_ = *std::move(best_);
  for (Decision& refusal : refusals_) schedule_.Record(std::move(refusal));
}

double Choice::CyclesOf(const Schedule& trial) const {
  const std::vector<Stmt> before = NestsBeside(schedule_.func());
  const std::vector<Stmt> after = NestsBeside(trial.func());
  double made = 0;
  double saved = 0;
  for (const Stmt& nest : after) {
    if (nest == path_.back() ||
        (!absl::c_linear_search(before, nest) && !ReadsOnlyConstants(trial.func(), nest)))
      made += CyclesOf(trial.func(), nest);
  }
  for (const Stmt& nest : before) {
    if (nest != path_.back() && !absl::c_linear_search(after, nest))
      saved += CyclesOf(schedule_.func(), nest);
  }
  // The neighbour has no schedule yet, so its time is only a bound on what is saved.
  return std::max(made - saved, made / 2);
}

double Choice::CyclesOf(const PrimFunc& func, const Stmt& nest) const {
  const absl::StatusOr<PrimFunc> plain = LowerInit(func.WithBody(InsideLoops(around_, nest)));
  if (!plain.ok()) return INFINITY;
  // What a plan leaves serial may still be vectorized after it.
  const Stmt code = VectorizeRemainingLoops(LowerBlocks(*plain), cpu_, schedule_.strict_fp()).body;
  TypicalSizes sizes = schedule_.typical_sizes();
  const double cycles = EstimateCycles(code, cpu_, sizes);
  if (absl::c_all_of(func.sizes, [&](const Var& size) { return sizes.Covers(size); }))
    return cycles;
  sizes.otherwise = kSmallSize;
  return std::sqrt(cycles * EstimateCycles(code, cpu_, sizes));
}

std::vector<Stmt> Choice::NestsBeside(const PrimFunc& func) const {
  return TopLoopsIn(
      around_.empty() ? func.body : PathToLoop(func, around_.back()->var)->back().As<For>()->body);
}

}  // namespace tenon::autoschedule
