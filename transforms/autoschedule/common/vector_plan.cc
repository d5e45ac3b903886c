#include "tenon/transforms/autoschedule/common/vector_plan.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/analysis/cost/cycles.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/autoschedule/common/sizes.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon::autoschedule {
namespace {

using Unrolled = VectorPlan::Unrolled;

// Several vectors in a step hide latency, but take registers and leave a longer tail.
constexpr int kMaxAccumulatedLanes = 64;
// Each lane of a scattered access is an instruction, so wide vectors only swell the code.
constexpr int kMaxScatteredLanes = 8;
// A transposition holds a square of this side in registers, one row in each.
constexpr int kMaxTransposedLanes = 16;
// Unrolling stops at this many expression nodes in all, beyond which compiling takes too long.
constexpr int kMaxUnrolledNodes = 1500;
// Roughly the nodes that a maths function such as `exp` expands to.
constexpr int kNodesPerFormula = 60;
// A loop this short is unrolled whole, where a longer one is unrolled by Tuning::joint_rows.
constexpr int kFewRows = 8;
// The rows of all its buffers that a stencil goes through together. The hardware prefetches no
// more.
constexpr int kMaxStreams = 8;
// The lanes that go through a maths function together: more hide its latency, but take registers.
constexpr int kMathsLanes = 32;

int64_t CostToCompile(const Expr& value) {
  return CountNodes(value) + kNodesPerFormula * MathsCallsIn(value);
}

// The loops, other than `vector`, to unroll so that `access` covers up to `count` contiguous
// elements. Outermost first.
std::vector<Unrolled> ContiguousLoops(const Nest& nest, const Access& access,
                                      const NestLoop& vector, int64_t count) {
  std::vector<Unrolled> loops;
  for (int64_t step = 1; step < count;) {
    const auto next = absl::c_find_if(nest.loops, [&](const NestLoop& loop) {
      return loop.is_independent && loop.var != vector.var && loop.extent > 1 &&
             StepOf(access, loop.var) == step;
    });
    if (next == nest.loops.end() || count / step < 2) break;
    loops.insert(loops.begin(), {*next, std::min(next->extent, count / step)});
    step *= next->extent;
  }
  return loops;
}

// Whether neighbouring iterations of `loop` read some of the same vectors.
bool SharesReads(const Nest& nest, const NestLoop& loop, const NestLoop& vector) {
  return absl::c_any_of(nest.accesses, [&](const Access& read) {
    if (read.is_write || !VariesWith(read, vector.var)) return false;
    const auto index =
        absl::c_find_if(read.indices, [&](const Expr& each) { return Mentions(each, loop.var); });
    if (index == read.indices.end()) return nest.MovesWithReduction(read);
    const bool is_stencil = absl::c_any_of(nest.accesses, [&](const Access& other) {
      return other.buffer == read.buffer && VariesWith(other, loop.var) &&
             !StructurallyEqual(other.indices[index - read.indices.begin()], *index);
    });
    return is_stencil || MentionsAny(*index, VarsOfLoops(nest.DependentLoops()));
  });
}

// A short loop whose variable only picks among formulas, or null. Unrolling it drops those tests,
// and lets the formulas share their reads.
const NestLoop* SelectingLoop(const Nest& nest, const NestLoop& vector) {
  for (const NestLoop& loop : nest.loops) {
    const auto is_picked = [&](const Access& read) {
      return !read.is_write && Mentions(read.conditions, loop.var) && !VariesWith(read, loop.var);
    };
    if (loop.is_independent && loop.is_constant && loop.extent > 1 && loop.extent <= kFewRows &&
        loop.var != vector.var && absl::c_any_of(nest.accesses, is_picked))
      return &loop;
  }
  return nullptr;
}

// The loops to unroll because their iterations share reads, for up to `most` copies of the body in
// all. Short loops are preferred, and a long one is unrolled by about `usual`.
std::vector<Unrolled> RowsToUnroll(const Nest& nest, const NestLoop& vector, int64_t most,
                                   int usual) {
  std::vector<NestLoop> loops = nest.IndependentLoops();
  absl::c_stable_sort(loops,
                      [](const NestLoop& a, const NestLoop& b) { return a.extent < b.extent; });
  std::vector<Unrolled> rows;
  for (const NestLoop& loop : loops) {
    if (loop.var == vector.var || !SharesReads(nest, loop, vector)) continue;
    int64_t count = std::min(most, loop.extent <= kFewRows ? loop.extent : usual);
    if (loop.is_constant) count = DivisorNear(loop.extent, count);
    if (count < 2) continue;
    rows.insert(rows.begin(), {loop, count});
    most /= count;
  }
  return rows;
}

// The widest of `lanes` times a power of two that leaves little of the last step empty.
int64_t WidthFor(const NestLoop& loop, int64_t lanes, int64_t vectors) {
  int64_t width = std::bit_floor<uint64_t>(
      std::max(std::min<int64_t>(lanes * vectors, kMaxAccumulatedLanes), lanes));
  while (width > lanes && loop.extent % width != 0 && loop.extent < 8 * width) width /= 2;
  return width;
}

// The plan whose vectors run along the given loop.
VectorPlan PlanAlong(const Nest& nest, const NestLoop& vector, const CpuConfig& config) {
  int lanes = std::max(config.cpu.vector_bytes / nest.widest_bytes, 2);
  VectorPlan plan{vector};
  const bool accumulates = !nest.DependentLoops().empty();
  const int64_t copies =
      nest.block ? kMaxUnrolledNodes / CostToCompile(nest.block->store.value) : 1;
  bool is_scattered = false;
  for (const Access& access : nest.accesses) {
    if (StrideOf(access, vector.var) != Stride::kOther) continue;
    const bool is_dense = IsDense(access, vector.var);
    const int64_t wanted =
        is_dense ? StepOf(access, vector.var).value_or(1) : std::min(lanes, kMaxTransposedLanes);
    const std::vector<Unrolled> along =
        ContiguousLoops(nest, access, vector, std::min(wanted, copies));
    if (!is_dense && !access.is_write && !along.empty() && !accumulates) {
      std::tie(plan.unrolled, plan.transposes) = std::pair(along, true);
    } else if (!is_dense) {
      is_scattered = true;
    } else if (plan.unrolled.empty() && !accumulates) {
      plan.unrolled = along;
    }
  }
  if (const NestLoop* selecting = SelectingLoop(nest, vector);
      selecting != nullptr && plan.unrolled.empty() && !accumulates)
    plan.unrolled = {{*selecting, selecting->extent}};
  if (plan.transposes) lanes = std::min(lanes, kMaxTransposedLanes);
  if (is_scattered) lanes = std::min(lanes, kMaxScatteredLanes);
  const bool has_few_registers = config.cpu.vector_registers <= core::kFewRegisters;
  if (plan.unrolled.empty() && !is_scattered && config.tuning.joint_rows > 1) {
    // With few registers, dot products do best with more rows, of one vector each.
    const int rows =
        config.tuning.joint_rows * (has_few_registers && !vector.is_independent ? 2 : 1);
    absl::flat_hash_set<Var> streams;
    for (const Access& access : nest.accesses) {
      if (VariesWith(access, vector.var)) streams.insert(access.data);
    }
    const int64_t most = accumulates ? config.cpu.vector_registers / 2
                                     : kMaxStreams / std::max<int64_t>(std::ssize(streams), 1);
    plan.unrolled = RowsToUnroll(nest, vector, std::min(most, copies), rows);
  }
  int64_t vectors = accumulates && !is_scattered ? config.tuning.accumulators : 1;
  // Where two vectors make a cache line, a step takes both, so that each line is prefetched once.
  if (!accumulates && !is_scattered && plan.unrolled.empty() && copies >= 2 &&
      2 * config.cpu.vector_bytes == kLineBytes)
    vectors = 2;
  // Unrolled rows get twice the accumulators to share. The exception is a window on a CPU with few
  // registers, whose weights need registers too.
  if (!plan.unrolled.empty() && accumulates && !(has_few_registers && vector.is_independent))
    vectors *= 2;
  // A maths function is a long chain of dependent steps, so vectors go through it side by side.
  if (!accumulates && !is_scattered && copies >= 2 && nest.block &&
      MathsCallsIn(nest.block->store.value) > 0)
    vectors = std::max(kMathsLanes / lanes, 2);
  for (const Unrolled& rows : plan.unrolled) vectors /= rows.count;
  plan.width = WidthFor(vector, lanes, vectors);
  // A width that is no power of two is fine within one step, but slow in an accumulator.
  if (vector.extent < plan.width) {
    plan.width = !vector.is_independent ? std::bit_floor<uint64_t>(vector.extent)
                 : accumulates          ? std::bit_ceil<uint64_t>(vector.extent)
                                        : vector.extent;
  }
  return plan;
}

// One instruction sums the distances of many bytes, so a sum of those costs what a sum of maxima
// does.
Expr WithCheapDistance(const Expr& term) {
  const Call* distance = AsCall(term, Intrinsic::kAbs);
  const Binary* difference =
      distance != nullptr ? AsBinary(distance->args[0], BinaryOp::kSub) : nullptr;
  const auto byte = [](const Expr& wide) {
    return wide.As<Cast>() && wide.As<Cast>()->value.type() == kUInt8 ? wide.As<Cast>()->value
                                                                      : Expr();
  };
  return difference != nullptr && byte(difference->a) && byte(difference->b)
             ? CastTo(term.type(), Max(byte(difference->a), byte(difference->b)))
             : term;
}

// The nest as the plan would leave it, for the cost model. It is made without steps or proofs, so
// it is quick, and must never run.
Stmt Sketch(const Nest& nest, const VectorPlan& plan) {
  std::vector<For> outer;
  std::vector<For> steps;
  std::vector<For> tile;
  VarMap values;
  const auto add = [&](const NestLoop& loop, int64_t count, LoopKind kind) {
    const Var& inner =
        tile.emplace_back(For{Var("inner", kInt64), Index(0), Index(count), Stmt(), kind}).var;
    values[loop.var] = loop.var * count + inner;
    (loop.is_independent ? outer : steps)
        .push_back({loop.var, Index(0), Index(CeilDiv(loop.extent, count))});
  };
  for (const NestLoop& loop : nest.loops) {
    const auto rows = absl::c_find_if(
        plan.unrolled, [&](const Unrolled& each) { return each.loop.var == loop.var; });
    if (loop.var != plan.vector.var)
      add(loop, rows != plan.unrolled.end() ? rows->count : 1, LoopKind::kUnrolled);
  }
  std::vector<For> rows = tile;
  add(plan.vector, plan.width, LoopKind::kVectorized);
  if (plan.vector.is_independent)
    return Substitute(InsideNewLoops(Joined(outer, Joined(steps, tile)), nest.body), values);

  // The lanes keep partial results, which are combined after the steps.
  const BufferStore& store = nest.block->store;
  const Reduction reduction = *MatchReduction(store);
  const Buffer partial(
      {.name = "partial", .dtype = reduction.operand.type(), .shape = Map(tile, &For::extent)});
  std::vector<Expr> lane = Map(tile, [&](const For& loop) -> Expr { return loop.var; });
  for (size_t n = 0; n < rows.size(); ++n) {
    if (IsInt(rows[n].extent, 1)) lane[n] = Index(0);
  }
  const Stmt update =
      StoreTo(partial, lane,
              Fold(reduction.op, LoadFrom(partial, lane), WithCheapDistance(reduction.operand)));
  const Stmt combine = StoreTo(
      store.buffer, store.indices,
      Accumulated(reduction.op, LoadFrom(store.buffer, store.indices), LoadFrom(partial, lane)));
  return Substitute(InsideNewLoops(outer, Seq({InsideNewLoops(Joined(steps, tile), update),
                                               InsideNewLoops(tile, combine)})),
                    values);
}

// Whether whole vectors along the loop go straight through every buffer, which no other loop can
// beat.
bool IsContiguousMap(const Nest& nest, const NestLoop& loop) {
  return nest.DependentLoops().empty() && loop.extent >= kMaxAccumulatedLanes &&
         absl::c_none_of(nest.accesses, [&](const Access& access) {
           return StrideOf(access, loop.var) == Stride::kOther;
         });
}

}  // namespace

bool MayReorderReduction(const Nest& nest, bool strict_fp) {
  return nest.block && IsReorderableReduction(nest.block->path.back(), strict_fp) &&
         !nest.MovesWithReduction(nest.Write());
}

absl::StatusOr<VectorPlan> PlanVectors(const Nest& nest, const CpuConfig& config, bool strict_fp) {
  const bool reduces = MayReorderReduction(nest, strict_fp) && MatchReduction(nest.block->store);
  std::optional<VectorPlan> best;
  double least = 0;
  // A reduction may also spend all its registers on one row.
  CpuConfig one_row = config;
  one_row.tuning.joint_rows = 1;
  one_row.tuning.accumulators = 2 * std::min(config.tuning.accumulators, kMaxAccumulatedLanes);
  // A loop further in keeps more of the author's order, so one further out must be clearly better.
  for (const NestLoop& loop : std::views::reverse(nest.loops)) {
    if (loop.extent < 2 || (!loop.is_independent && !reduces)) continue;
    for (const CpuConfig& each : {config, one_row}) {
      const VectorPlan plan = PlanAlong(nest, loop, each);
      const double cycles = EstimateCycles(Sketch(nest, plan), config.cpu, nest.sizes);
      if (!best || cycles < core::kClearGain * least)
        std::tie(best, least) = std::pair(plan, cycles);
      if (nest.DependentLoops().empty()) break;
    }
    if (IsContiguousMap(nest, loop)) break;
  }
  if (!best)
    return Refusal("each loop is too short for a vector, or must run its iterations in order");
  return *std::move(best);
}

}  // namespace tenon::autoschedule
