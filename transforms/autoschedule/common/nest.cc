#include "tenon/transforms/autoschedule/common/nest.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

constexpr int64_t kGuessedExtent = 1024;
// The rules take time in the cube of a nest's loops, so a deeper one is left as it is.
constexpr int kMaxDepth = 32;

bool IsScheduledByHand(const For& loop) {
  return (loop.kind != LoopKind::kSerial && loop.kind != LoopKind::kUnrolled) ||
         loop.directives.is_by_hand;
}

// The farthest apart that lanes are still shuffled.
constexpr int64_t kMaxDenseStep = 4;

// As it is away from the edges, with the digits of a fused loop put back together.
AffineForm FormOf(const Expr& clamped, const Var& loop) {
  const Expr position = WithoutClamps(clamped, loop);
  Analyzer analyzer;
  const AffineForm form = analyzer.WrappingFormOf(position);
  const auto is_digit = [](const AffineForm::Term& term) {
    return AsBinary(term.atom, BinaryOp::kFloorMod) != nullptr;
  };
  return absl::c_any_of(form.terms(), is_digit)
             ? analyzer.WrappingFormOf(Simplify(position, analyzer))
             : form;
}

void FindUnscheduledNests(const Stmt& stmt, std::vector<Var>& nests) {
  if (const auto* loop = stmt.As<For>()) {
    if (CheckOpenToRules(stmt).ok()) nests.push_back(loop->var);
    return;
  }
  for (const Stmt& child : ChildrenOf(stmt)) FindUnscheduledNests(child, nests);
}

NestLoop MeasureLoop(const For& loop, const Analyzer& analyzer) {
  const Interval extent = analyzer.BoundsOf(loop.extent);
  const bool is_constant = extent.low == extent.high;
  return {loop.var, std::clamp<int64_t>(extent.high, 0, is_constant ? kMaxSize : kGuessedExtent),
          is_constant, IsInt(loop.min, 0)};
}

}  // namespace

double GuessBytes(const Buffer& buffer) {
  double bytes = buffer->dtype.bytes();
  for (const Expr& extent : buffer->shape) bytes *= GuessSize(extent);
  return bytes;
}

absl::StatusOr<NestLoop> Measure(const Schedule& schedule, const Var& loop) {
  const Path path = TENON_TRY(PathToLoop(schedule.func(), loop));
  Analyzer analyzer(schedule.func());
  AssumeOutside(path, analyzer);
  return MeasureLoop(*path.back().As<For>(), analyzer);
}

int64_t GuessSize(const Expr& size) { return AsInt(size).value_or(kGuessedExtent); }

int64_t Product(std::span<const NestLoop> loops) {
  double product = 1;
  for (const NestLoop& loop : loops) product *= loop.extent;
  return static_cast<int64_t>(std::min<double>(product, kMaxSize));
}

bool VariesWith(const Access& access, const Var& loop) { return Mentions(access.indices, loop); }

Expr WithoutClamps(const Expr& index, const Var& loop) {
  return RewriteExprs(index, [&](const Expr& part) {
    const std::optional<Clamp> clamp = MatchClamp(part, {loop});
    return clamp ? clamp->index : part;
  });
}

std::optional<int64_t> StepOf(const Expr& position, const Var& loop) {
  const AffineForm form = FormOf(position, loop);
  const auto is_irregular = [&](const AffineForm::Term& term) {
    return term.atom != loop && Mentions(term.atom, loop);
  };
  if (!form.valid() || absl::c_any_of(form.terms(), is_irregular)) return std::nullopt;
  return form.CoefficientOf(loop);
}

std::optional<int64_t> StepOf(const Access& access, const Var& loop) {
  return VariesWith(access, loop) ? StepOf(OffsetOf(access.buffer, access.indices), loop) : 0;
}

Stride StrideOf(const Access& access, const Var& loop) {
  if (!VariesWith(access, loop)) return Stride::kNone;
  return StepOf(access, loop) == 1 ? Stride::kUnit : Stride::kOther;
}

bool IsDense(const Access& access, const Var& loop) {
  if (!VariesWith(access, loop)) return false;
  const AffineForm form = FormOf(OffsetOf(access.buffer, access.indices), loop);
  return absl::c_all_of(form.terms(), [&](const AffineForm::Term& term) {
    if (!Mentions(term.atom, loop)) return true;
    if (term.atom == loop) return term.coefficient >= -1 && term.coefficient <= kMaxDenseStep;
    const Binary* quotient = AsBinary(term.atom, BinaryOp::kFloorDiv);
    return quotient != nullptr && !access.is_write && term.coefficient == 1 &&
           StepOf(quotient->a, loop) == 1 &&
           std::has_single_bit<uint64_t>(AsInt(quotient->b).value_or(0));
  });
}

absl::StatusOr<Nest> Nest::Around(const Schedule& schedule, const std::string& block) {
  const Path path = TENON_TRY(PathToBlock(schedule.func(), block));
  const Stmt& outermost = path[NestStart(path)];
  if (outermost.As<For>() &&
      absl::c_none_of(LoopsOn(path), [](const For* loop) { return IsScheduledByHand(*loop); })) {
    Nest nest = TENON_TRY(At(schedule, outermost.As<For>()->var));
    if (nest.block) return nest;
  }
  return absl::InvalidArgumentError("it is not alone in its loops, or is scheduled by hand");
}

absl::StatusOr<Nest> Nest::At(const Schedule& schedule, const Var& outermost) {
  const Path path = TENON_TRY(PathToLoop(schedule.func(), outermost));
  Analyzer analyzer(schedule.func());
  AssumeOutside(path, analyzer);
  Nest nest{.accesses = FindAccesses(path.back())};
  Stmt body = path.back();
  for (; body.As<For>(); body = body.As<For>()->body) {
    nest.loops.push_back(MeasureLoop(*body.As<For>(), analyzer));
    nest.loops.back().is_independent = !FindDependence(path.back(), body.As<For>()->var, analyzer);
  }
  if (const auto* block = body.As<Block>()) {
    if (absl::StatusOr<SimpleBlock> simple = SimpleBlock::Find(schedule.func(), block->name);
        simple.ok()) {
      nest.block = *std::move(simple);
      // One step carries no dependence, but its loop still cannot be fused with spatial ones.
      for (NestLoop& loop : nest.loops)
        loop.is_independent &= !absl::c_linear_search(nest.block->reduction_loops, loop.var);
    }
  }
  for (const Access& access : nest.accesses) {
    if (!access.buffer) continue;
    nest.widest_bytes = std::max(nest.widest_bytes, access.buffer->dtype.bytes());
    if (IsConstantArgument(schedule.func(), access.buffer)) nest.constants.push_back(access.buffer);
  }
  return nest;
}

std::vector<NestLoop> Nest::IndependentLoops() const {
  std::vector<NestLoop> chosen = loops;
  std::erase_if(chosen, [](const NestLoop& loop) { return !loop.is_independent; });
  return chosen;
}

std::vector<NestLoop> Nest::DependentLoops() const {
  std::vector<NestLoop> chosen = loops;
  std::erase_if(chosen, [](const NestLoop& loop) { return loop.is_independent; });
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

std::vector<Var> Joined(const std::vector<std::vector<Var>>& parts) {
  std::vector<Var> all;
  for (const std::vector<Var>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Access Nest::Write() const { return {block->store.buffer, {}, true, block->store.indices}; }

bool Nest::MovesWithReduction(const Access& access) const {
  return absl::c_any_of(loops, [&](const NestLoop& loop) {
    return !loop.is_independent && VariesWith(access, loop.var);
  });
}

double Nest::BytesOf(const Access& access) const {
  double bytes = access.buffer->dtype.bytes();
  for (const NestLoop& loop : loops) {
    if (VariesWith(access, loop.var)) bytes *= loop.extent;
  }
  return bytes;
}

absl::StatusOr<std::vector<Var>> LoopsInside(const Schedule& schedule, const std::string& block,
                                             const Var& at) {
  const Path path = TENON_TRY(PathToBlock(schedule.func(), block));
  std::vector<Var> loops;
  for (const For* loop : LoopsOn(std::span(path).subspan(NestStart(path))))
    loop->var == at ? loops.clear() : loops.push_back(loop->var);
  return loops;
}

absl::Status CheckOpenToRules(const Stmt& nest) {
  bool scheduled = false;
  ForEach<For>(nest, [&](const For& loop) { scheduled |= IsScheduledByHand(loop); });
  if (scheduled) return absl::InvalidArgumentError("its author has scheduled one of its loops");
  if (DepthOf(nest, [](const Stmt& each) { return each.As<For>() != nullptr; }) > kMaxDepth)
    return absl::InvalidArgumentError(absl::StrCat("it is more than ", kMaxDepth, " loops deep"));
  return absl::OkStatus();
}

std::vector<Var> NestsIn(const Schedule& schedule, const Var& loop) {
  std::vector<Var> nests;
  FindUnscheduledNests(
      loop ? PathToLoop(schedule.func(), loop)->back().As<For>()->body : schedule.func().body,
      nests);
  return nests;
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

absl::Status ExpandTile(Schedule& schedule, const std::string& block, int count) {
  const std::vector<Var> loops = TENON_TRY(schedule.LoopsOf(block));
  if (loops.size() < count)
    return BrokenInvariant(absl::StrCat("the tile of '", block, "' has too few loops"));
  for (int n = count; n > 1; --n) TENON_TRY(schedule.Unroll(loops.end()[-n]));
  return schedule.Vectorize(loops.back());
}

bool IsWorthThreads(double operations) { return operations >= 1 << 15; }

}  // namespace tenon::autoschedule
