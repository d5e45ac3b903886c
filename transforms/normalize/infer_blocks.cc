#include "tenon/transforms/normalize/infer_blocks.h"

#include <array>
#include <cstddef>
#include <ranges>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/normalize/straighten_loops.h"

namespace tenon {
namespace {

class BlockMaker {
 public:
  explicit BlockMaker(const Stmt& body) {
    ForEach<Block>(body, [&](const Block& block) {
      names_.insert(block.name);
      reserved_.insert(block.name);
    });
  }

  Stmt Visit(const Stmt& stmt) {
    if (stmt.As<BufferStore>() && loops_.size() > loops_outside_block_)
      return Wrap(stmt, {}, Stmt());
    if (stmt.As<Block>()) {
      const size_t outer = std::exchange(loops_outside_block_, loops_.size());
      Stmt block = Edit<Block>(stmt, [&](Block& copy) {
        if (copy.name.empty() || reserved_.erase(copy.name) == 0)
          copy.name = UniqueName(copy.name.empty() ? "block" : copy.name);
        copy.body = Visit(copy.body);
      });
      loops_outside_block_ = outer;
      return block;
    }
    const auto* loop = stmt.As<For>();
    if (loop == nullptr) return MapChildren(stmt, [&](const Stmt& child) { return Visit(child); });
    loops_.push_back(loop);
    std::vector<Stmt> stmts = StatementsOf(loop->body);
    for (size_t i = 0; i < stmts.size(); ++i) {
      const Stmt reduction = i + 1 < stmts.size() ? AsReduction({stmts[i], stmts[i + 1]}) : Stmt();
      stmts[i] = reduction ? reduction : Visit(stmts[i]);
      if (reduction) stmts[++i] = Stmt();
    }
    loops_.pop_back();
    return Edit<For>(stmt, [&](For& copy) { copy.body = Seq(stmts); });
  }

 private:
  // In a kernel, threads advance statement by statement, so statements cannot be merged.
  bool InKernel() const {
    return absl::c_any_of(loops_, [](const For* loop) { return AxisOf(*loop).has_value(); });
  }

  // A store followed by a nest that updates the same element, as one block. Or null.
  Stmt AsReduction(const std::array<Stmt, 2>& stmts) {
    if (!stmts[0].As<BufferStore>() || !stmts[1].As<For>() || InKernel() ||
        ContainsKernel(stmts[1]))
      return Stmt();
    std::vector<Stmt> nest = {stmts[1]};
    while (nest.back().As<For>()->body.As<For>()) nest.push_back(nest.back().As<For>()->body);
    const Stmt update = nest.back().As<For>()->body;
    const BufferStore& first = *stmts[0].As<BufferStore>();
    const auto* later = update.As<BufferStore>();
    if (later == nullptr || later->buffer != first.buffer ||
        !StructurallyEqual(later->indices, first.indices) || !ArePure(first.indices))
      return Stmt();
    std::vector<Var> reducing;
    for (const Stmt& stmt : nest) {
      const For& loop = *stmt.As<For>();
      // As one block, the nest would read its bounds before the first store, and not after it.
      if (EffectsOf(loop.min + loop.extent).reads.contains(first.buffer->data)) return Stmt();
      reducing.push_back(loop.var);
    }
    for (const Stmt& loop : nest) loops_.push_back(loop.As<For>());
    Stmt result = Wrap(update, reducing, stmts[0]);
    loops_.resize(loops_.size() - nest.size());
    for (const Stmt& loop : std::views::reverse(nest))
      result = Edit<For>(loop, [&](For& copy) { copy.body = result; });
    return result;
  }

  Stmt Wrap(const Stmt& stmt, std::vector<Var> reducing, const Stmt& init) {
    const BufferStore& store = *stmt.As<BufferStore>();
    for (const For* loop : loops_) {
      if (!init && !Mentions(store.indices, loop->var) && Mentions(store.value, loop->var))
        reducing.push_back(loop->var);
    }
    return BlockOverLoops(UniqueName(store.buffer->name), loops_, reducing, stmt, init);
  }

  std::string UniqueName(const std::string& wanted) {
    std::string name = wanted;
    while (!names_.insert(name).second) name = absl::StrCat(wanted, "_", ++suffixes_[wanted]);
    return name;
  }

  std::vector<const For*> loops_;
  size_t loops_outside_block_ = 0;
  absl::flat_hash_set<std::string> names_;
  absl::flat_hash_set<std::string> reserved_;  // The script's names, until a block takes each.
  absl::flat_hash_map<std::string, int> suffixes_;
};

}  // namespace

PrimFunc InferBlocks(const PrimFunc& func) {
  return func.WithBody(BlockMaker(func.body).Visit(StraightenLoops(func).body));
}

Stmt BlockOverLoops(std::string name, const std::vector<const For*>& loops,
                    const std::vector<Var>& reducing, const Stmt& body, const Stmt& init,
                    const Expr& predicate) {
  absl::flat_hash_set<Expr> used;
  ForEach<Variable>(Seq({init, body}),
                    [&](const Variable& /*node*/, const Expr& var) { used.insert(var); });
  // A test on a loop that feeds no spatial axis would not hold back the T.init.
  if (init && predicate)
    ForEach<Variable>(predicate,
                      [&](const Variable& /*node*/, const Expr& var) { used.insert(var); });
  Block block{.name = std::move(name), .predicate = predicate};
  VarMap axes;
  for (const For* loop : loops) {
    const bool reduces = absl::c_linear_search(reducing, loop->var);
    if (!reduces && !used.contains(loop->var)) continue;
    const Var axis(absl::StrCat("v", loop->var.name()), loop->var.type(), loop->var.span());
    block.axes.push_back({axis,
                          reduces ? AxisKind::kReduce : AxisKind::kSpatial,
                          {loop->min, loop->extent},
                          loop->var});
    axes[loop->var] = axis;
  }
  block.body = Substitute(body, axes);
  if (init) block.init = Substitute(init, axes);
  return Stmt(std::move(block), body.span());
}

}  // namespace tenon
