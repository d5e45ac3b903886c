#include "tenon/transforms/gpu/exchange_in_subgroups.h"

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/divergence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/threads/kernels.h"

namespace tenon {
namespace {

// The load that `value` is, or null. A choice between two loads of one buffer counts as one load,
// whose `index` is a Select.
const BufferLoad* OnlyLoadIn(const Expr& value, Expr& index) {
  const Call* choice = AsCall(value, Intrinsic::kIfThenElse);
  const auto* load = (choice != nullptr ? choice->args[1] : value).As<BufferLoad>();
  const auto is_plain = [&](const BufferLoad* each) {
    return each != nullptr && each->buffer == load->buffer && !each->mask &&
           each->indices.size() == 1 && IsPure(each->indices[0]) &&
           !each->indices[0].type().is_vector();
  };
  if (!is_plain(load)) return nullptr;
  index = load->indices[0];
  if (choice == nullptr) return load;
  const auto* other = choice->args[2].As<BufferLoad>();
  if (!is_plain(other) || !IsPure(choice->args[0])) return nullptr;
  index = Expr(Select{choice->args[0], index, other->indices[0]});
  return load;
}

class Exchanges {
 public:
  Exchanges(const Stmt& kernel, int64_t width, Analyzer& analyzer)
      : thread_(ThreadNumber::In(Launch::Of(kernel))),
        divergence_(kernel),
        width_(width),
        analyzer_(analyzer) {
    for (const For* loop : thread_.loops) threads_ |= divergence_.AxisOfLoop(loop->var);
    if (width_ == 1) return;
    for (const Access& access : FindAllAccesses(kernel)) ++other_accesses_[access.data];
    Visit(kernel, /*is_converged=*/true);
  }

  bool Includes(const Buffer& buffer) const {
    const auto found = other_accesses_.find(buffer->data);
    return found != other_accesses_.end() && found->second == 0 && HasOneSlotPerThread(buffer);
  }

 private:
  bool HasOneSlotPerThread(const Buffer& buffer) const {
    return IsShared(buffer) && !buffer->is_view && buffer->shape.size() == 1 &&
           IsInt(buffer->shape[0], thread_.count) && buffer->strides.empty() &&
           !buffer->dtype.is_vector() && buffer->dtype.bits <= 32;
  }

  bool IsInOwnSubgroup(const Expr& index) const {
    if (const auto* choice = index.As<Select>()) {
      const Analyzer::Scope scope(analyzer_);
      if (!IsInOwnSubgroup(choice->if_false)) return false;
      analyzer_.Assume(choice->condition);
      return IsInOwnSubgroup(choice->if_true);
    }
    const Expr first = thread_.own - FloorMod(thread_.own, Index(width_));
    return analyzer_.Proves(And(Le(first, index), Lt(index, first + width_)));
  }

  bool IsUniform(const Expr& expr) const { return (divergence_.Of(expr) & threads_) == 0; }

  void Visit(const Stmt& stmt, bool is_converged) {
    if (const auto* store = stmt.As<BufferStore>();
        store != nullptr && HasOneSlotPerThread(store->buffer) && !store->mask &&
        !store->value.type().is_vector() && analyzer_.Proves(Eq(store->indices[0], thread_.own)))
      --other_accesses_[store->buffer->data];
    if (const auto* let = stmt.As<LetStmt>(); let != nullptr && is_converged) {
      Expr index;
      const BufferLoad* load = OnlyLoadIn(let->value, index);
      if (load != nullptr && HasOneSlotPerThread(load->buffer) && IsInOwnSubgroup(index))
        other_accesses_[load->buffer->data] -= let->value.As<BufferLoad>() ? 1 : 2;
    }
    if (const auto* branch = stmt.As<If>()) is_converged &= IsUniform(branch->condition);
    if (const auto* loop = stmt.As<While>()) is_converged &= IsUniform(loop->condition);
    if (const auto* loop = stmt.As<For>())
      is_converged &= loop->kind != LoopKind::kVectorized && IsUniform(loop->min + loop->extent);
    MapChildren(stmt, analyzer_, [&](const Stmt& child) {
      Visit(child, is_converged);
      return child;
    });
  }

  ThreadNumber thread_;
  Divergence divergence_;
  Axes threads_ = 0;
  int64_t width_;
  Analyzer& analyzer_;
  absl::flat_hash_map<Var, int> other_accesses_;  // By memory, those that are no exchange.
};

// Gives the exchanges, and nothing else, the subgroup's scope, and reads each with one load.
Stmt Marked(const Stmt& kernel, const Exchanges& exchanges) {
  const Stmt scoped = RedefineBuffers(kernel, [&](const Buffer& original, const Buffer& current) {
    const bool is_exchange = exchanges.Includes(original);
    if (is_exchange == (original->scope == kSubgroupScope)) return current;
    return Edit(current,
                [&](BufferNode& copy) { copy.scope = is_exchange ? kSubgroupScope : "shared"; });
  });
  return RewriteEach<LetStmt>(scoped, [](const LetStmt& let, const Stmt& stmt) {
    Expr index;
    const BufferLoad* load = OnlyLoadIn(let.value, index);
    if (load == nullptr || load->buffer->scope != kSubgroupScope) return stmt;
    return Stmt(LetStmt{let.var, LoadFrom(load->buffer, {index}, let.value.span())}, stmt.span());
  });
}

}  // namespace

ThreadNumber ThreadNumber::In(const Launch& launch) {
  ThreadNumber number{Index(0), 1, launch.threads};
  absl::c_sort(number.loops, [](const For* a, const For* b) {
    return AxisOf(*a)->dimension < AxisOf(*b)->dimension;
  });
  for (const For* loop : number.loops) {
    number.own = number.own + CastTo(kInt64, loop->var - loop->min) * number.count;
    const int64_t extent = AsInt(loop->extent).value_or(0);
    number.count *= extent > 0 && extent <= kMaxBoundedThreads ? extent : 0;
  }
  return number;
}

absl::StatusOr<PrimFunc> ExchangeInSubgroups(const PrimFunc& func, const GpuDescription& gpu) {
  return MapKernels(func, [&](const Stmt& kernel, Analyzer& analyzer) {
    const int64_t threads = ThreadNumber::In(Launch::Of(kernel)).count;
    // A thread that fails an assertion leaves its subgroup.
    const bool may_shuffle = threads > 0 && !Contains<Assert>(kernel) && Contains<Allocate>(kernel);
    const Exchanges exchanges(kernel, may_shuffle ? gpu.ShuffleWidth(threads) : 1, analyzer);
    return Marked(kernel, exchanges);
  });
}

}  // namespace tenon
