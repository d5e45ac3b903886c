

#include "tenon/analysis/thread_races.h"

#include <optional>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/dependence.h"
#include "tenon/analysis/divergence.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/try.h"

namespace tenon {
namespace {

class RaceChecker {
 public:
  RaceChecker(const Sharing& sharing, bool strict_fp) : sharing_(sharing), strict_fp_(strict_fp) {}

  absl::StatusOr<std::vector<ThreadReduction>> Check() {
    for (const Access& write : sharing_.accesses()) {
      for (const Access& other : sharing_.accesses()) {
        if (write.is_write && write.data == other.data && !(other.is_write && &other < &write))
          TENON_TRY(Check(write, other));
      }
    }
    return std::move(reductions_);
  }

 private:
  absl::Status Check(const Access& write, const Access& other) {
    if (write.atomic && write.atomic == other.atomic) return absl::OkStatus();
    if (write.statement == other.statement &&
        sharing_.MayCollide(write, other, sharing_.threads(), LoopsAround(write))) {
      ThreadReduction* const reduction = ReductionAt(write);
      if (reduction == nullptr || (reduction->needs_atomic && !CanBeAtomic(write)))
        return Refuse(write, other, "threads");
    }
    if (!sharing_.MayCollideAcrossWorkgroups(write, other)) return absl::OkStatus();
    const std::optional<BinaryOp> op = MakeUpdateAtomic(write);
    return op && op == MakeUpdateAtomic(other) ? absl::OkStatus()
                                               : Refuse(write, other, "workgroups");
  }

  // Null if the access is no part of a reduction.
  ThreadReduction* ReductionAt(const Access& access) {
    const auto is_here = [&](const ThreadReduction& known) {
      return known.write->statement == access.statement;
    };
    if (const auto known = absl::c_find_if(reductions_, is_here); known != reductions_.end())
      return &*known;
    const auto* store = access.statement.As<BufferStore>();
    if (store == nullptr || store->buffer->data != access.data || store->value.type().is_vector() ||
        (strict_fp_ && store->value.type().is_float()))
      return nullptr;
    const std::optional<Reduction> reduction = MatchReduction(*store);
    if (!reduction) return nullptr;

    ThreadReduction found{sharing_.AccessesIn(access.statement).back(), *reduction};
    const Access& write = *found.write;
    Axes element = 0;
    for (const Expr& index : store->indices) element |= sharing_.divergence().Of(index);
    const bool is_known = write.buffer && write.loops.size() == write.depth;
    std::vector<Var> others;
    for (const For* loop : sharing_.launch().threads) {
      if (!absl::c_linear_search(sharing_.threads(), loop->var)) continue;
      const bool is_across =
          is_known && (element & sharing_.divergence().AxisOfLoop(loop->var)) == 0;
      is_across ? found.across.push_back(loop) : others.push_back(loop->var);
    }
    // The read, since a write's value matters to whether it collides with itself.
    Access read = write;
    read.is_write = false;
    found.needs_atomic = sharing_.MayCollide(write, read, others, LoopsAround(write));
    return &reductions_.emplace_back(std::move(found));
  }

  bool CanBeAtomic(const Access& access) {
    const ThreadReduction* reduction = ReductionAt(access);
    return reduction != nullptr && reduction->reduction.op != BinaryOp::kMul &&
           HasAtomics(reduction->reduction.operand.type());
  }

  // Gives its operation, or null if it cannot be made atomic.
  std::optional<BinaryOp> MakeUpdateAtomic(const Access& access) {
    if (access.atomic || !CanBeAtomic(access)) return access.atomic;
    ReductionAt(access)->needs_atomic = true;
    return ReductionAt(access)->reduction.op;
  }

  absl::Status Refuse(const Access& write, const Access& other, std::string_view who) const {
    const auto* store = write.statement.As<BufferStore>();
    const bool is_float_sum =
        strict_fp_ && store != nullptr && store->value.type().is_float() && MatchReduction(*store);
    return ErrorAt(write.span,
                   absl::StrCat("these ", who, " may race: ", DescribeConflict({write, other})),
                   is_float_sum ? "--strict-fp does not let threads share a float reduction"
                                : absl::StrCat("leave the loop unbound; or if no two iterations "
                                               "meet, give each bound loop annotations={\"",
                                               kIndependentKey, "\": True}"));
  }

  const Sharing& sharing_;
  bool strict_fp_;
  std::vector<ThreadReduction> reductions_;
};

}  // namespace

absl::StatusOr<std::vector<ThreadReduction>> CheckThreadRaces(const Sharing& sharing,
                                                              bool strict_fp) {
  return RaceChecker(sharing, strict_fp).Check();
}

}  // namespace tenon
