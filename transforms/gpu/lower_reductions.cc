#include "tenon/transforms/gpu/lower_reductions.h"

#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/divergence.h"
#include "tenon/analysis/dependence/sharing.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/analysis/verify/thread_races.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/turns.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/gpu/exchange_in_subgroups.h"
#include "tenon/transforms/threads/converge.h"
#include "tenon/transforms/threads/kernels.h"

namespace tenon {
namespace {

Stmt Update(const SharedUpdate& found, const Buffer& buffer, const std::vector<Expr>& indices,
            const Expr& operand) {
  const Span& span = found.write->statement.span();
  const Expr place(BufferLoad{buffer, indices}, span);
  const BinaryOp op = found.reduction->op;
  return found.needs_atomic ? Stmt(Evaluate{MakeAtomic(op, place, operand)}, span)
                            : StoreTo(buffer, indices, Accumulated(op, place, operand), span);
}

// The statements of one reduction across the threads of a workgroup.
class TreeReduction {
 public:
  TreeReduction(const SharedUpdate& found, const Launch& launch, const GpuDescription& gpu)
      : found_(found), span_(found.write->statement.span()), thread_(ThreadNumber::In(launch)) {
    const DataType type = found.reduction->operand.type();
    int64_t groups = 1;
    for (const For* loop : thread_.loops) {
      const bool is_across = absl::c_linear_search(found.across, loop);
      int64_t& count = is_across ? lanes_ : groups;
      Expr& position = is_across ? lane_ : group_;
      position = position + loop->var * count;
      count *= *AsInt(loop->extent);
      if (groups == 1 && type.bits <= 32 && thread_.count > 0)
        neighbours_ = std::gcd(lanes_, gpu.ShuffleWidth(thread_.count));
    }
    has_instruction_ = gpu.Has(GpuFeature::kSubgroupArithmetic) && neighbours_ > 1 &&
                       neighbours_ == gpu.subgroup_size && type.bits == 32 &&
                       found.reduction->op != BinaryOp::kMul;
    const auto always_runs = [](const Varying& loop) {
      return AsInt(loop.range.extent).value_or(0) > 0;
    };
    const Access& write = *found.write;
    part_ = Temporary("part", type, {}, kThreadScope);
    if (!write.conditions.empty() || !write.conditions_are_complete ||
        !absl::c_all_of(write.loops, always_runs)) {
      has_part_ = Temporary("has_part", kBool, {}, kThreadScope);
      has_parts_ = Temporary("has_parts", kInt32, {Index(groups)}, kWorkgroupScope);
    }
    if (lanes_ > neighbours_)
      parts_ =
          Temporary("parts", type, {Index(groups), Index(lanes_ / neighbours_)}, kWorkgroupScope);
    if (neighbours_ > 1) slots_ = Temporary("slots", type, {Index(thread_.count)}, kWorkgroupScope);
  }

  // At the start of the kernel.
  Stmt Declare() const {
    std::vector<Stmt> stmts;
    for (const Buffer& buffer : {part_, has_part_, parts_, has_parts_, slots_}) {
      if (buffer) stmts.emplace_back(Allocate{buffer}, span_);
    }
    return Seq({Seq(stmts), Clear()});
  }

  // In place of the store.
  Stmt Accumulate() const {
    return Seq({Combine(part_, {}, found_.reduction->operand),
                has_part_ ? Store(has_part_, {}, BoolConstant(true)) : Stmt()});
  }

  // Combines the threads' parts and updates the element. All threads must run this. If no thread
  // has a part the update is skipped, since the element may then be out of bounds.
  Stmt Finish() const {
    const Expr is_first = Eq(lane_, Index(0));
    std::vector<Stmt> stmts = {CombineNeighbours()};
    const int64_t count = lanes_ / neighbours_;
    const Expr own = FloorDiv(lane_, Index(neighbours_));
    if (parts_)
      stmts.push_back(Guarded(Eq(FloorMod(lane_, Index(neighbours_)), Index(0)),
                              Store(parts_, {group_, own}, Load(part_, {}))));
    if (has_part_) {
      stmts.push_back(Guarded(is_first, Store(has_parts_, {group_}, IntConstant(kInt32, 0))));
      stmts.push_back(
          Guarded(Load(has_part_, {}), Store(has_parts_, {group_}, IntConstant(kInt32, 1))));
    }
    int64_t left = count;
    while (left > kFewParts) {
      const int64_t step = std::bit_ceil<uint64_t>(left) / 2;
      stmts.push_back(
          Guarded(Lt(lane_, Index(std::exchange(left, step) - step)),
                  Combine(parts_, {group_, lane_}, Load(parts_, {group_, lane_ + step}))));
    }
    Expr total = parts_ ? Load(parts_, {group_, Index(0)}) : Load(part_, {});
    for (int64_t n = 1; n < left; ++n)
      total = Fold(found_.reduction->op, total, Load(parts_, {group_, Index(n)}));
    const Stmt update = Update(found_, found_.write->buffer, found_.write->indices, total);
    stmts.push_back(Guarded(
        is_first, Guarded(has_part_ ? CastTo(kBool, Load(has_parts_, {group_})) : Expr(), update)));
    return Seq({Seq(stmts), Clear()});
  }

 private:
  // One thread adds up this many parts in less time than a further level's barrier would take.
  static constexpr int kFewParts = 8;

  Stmt CombineNeighbours() const {
    std::vector<Stmt> stmts;
    const Expr first = thread_.own - FloorMod(thread_.own, Index(neighbours_));
    if (has_instruction_) {
      const Var n("n", kInt64);
      const Var other("other", part_->dtype, span_);
      const Stmt step =
          Seq({Stmt(LetStmt{other, Load(slots_, {first + n})}, span_), Combine(part_, {}, other)});
      return Seq({Store(slots_, {thread_.own}, Load(part_, {})),
                  Store(part_, {}, IdentityOf(found_.reduction->op, part_->dtype)),
                  Stmt(For{n, Index(0), Index(neighbours_), step}, span_)});
    }
    for (int64_t step = neighbours_ / 2; step > 0; step /= 2) {
      const Var other("other", part_->dtype, span_);
      const Expr source = first + FloorMod(thread_.own + step, Index(neighbours_));
      stmts.push_back(Store(slots_, {thread_.own}, Load(part_, {})));
      stmts.emplace_back(LetStmt{other, Load(slots_, {source})}, span_);
      stmts.push_back(Combine(part_, {}, other));
    }
    return Seq(stmts);
  }

  Buffer Temporary(std::string_view role, DataType type, std::vector<Expr> shape,
                   std::string_view scope) const {
    return Buffer({.name = absl::StrCat(found_.write->buffer->name, "_", role),
                   .dtype = type,
                   .shape = std::move(shape),
                   .scope = std::string(scope),
                   .span = span_});
  }
  Expr Load(const Buffer& buffer, std::vector<Expr> indices) const {
    return Expr(BufferLoad{buffer, std::move(indices)}, span_);
  }
  Stmt Store(const Buffer& buffer, std::vector<Expr> indices, const Expr& value) const {
    return Stmt(BufferStore{buffer, std::move(indices), value}, span_);
  }
  Stmt Combine(const Buffer& buffer, const std::vector<Expr>& indices, const Expr& operand) const {
    return Store(buffer, indices, Fold(found_.reduction->op, Load(buffer, indices), operand));
  }
  Stmt Clear() const {
    return Seq({Store(part_, {}, IdentityOf(found_.reduction->op, part_->dtype)),
                has_part_ ? Store(has_part_, {}, BoolConstant(false)) : Stmt()});
  }

  const SharedUpdate& found_;
  Span span_;
  ThreadNumber thread_;
  Expr lane_ = Index(0);
  Expr group_ = Index(0);
  int64_t lanes_ = 1;
  int64_t neighbours_ = 1;  // The lanes that share a subgroup.
  // The device combines a whole subgroup at once. The code generator takes that from a plain loop.
  bool has_instruction_ = false;
  Buffer part_, slots_, parts_;
  Buffer has_part_, has_parts_;  // Null if every thread is sure to have a part.
};

// The largest statement round `write` whose only access of that memory is the update, always of the
// same element. The tree is needed only once, after that statement.
Stmt RunOfUpdates(const Stmt& stmt, const Access& write) {
  if (stmt == write.statement) return stmt;
  for (const Stmt& child : ChildrenOf(stmt)) {
    Stmt run = RunOfUpdates(child, write);
    if (!run) continue;
    const std::vector<Var> defined = VarsDefinedBy(stmt);
    const bool moves =
        absl::c_linear_search(defined, write.data) || MentionsAny(write.indices, defined);
    return run == child && !moves && AccessesOf(write.buffer, stmt).size() == 2 ? stmt : run;
  }
  return Stmt();
}

absl::StatusOr<Stmt> LowerInKernel(const Stmt& kernel, Analyzer& analyzer, bool strict_fp,
                                   const GpuDescription& gpu) {
  const Sharing sharing(kernel, analyzer);
  const std::vector<SharedUpdate> reductions = TENON_TRY(CheckThreadRaces(sharing, strict_fp));
  if (reductions.empty()) return kernel;
  const Launch& launch = sharing.launch();
  if (!absl::c_all_of(launch.threads,
                      [](const For* loop) { return AsInt(loop->extent).has_value(); }))
    return ErrorAt(kernel.span(), "a reduction needs a constant number of threads");
  using Replacements = std::vector<std::pair<Stmt, Stmt>>;
  Replacements stores;
  // A barrier holds each tree's place while Converge makes all threads reach that place.
  Replacements barriers_after;
  Replacements trees;
  std::vector<Stmt> declarations;
  for (const SharedUpdate& found : reductions) {
    const Stmt& store = found.write->statement;
    if (!found.reduction) {
      stores.emplace_back(store, TakeTurns(store, found.across));
      continue;
    }
    if (found.across.empty()) {
      const BufferStore& old = *store.As<BufferStore>();
      stores.emplace_back(store, Update(found, old.buffer, old.indices, found.reduction->operand));
      continue;
    }
    const TreeReduction tree(found, launch, gpu);
    declarations.push_back(tree.Declare());
    stores.emplace_back(store, tree.Accumulate());
    barriers_after.emplace_back(RunOfUpdates(launch.body, *found.write), Barrier(store.span()));
    trees.emplace_back(barriers_after.back().second, tree.Finish());
  }
  const std::function<Stmt(const Stmt&, const Replacements&)> replace =
      [&](const Stmt& original, const Replacements& replacements) {
        const auto found = absl::c_find_if(
            replacements, [&](const auto& entry) { return entry.first == original; });
        Stmt stmt = found != replacements.end() ? found->second
                                                : MapChildren(original, [&](const Stmt& child) {
                                                    return replace(child, replacements);
                                                  });
        for (const auto& [run, barrier] : barriers_after) {
          if (run == original) stmt = Seq({stmt, barrier});
        }
        return stmt;
      };
  const Stmt marked = Seq({Seq(declarations), replace(launch.body, stores)});
  barriers_after.clear();
  const Divergence divergence(InsideLoops(launch.loops(), marked));
  return InsideLoops(
      launch.loops(),
      replace(Converge(marked, divergence, divergence.AxesOfLoops(sharing.threads())), trees));
}

}  // namespace

absl::StatusOr<PrimFunc> LowerThreadReductions(const PrimFunc& func, bool strict_fp,
                                               const GpuDescription& gpu) {
  return MapKernels(func, [&](const Stmt& kernel, Analyzer& analyzer) {
    return LowerInKernel(kernel, analyzer, strict_fp, gpu);
  });
}

}  // namespace tenon
