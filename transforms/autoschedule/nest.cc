#include "tenon/transforms/autoschedule/nest.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/entry_checks.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/loop_tree.h"

namespace tenon::autoschedule {
namespace {

constexpr int64_t kGuessedExtent = 1024;

NestLoop Measure(const For& loop, const Analyzer& analyzer) {
  const Interval extent = analyzer.BoundsOf(loop.extent);
  const bool is_constant = extent.low == extent.high;
  return {loop.var, std::clamp<int64_t>(extent.high, 0, is_constant ? kMaxSize : kGuessedExtent),
          is_constant, IsInt(loop.min, 0)};
}

absl::StatusOr<NestLoop> Measure(const Schedule& schedule, const Var& loop) {
  const Path path = TENON_TRY(PathToLoop(schedule.func(), loop));
  Analyzer analyzer(schedule.func());
  AssumeOutside(path, analyzer);
  return Measure(*path.back().As<For>(), analyzer);
}

}  // namespace

bool VariesWith(const Access& access, const Var& loop) {
  return absl::c_any_of(access.indices, [&](const Expr& index) { return Mentions(index, loop); });
}

Stride StrideOf(const Access& access, const Var& loop) {
  if (!VariesWith(access, loop)) return Stride::kNone;
  const Expr offset = OffsetOf(access.buffer, access.indices);
  const AffineForm form = Analyzer().WrappingFormOf(offset);
  const auto varies = [&](const AffineForm::Term& term) { return Mentions(term.atom, loop); };
  return form.CoefficientOf(loop) == 1 && absl::c_count_if(form.terms(), varies) == 1
             ? Stride::kUnit
             : Stride::kOther;
}

absl::StatusOr<Nest> Nest::At(const Schedule& schedule, const Var& outermost) {
  const Path path = TENON_TRY(PathToLoop(schedule.func(), outermost));
  Analyzer analyzer(schedule.func());
  AssumeOutside(path, analyzer);
  Nest nest{.accesses = FindAccesses(path.back())};
  Stmt body = path.back();
  for (; body.As<For>(); body = body.As<For>()->body) {
    nest.loops.push_back(Measure(*body.As<For>(), analyzer));
    nest.loops.back().is_independent = !FindConflict(path.back(), body.As<For>()->var, analyzer);
  }
  if (const auto* block = body.As<Block>()) {
    if (absl::StatusOr<SimpleBlock> simple = SimpleBlock::Find(schedule.func(), block->name);
        simple.ok()) {
      nest.block = *std::move(simple);
    }
  }
  for (const Access& access : nest.accesses) {
    if (access.buffer)
      nest.widest_bytes = std::max(nest.widest_bytes, access.buffer->dtype.bytes());
  }
  return nest;
}

std::vector<NestLoop> Nest::Loops(bool independent) const {
  std::vector<NestLoop> chosen = loops;
  std::erase_if(chosen, [&](const NestLoop& loop) { return loop.is_independent != independent; });
  return chosen;
}

double Nest::Iterations() const {
  return absl::c_accumulate(
      loops, 1.0, [](double product, const NestLoop& loop) { return product * loop.extent; });
}

std::vector<Var> VarsOfLoops(const std::vector<NestLoop>& loops) {
  std::vector<Var> vars;
  vars.reserve(loops.size());
  for (const NestLoop& loop : loops) vars.push_back(loop.var);
  return vars;
}

absl::Status VectorizeInnermost(Schedule& schedule, const std::string& block, int lanes) {
  const NestLoop loop = TENON_TRY(Measure(schedule, TENON_TRY(schedule.LoopsOf(block)).back()));
  if (loop.is_constant && loop.extent <= lanes) return schedule.Vectorize(loop.var);
  return schedule.Vectorize(TENON_TRY(schedule.Split(loop.var, lanes)).second);
}

absl::Status Parallelize(Schedule& schedule, const std::vector<Var>& loops, int64_t wanted_tasks) {
  std::vector<Var> chosen;
  double tasks = 1;
  for (const Var& var : loops) {
    if (tasks >= wanted_tasks) break;
    const NestLoop loop = TENON_TRY(Measure(schedule, var));
    if (chosen.empty() && loop.is_constant && loop.extent == 1) continue;
    chosen.push_back(var);
    // A symbolic extent may well be 1, as a batch is.
    if (loop.is_constant) tasks *= loop.extent;
  }
  if (chosen.empty()) return absl::OkStatus();
  Schedule fused = schedule;
  if (chosen.size() > 1) {
    const absl::StatusOr<Var> loop = fused.Fuse(chosen);
    if (loop.ok() && fused.Parallel(*loop).ok()) {
      schedule = std::move(fused);
      return absl::OkStatus();
    }
  }
  return schedule.Parallel(chosen.front());
}

bool IsWorthThreads(double operations) { return operations >= 1 << 15; }

}  // namespace tenon::autoschedule
