#include "tenon/transforms/autoschedule/common/inlining_rule.h"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/autoschedule/common/contraction_roles.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon::autoschedule {
namespace {

// Any formula may be computed this many times for each element, rather than stored and loaded.
constexpr double kMaxRepetition = 1.1;
// Inlined padding is free away from the edges, so it pays in rows of at least this many elements.
constexpr int kWideRow = 48;
// The largest window to inline into: each of its elements gets a copy of the formula's code.
constexpr int kSmallWindow = 9;
// The largest formula that inlining may give a reader, which bounds the time to compile it.
constexpr int kMaxNodes = 256;
// Costs, in simple operations such as additions. The first is what inlining saves for each element.
constexpr int kStoreAndLoadCost = 8;
constexpr int kCallCost = 16;
constexpr int kDivisionCost = 4;
constexpr int kChoiceCost = 6;

int OperationsIn(const Expr& expr) {
  if (const auto* binary = expr.As<Binary>()) {
    const bool divides = binary->op == BinaryOp::kDiv && !binary->b.As<Constant>();
    return (divides ? kDivisionCost : 1) + OperationsIn(binary->a) + OperationsIn(binary->b);
  }
  if (const auto* cast = expr.As<Cast>()) return 1 + OperationsIn(cast->value);
  if (const Call* choice = AsCall(expr, Intrinsic::kIfThenElse))
    return kChoiceCost + OperationsIn(choice->args[1]) + OperationsIn(choice->args[2]);
  if (const Call* fused = AsCall(expr, Intrinsic::kFma))
    return 1 + OperationsIn(fused->args[0]) + OperationsIn(fused->args[1]) +
           OperationsIn(fused->args[2]);
  if (const auto* load = expr.As<BufferLoad>()) {
    // A gather's index is checked wherever it is used.
    return ArePure(load->indices) ? 0 : kCallCost;
  }
  return expr.As<Constant>() || expr.As<Variable>() ? 0 : kCallCost;
}

// Whether the producer reads contiguously where it writes contiguously. If not, as in a
// transposition, inlining would give its readers strided loads.
bool KeepsLayout(const Nest& producer) {
  return absl::c_all_of(producer.loops, [&](const NestLoop& loop) {
    return StrideOf(producer.Write(), loop.var) != Stride::kUnit ||
           absl::c_none_of(producer.accesses, [&](const Access& access) {
             return StrideOf(access, loop.var) == Stride::kOther;
           });
  });
}

// Whether the producer only chooses between plain values by position, in long rows.
bool PadsWideRows(const Nest& producer) {
  const Call* choice = AsCall(producer.block->store.value, Intrinsic::kIfThenElse);
  return choice != nullptr && IsPure(choice->args[0]) &&
         OperationsIn(producer.block->store.value) == kChoiceCost &&
         producer.loops.back().is_constant && producer.loops.back().extent >= kWideRow;
}

// Whether the reader's innermost independent loop walks `buffer` contiguously and in place. A
// contraction does not count, since it reads a packed copy.
bool ReadsContiguously(const Nest& reader, const Buffer& buffer) {
  const std::vector<NestLoop> loops = reader.IndependentLoops();
  return !loops.empty() && !IsContraction(reader) &&
         absl::c_all_of(reader.accesses, [&](const Access& read) {
           return read.buffer != buffer || StrideOf(read, loops.back().var) == Stride::kUnit;
         });
}

// Whether it combines elements of one buffer. Packing copies each read by itself, and so would
// leave that arithmetic in the contraction's inner loop.
bool ReadsSeveralElements(const Expr& formula) {
  return Contains<BufferLoad>(formula, [&](const BufferLoad& a) {
    return Contains<BufferLoad>(formula, [&](const BufferLoad& b) {
      return a.buffer == b.buffer && !StructurallyEqual(a.indices, b.indices);
    });
  });
}

// How often the reader would work out the formula.
double EvaluationsIn(const Nest& reader, const BufferStore& formula) {
  // A contraction's operands are worked out as they are packed. Several tasks pack each, which is
  // too often for a maths function.
  const bool packs = IsContraction(reader) && MathsCallsIn(formula.value) == 0 &&
                     !ReadsSeveralElements(formula.value);
  std::vector<const Access*> reads;
  double evaluations = 0;
  for (const Access& read : reader.accesses) {
    const auto is_same = [&](const Access* other) {
      return StructurallyEqual(other->indices, read.indices);
    };
    if (read.buffer != formula.buffer || absl::c_any_of(reads, is_same)) continue;
    reads.push_back(&read);
    double count = 1;
    for (const NestLoop& loop : reader.loops) {
      if (!packs || VariesWith(read, loop.var)) count *= loop.extent;
    }
    evaluations += count;
  }
  return evaluations;
}

// Whether the reader has a computed index into `buffer` that may be out of bounds. Inlining would
// then turn the error from its run-time check into a value.
bool MayReadOutside(const Nest& reader, const Buffer& buffer) {
  Analyzer analyzer;
  for (const NestLoop& loop : reader.loops) {
    if (loop.is_constant && loop.starts_at_zero)
      analyzer.AssumeLoop(loop.var, {Index(0), Index(loop.extent)});
  }
  for (const Access& read : reader.accesses) {
    for (size_t d = 0; read.buffer == buffer && d < read.indices.size(); ++d) {
      const Expr& index = read.indices[d];
      if ((Contains<BufferLoad>(index) || Contains<Select>(index) || Contains<Call>(index)) &&
          !(analyzer.Proves(Le(Index(0), index)) &&
            analyzer.Proves(Lt(index, CastTo(kInt64, buffer->shape[d])))))
        return true;
    }
  }
  return false;
}

absl::Status InlineIfCheap(Schedule& schedule, const SimpleBlock& block, const Tuning& tuning) {
  const std::string& name = block.block().name;
  const Buffer& buffer = block.store.buffer;
  const Nest producer = TENON_TRY(Nest::Around(schedule, name));
  double evaluations = 0;
  int64_t nodes = 0;
  bool is_streamed = true;
  for (const std::string& consumer : TENON_TRY(schedule.ConsumersOf(name))) {
    const Nest reader = TENON_TRY(Nest::Around(schedule, consumer));
    if (NestStart(reader.block->path) != NestStart(block.path))
      return Refusal("its reader '", consumer,
                     "' is inside further loops, and may run any number of times");
    if (MayReadOutside(reader, buffer))
      return Refusal("its reader '", consumer, "' has an index that must be checked at run time");
    evaluations += EvaluationsIn(reader, block.store);
    is_streamed &= ReadsContiguously(reader, buffer);
    const int64_t uses = UsesOf(buffer, reader.block->path.back()).size();
    nodes = std::max(nodes,
                     CountNodes(reader.block->store.value) + uses * CountNodes(block.store.value));
  }
  const int operations = OperationsIn(block.store.value);
  const double repetition = evaluations / std::max(producer.Iterations(), 1.0);
  const bool saves_a_trip =
      is_streamed && repetition <= kSmallWindow && tuning.inlined_operations > 0 &&
      (PadsWideRows(producer) || operations * (repetition - 1) <= kStoreAndLoadCost);
  const bool is_cheap =
      (operations <= tuning.inlined_operations || saves_a_trip) && KeepsLayout(producer);
  if (nodes == 0) return Refusal("it has no reader");
  if (nodes > kMaxNodes) return Refusal("a reader's formula would grow too large");
  if (!is_cheap && repetition > kMaxRepetition)
    return Refusal(absl::StrFormat("each element would be computed %.3g times", repetition));
  return schedule.ComputeInline(name);
}

}  // namespace

void InlineCheapStages(Schedule& schedule, const Tuning& tuning) {
  std::vector<std::string> names;
  ForEach<Block>(schedule.func().body, [&](const Block& block) { names.push_back(block.name); });
  // Readers first, so that each producer sees how often it would really run.
  for (const std::string& name : std::views::reverse(names)) {
    const absl::StatusOr<SimpleBlock> block = SimpleBlock::Find(schedule.func(), name);
    if (!block.ok() || block->init || block->store.buffer->scope != "global" ||
        !IsPlainTemporary(schedule.func(), block->store.buffer))
      continue;
    schedule.TryRule("inlining", {name},
                     [&](Schedule& trial) { return InlineIfCheap(trial, *block, tuning); });
  }
}

}  // namespace tenon::autoschedule
