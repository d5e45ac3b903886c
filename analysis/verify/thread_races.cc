#include "tenon/analysis/verify/thread_races.h"

#include <deque>
#include <string>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/divergence.h"
#include "tenon/analysis/dependence/witness.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

bool AreMarkedIndependent(const std::vector<const For*>& loops) {
  return absl::c_all_of(loops, [](const For* loop) { return loop->directives.is_independent; });
}

// The loops around an access, down to the last that its indices mention.
std::vector<Var> LoopsThatMove(const Access& access) {
  std::vector<Var> loops = LoopsAround(access);

  while (!loops.empty() && access.loops.size() == access.depth &&
         !Mentions(access.indices, loops.back()))
    loops.pop_back();
  return loops;
}

// The access as the script spells it, since lowering has rewritten its indices.
std::string AsWritten(const Access& access) {
  const Span& span = access.span;
  return span ? span.source->text.substr(span.begin, span.end - span.begin)
              : absl::StrCat("'", access.data.name(), "'");
}

class RaceChecker {
 public:
  RaceChecker(const Sharing& sharing, bool strict_fp) : sharing_(sharing), strict_fp_(strict_fp) {}

  absl::StatusOr<std::vector<SharedUpdate>> Check() {
    for (const Access& write : sharing_.accesses()) {
      for (const Access& other : sharing_.accesses()) {
        if (write.is_write && write.data == other.data && !(other.is_write && &other < &write))
          TENON_TRY(Check(write, other));
      }
    }
    return std::vector(updates_.begin(), updates_.end());
  }

 private:
  absl::Status Check(const Access& write, const Access& other) {
    if (write.atomic && write.atomic == other.atomic) return absl::OkStatus();
    const bool threads_overlap =
        write.statement == other.statement &&
        sharing_.MayDepend(write, other, sharing_.threads(), LoopsAround(write));
    if (threads_overlap && UpdateAt(write) == nullptr &&
        !AreMarkedIndependent(sharing_.launch().threads))
      return Refuse(write, other, "threads", sharing_.threads());
    if (!sharing_.MayDependAcrossWorkgroups(write, other)) return absl::OkStatus();
    const std::optional<BinaryOp> op = MakeAtomicIfPossible(write);
    if ((op && op == MakeAtomicIfPossible(other)) ||
        AreMarkedIndependent(sharing_.launch().workgroups))
      return absl::OkStatus();
    return Refuse(write, other, "workgroups", sharing_.workgroups());
  }

  // Whether the store reads its own element, and no other of that memory.
  static bool IsUpdate(const BufferStore& store) {
    int reads = 0;
    const Expr rest =
        RewriteEach<BufferLoad>(store.value, [&](const BufferLoad& load, const Expr& expr) {
          if (load.buffer != store.buffer || !StructurallyEqual(load.indices, store.indices))
            return expr;
          ++reads;
          return IntConstant(expr.type(), 0);
        });
    return reads > 0 && !EffectsOf(Stmt(BufferStore{store.buffer, store.indices, rest, store.mask}))
                             .reads.contains(store.buffer->data);
  }

  static bool CanBeAtomic(const SharedUpdate& update) {
    return update.reduction && update.reduction->op != BinaryOp::kMul &&
           HasAtomics(update.reduction->operand.type()) &&
           update.reduction->operand.type() ==
               update.write->statement.As<BufferStore>()->value.type();
  }

  // Null if the access is no part of an update.
  SharedUpdate* UpdateAt(const Access& access) {
    const auto is_here = [&](const SharedUpdate& known) {
      return known.write->statement == access.statement;
    };
    const auto* store = access.statement.As<BufferStore>();
    if (store == nullptr || store->buffer->data != access.data || !IsUpdate(*store)) return nullptr;
    if (const auto known = absl::c_find_if(updates_, is_here); known != updates_.end())
      return &*known;

    SharedUpdate& update =
        updates_.emplace_back(SharedUpdate{sharing_.AccessesIn(access.statement).back()});
    const Access& write = *update.write;
    const DataType type = store->value.type();
    if (!type.is_vector() && !(strict_fp_ && type.is_float()))
      update.reduction = MatchReduction(*store);
    Axes element = 0;
    for (const Expr& index : store->indices) element |= sharing_.divergence().Of(index);
    const bool is_known = write.buffer && write.loops.size() == write.depth;
    std::vector<Var> others;
    for (const For* loop : sharing_.launch().threads) {
      if (!absl::c_linear_search(sharing_.threads(), loop->var)) continue;
      const bool is_across =
          is_known && (element & sharing_.divergence().AxisOfLoop(loop->var)) == 0;
      is_across ? update.across.push_back(loop) : others.push_back(loop->var);
    }
    // The write is compared with a read of its element, as two writes of one value are no
    // dependence. A combined update stands for those of all the iterations in which the element
    // stays the same.
    Access read = write;
    read.is_write = false;
    update.needs_atomic = sharing_.MayDepend(write, read, others, LoopsThatMove(write));
    if (update.needs_atomic && !CanBeAtomic(update))
      update = {&write, std::nullopt, sharing_.launch().threads};
    return &update;
  }

  // Returns the atomic operation, or null if the access cannot be atomic.
  std::optional<BinaryOp> MakeAtomicIfPossible(const Access& access) {
    SharedUpdate* const update = access.atomic ? nullptr : UpdateAt(access);
    if (update == nullptr || !CanBeAtomic(*update)) return access.atomic;
    update->needs_atomic = true;
    return update->reduction->op;
  }

  absl::Status Refuse(const Access& write, const Access& other, std::string_view who,
                      const std::vector<Var>& loops) const {
    const std::vector<Expr> distinct(loops.begin(), loops.end());
    std::vector<Var> same = who == "threads" ? LoopsAround(write) : std::vector<Var>();
    std::erase_if(same, [&](const Var& loop) {
      return (sharing_.divergence().Of(loop) &
              sharing_.divergence().AxesOfLoops(sharing_.threads())) != 0;
    });
    Analyzer analyzer;
    const std::string example = FindWitness(write, other, distinct, same, analyzer).description;
    const auto* store = write.statement.As<BufferStore>();
    const bool is_float_sum =
        strict_fp_ && store != nullptr && store->value.type().is_float() && MatchReduction(*store);
    return ErrorAt(write.span,
                   absl::StrCat("these ", who, " may race: one's write of ", AsWritten(write),
                                " may meet another's ", other.is_write ? "write" : "read", " of ",
                                AsWritten(other), example.empty() ? "" : ": ", example),
                   is_float_sum ? "--strict-fp does not let workgroups share a float reduction"
                                : absl::StrCat("leave the loop unbound; or if they never do, give "
                                               "each T.thread_binding annotations={\"",
                                               kIndependentKey, "\": True}"));
  }

  const Sharing& sharing_;
  bool strict_fp_;
  std::deque<SharedUpdate> updates_;
};

}  // namespace

absl::StatusOr<std::vector<SharedUpdate>> CheckThreadRaces(const Sharing& sharing, bool strict_fp) {
  return RaceChecker(sharing, strict_fp).Check();
}

}  // namespace tenon
