#include "tenon/transforms/autoschedule/common/nest.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/lower/partition_loops.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

// The rules take time in the cube of a nest's loops, so a deeper one is left as it is.
constexpr int kMaxDepth = 32;

bool IsScheduledByHand(const For& loop) {
  return (loop.kind != LoopKind::kSerial && loop.kind != LoopKind::kUnrolled) ||
         loop.directives.is_by_hand;
}

// Lowering splits a loop where an index wraps round: (loop + 1) % n => loop + 1.
Expr WithoutWraps(const Expr& index, const Var& loop) {
  return RewriteEach<Binary>(index, [&](const Binary& wrap, const Expr& part) {
    const bool wraps = wrap.op == BinaryOp::kFloorMod && wrap.a.As<Binary>() &&
                       GuessSize(wrap.b) >= kLeastWrap && !Mentions(wrap.b, loop) &&
                       std::abs(Analyzer().WrappingFormOf(wrap.a).CoefficientOf(loop)) == 1;
    return wraps ? wrap.a : part;
  });
}

// The affine form of a position away from the edges. Simplifying first puts the digits of a fused
// loop back together: f // 4 * 4 + f % 4 => f.
AffineForm FormOf(const Expr& clamped, const Var& loop) {
  const Expr position = WithoutClamps(clamped, loop);
  Analyzer analyzer;
  const AffineForm form = analyzer.WrappingFormOf(position);
  const auto is_digit = [](const AffineForm::Term& term) {
    return AsBinary(term.atom, BinaryOp::kFloorMod) != nullptr;
  };
  return absl::c_any_of(form.terms(), is_digit)
             ? analyzer.WrappingFormOf(WithoutWraps(Simplify(position, analyzer), loop))
             : form;
}

NestLoop MeasureLoop(const For& loop, const Analyzer& analyzer, const TypicalSizes& sizes) {
  const Interval extent = analyzer.BoundsOf(loop.extent);
  const bool is_constant = extent.low == extent.high;
  const bool is_guessed = !is_constant && !sizes.Covers(loop.extent);
  const int64_t most = is_constant  ? kMaxSize
                       : is_guessed ? sizes.otherwise
                                    : std::clamp<double>(sizes.Of(loop.extent), 1, kMaxSize);
  return {loop.var,
          std::clamp<int64_t>(extent.high, 0, most),
          is_constant,
          IsInt(loop.min, 0),
          VarsOf(loop.min + loop.extent),
          is_guessed};
}

// Whether `loop` itself is an index of all that is written, and of each read of that. Most loops
// are of this kind, and seeing it takes a fraction of the time of a proof.
bool IndexesAllWrites(const Var& loop, const std::vector<Access>& accesses) {
  return absl::c_all_of(accesses, [&](const Access& write) {
    if (!write.is_write) return true;
    const size_t d = absl::c_find(write.indices, loop) - write.indices.begin();
    return d < write.indices.size() &&
           absl::c_all_of(
               accesses,
               [&](const Access& other) {
                 return other.data != write.data ||
                        (other.buffer == write.buffer && other.indices[d] == loop);
               });
  });
}

}  // namespace

double GuessBytes(const Buffer& buffer, const TypicalSizes& sizes) {
  double bytes = buffer->dtype.bytes();
  for (const Expr& extent : buffer->shape)
    bytes *= sizes.Covers(extent) ? sizes.Of(extent) : sizes.otherwise;
  return bytes;
}

absl::StatusOr<NestLoop> MeasureLoop(const Schedule& schedule, const Var& loop) {
  const Path path = TENON_TRY(PathToLoop(schedule.func(), loop));
  return MeasureLoop(*path.back().As<For>(), AnalyzerAt(schedule.func(), path),
                     schedule.typical_sizes());
}

int64_t GuessSize(const Expr& size) { return AsInt(size).value_or(TypicalSizes::kGuess); }

int64_t TripCount(std::span<const NestLoop> loops) {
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
    if (term.atom == loop) return term.coefficient >= -1 && term.coefficient <= core::kMaxDenseStep;
    const Binary* quotient = AsBinary(term.atom, BinaryOp::kFloorDiv);
    return quotient != nullptr && !access.is_write && term.coefficient == 1 &&
           StepOf(quotient->a, loop) == 1 &&
           std::has_single_bit<uint64_t>(AsInt(quotient->b).value_or(0));
  });
}

absl::StatusOr<Nest> Nest::Around(const Schedule& schedule, const std::string& block) {
  const Path path = TENON_TRY(PathToBlock(schedule.func(), block));
  const Stmt& outermost = path[NestStart(path)];
  if (!outermost.As<For>()) return Refusal("'", block, "' has no loop of its own");
  if (absl::c_any_of(LoopsOn(path), [](const For* loop) { return IsScheduledByHand(*loop); }))
    return Refusal("a loop round '", block, "' is already scheduled");
  Nest nest = TENON_TRY(At(schedule, outermost.As<For>()->var));
  if (!nest.block) return Refusal("'", block, "' is not a simple store of one element");
  return nest;
}

absl::StatusOr<Nest> Nest::At(const Schedule& schedule, const Var& outermost) {
  const Path path = TENON_TRY(PathToLoop(schedule.func(), outermost));
  Analyzer analyzer = AnalyzerAt(schedule.func(), path);
  Nest nest{.accesses = FindAccesses(path.back()),
            .body = path.back(),
            .sizes = schedule.typical_sizes()};
  while (const auto* loop = nest.body.As<For>()) {
    nest.loops.push_back(MeasureLoop(*loop, analyzer, nest.sizes));
    nest.loops.back().is_independent = IndexesAllWrites(loop->var, nest.accesses) ||
                                       !FindDependence(path.back(), loop->var, analyzer);
    nest.body = loop->body;
  }
  if (const auto* block = nest.body.As<Block>()) {
    if (absl::StatusOr<SimpleBlock> simple = SimpleBlock::Find(schedule.func(), block->name);
        simple.ok()) {
      nest.block = *std::move(simple);
      // A reduction loop of one iteration carries no dependence, but must not count as independent,
      // because it cannot be fused with spatial loops.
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
  return Without(loops, [](const NestLoop& loop) { return !loop.is_independent; });
}

std::vector<NestLoop> Nest::DependentLoops() const {
  return Without(loops, [](const NestLoop& loop) { return loop.is_independent; });
}

std::vector<Var> Nest::SlantedLoops() const {
  const std::vector<Var> all = VarsOfLoops(loops);
  return VarsOfLoops(Without(loops, [&](const NestLoop& loop) {
    return absl::c_find_first_of(loop.bounded_by, all) == loop.bounded_by.end();
  }));
}

double Nest::Iterations() const {
  return absl::c_accumulate(
      loops, 1.0, [](double product, const NestLoop& loop) { return product * loop.extent; });
}

std::vector<Var> VarsOfLoops(const std::vector<NestLoop>& loops) {
  return Map(loops, &NestLoop::var);
}

std::vector<Var> Concat(const std::vector<std::vector<Var>>& parts) {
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

std::vector<Stmt> TopLoopsIn(const Stmt& stmt) {
  if (stmt.As<For>()) return {stmt};
  std::vector<Stmt> loops;
  for (const Stmt& child : ChildrenOf(stmt))
    absl::c_copy(TopLoopsIn(child), std::back_inserter(loops));
  return loops;
}

absl::Status CheckSchedulable(const Stmt& nest) {
  if (Contains<For>(nest, IsScheduledByHand))
    return Refusal("its author has scheduled one of its loops");
  if (DepthOf(nest, [](const Stmt& each) { return each.As<For>() != nullptr; }) > kMaxDepth)
    return Refusal("it is more than ", kMaxDepth, " loops deep");
  return absl::OkStatus();
}

std::vector<Var> NestsIn(const Schedule& schedule, const Var& loop) {
  const Stmt body =
      loop ? PathToLoop(schedule.func(), loop)->back().As<For>()->body : schedule.func().body;
  std::vector<Var> nests;
  for (const Stmt& nest : TopLoopsIn(body)) {
    if (CheckSchedulable(nest).ok()) nests.push_back(nest.As<For>()->var);
  }
  return nests;
}

absl::StatusOr<Var> FuseAll(Schedule& schedule, const std::vector<Var>& loops) {
  return loops.size() == 1 ? loops.front() : schedule.Fuse(loops);
}

absl::Status Parallelize(Schedule& schedule, const std::vector<Var>& loops, int64_t wanted_tasks) {
  std::vector<Var> chosen;
  double tasks = 1;
  for (const Var& var : loops) {
    if (tasks >= wanted_tasks) break;
    const NestLoop loop = TENON_TRY(MeasureLoop(schedule, var));
    if (chosen.empty() && loop.is_constant && loop.extent == 1) continue;
    chosen.push_back(var);
    // A symbolic extent adds no tasks that can be counted on: a batch size is often 1.
    if (loop.is_constant) tasks *= loop.extent;
  }
  if (chosen.empty()) return absl::OkStatus();
  const auto fused = [&](Schedule& trial) -> absl::Status {
    return trial.Parallel(TENON_TRY(trial.Fuse(chosen)));
  };
  if (chosen.size() > 1 && schedule.Try(fused)) return absl::OkStatus();
  return schedule.Parallel(chosen.front());
}

absl::Status ExpandTiles(Schedule& schedule, const std::vector<std::string>& blocks, int count) {
  for (const std::string& block : blocks) {
    const std::vector<Var> loops = TENON_TRY(schedule.LoopsOf(block));
    if (loops.size() < count)
      return BrokenInvariant(absl::StrCat("the tile of '", block, "' has too few loops"));
    for (int n = count; n > 1; --n) TENON_TRY(schedule.Unroll(loops.end()[-n]));
    TENON_TRY(schedule.Vectorize(loops.back()));
  }
  return absl::OkStatus();
}

bool IsWorthThreads(double operations) { return operations >= 1 << 15; }

}  // namespace tenon::autoschedule
