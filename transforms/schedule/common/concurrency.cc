#include "tenon/transforms/schedule/common/concurrency.h"

#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"

namespace tenon {
namespace {

// When `loop` and `outer` are bound to one axis, the threads of `outer` divide the iterations of
// `loop` among them. So every thread must ask for the same work, and be able to see the result.
std::optional<std::string> FindObstacleToSharing(const Stmt& outer, const For& loop) {
  const For& threads = *outer.As<For>();
  if (!IsBoundTo(ThreadLevel::kThread, loop) || !AsInt(threads.extent))
    return "only threads of a constant number can share a loop out";
  const std::vector<Var> allocated = VarsDefinedBy(outer);
  const absl::flat_hash_set<Var> written = EffectsOf(outer).writes;
  for (const Access& access : FindAllAccesses(outer)) {
    if (absl::c_none_of(access.loops, [&](const Varying& each) { return each.var == loop.var; }))
      continue;
    if (access.is_write ? !access.buffer || !IsShared(access.buffer) ||
                              !absl::c_linear_search(allocated, access.data)
                        : written.contains(access.data))
      return absl::StrCat(
          "it must only fill shared memory that is computed inside that loop, but it ",
          access.is_write ? "writes '" : "reads '",
          access.buffer ? access.buffer->name : access.data.name(), "'");
    if (MayDependOn(access, {threads.var}))
      return "it differs from thread to thread; bind the outer loop before computing there";
  }
  return std::nullopt;
}

// Whether the loop's body is a block in which each store updates the same element in every
// iteration. Threads take turns at such updates, which keeps the loop's order.
bool UpdatesInTurns(const Stmt& stmt) {
  const For& loop = *stmt.As<For>();
  const auto* block = loop.body.As<Block>();
  if (block == nullptr || !block->init || !block->allocations.empty()) return false;
  for (const BlockAxis& axis : block->axes) {
    if (axis.kind != AxisKind::kReduce && Mentions(axis.value, loop.var)) return false;
  }
  if (absl::c_none_of(block->axes,
                      [&](const BlockAxis& axis) { return Mentions(axis.value, loop.var); }))
    return false;

  absl::flat_hash_map<Var, absl::flat_hash_set<Var>> read_by_let;
  const auto read_by = [&](const Expr& value) {
    absl::flat_hash_set<Var> read = EffectsOf(value).reads;
    for (const Var& var : VarsOf(value))
      read.insert(read_by_let[var].begin(), read_by_let[var].end());
    return read;
  };
  for (const Stmt& part : StatementsOf(block->body)) {
    if (const auto* let = part.As<LetStmt>()) {
      absl::flat_hash_set<Var> read = read_by(let->value);
      read_by_let[let->var] = std::move(read);
      continue;
    }
    const auto* store = part.As<BufferStore>();
    if (store == nullptr || !read_by(store->value).contains(store->buffer->data)) return false;
  }

  const std::vector<Access> accesses = FindAccesses(stmt);
  for (const Access& write : accesses) {
    for (const Access& other : accesses) {
      if (!write.is_write || other.data != write.data) continue;
      if (write.atomic || other.buffer != write.buffer ||
          !StructurallyEqual(other.indices, write.indices) || Mentions(write.indices, loop.var) ||
          write.loops.size() != write.depth)
        return false;
    }
  }
  return true;
}

// Whether the loop's last statement is a reduction that threads can share, and the others only fill
// each thread's own temporaries.
bool IsThreadReduction(const Stmt& loop, bool strict_fp) {
  if (ReducesToOneElement(loop, strict_fp)) return true;
  std::vector<Stmt> others = StatementsOf(loop.As<For>()->body);
  if (others.empty()) return false;
  const Stmt last = others.back();
  others.pop_back();
  for (const Stmt& other : others) {
    if (IsDefinition(other) && !other.As<Allocate>()) return false;
  }
  const absl::flat_hash_set<Var> results = EffectsOf(last).writes;
  for (const Access& access : FindAccesses(Seq({Seq(others), Stmt(Evaluate{Index(0)})}))) {
    if (access.is_write || results.contains(access.data)) return false;
  }
  const Stmt updates = Edit<For>(loop, [&](For& copy) { copy.body = last; });
  for (const Access& access : FindAccesses(updates)) {
    if (access.is_write && !ArePure(access.indices)) return false;
  }
  return ReducesToOneElement(updates, strict_fp) || UpdatesInTurns(updates);
}

// A temporary in the loop whose size may differ between its iterations, or null.
Buffer FindUnevenTemporary(const Stmt& loop) {
  Buffer found;
  const auto consider = [&](const Buffer& buffer) {
    if (ShapeVariesIn(loop, buffer)) found = buffer;
  };
  ForEach<Allocate>(loop, [&](const Allocate& allocation) { consider(allocation.buffer); });
  ForEach<Block>(loop, [&](const Block& block) { absl::c_for_each(block.allocations, consider); });
  return found;
}

class Checker {
 public:
  Checker(const PrimFunc& func, const Stmt& before, bool may_race, bool strict_fp)
      : analyzer_(func), may_race_(may_race), strict_fp_(strict_fp) {
    ForEach<For>(before, [&](const For& loop) { old_.insert(&loop); });
  }

  void Visit(const Stmt& stmt) {
    const auto* loop = stmt.As<For>();
    if (!status.ok() || (old_.contains(loop) && bound_.empty())) return;
    if (loop != nullptr) Check(stmt, *loop);
    if (AxisOf(stmt)) bound_.push_back(stmt);
    MapChildren(stmt, analyzer_, [&](const Stmt& child) {
      Visit(child);
      return child;
    });
    if (AxisOf(stmt)) bound_.pop_back();
  }

  absl::Status status;

 private:
  void Check(const Stmt& stmt, const For& loop) {
    const auto refuse = [&](std::string_view reason) {
      const std::string kind = AxisOf(loop) ? absl::StrCat("bound to ", loop.thread)
                               : loop.kind == LoopKind::kParallel ? "parallel"
                                                                  : "vectorized";
      status.Update(ErrorAt(loop.var.span(), absl::StrCat("the loop over '", loop.var.name(),
                                                          "' could not be ", kind, ": ", reason)));
    };
    std::vector<Stmt> same_axis = bound_;
    std::erase_if(same_axis, [&](const Stmt& outer) {
      return AxisOf(outer) != AxisOf(loop) || IsBoundTo(ThreadLevel::kVirtual, loop);
    });
    if (same_axis.size() > 1) return refuse("two loops outside it are");
    if (const auto obstacle =
            same_axis.empty() ? std::nullopt : FindObstacleToSharing(same_axis[0], loop))
      return refuse(absl::StrCat("so is '", same_axis[0].As<For>()->var.name(),
                                 "' outside it, and ", *obstacle));
    const auto is_thread = [](const Stmt& outer) {
      return !IsBoundTo(ThreadLevel::kWorkgroup, *outer.As<For>());
    };
    if (IsBoundTo(ThreadLevel::kWorkgroup, loop) && absl::c_any_of(bound_, is_thread))
      return refuse("it is inside a loop over threads");
    if (IsBoundTo(ThreadLevel::kWorkgroup, loop) && !bound_.empty()) {
      const std::vector<Var> allocated = VarsDefinedBy(bound_.front());
      for (const Access& access : FindAccesses(stmt)) {
        if (access.is_write && absl::c_linear_search(allocated, access.data))
          return refuse(absl::StrCat("its workgroups cannot share '", access.data.name(),
                                     "', which is allocated in their kernel"));
      }
    }
    // The threads inside share the loop's temporaries, so the copies for all iterations become rows
    // of one buffer, and must be of one size.
    if (AxisOf(loop) && !IsBoundTo(ThreadLevel::kWorkgroup, loop) && ContainsKernel(loop.body)) {
      if (const Buffer uneven = FindUnevenTemporary(stmt))
        return refuse(absl::StrCat("the size of '", uneven->name, "' differs between its threads"));
    }
    if (!may_race_ || old_.contains(&loop)) return;
    const std::optional<Race> race =
        AxisOf(loop) ? FindRaceInBoundLoop(stmt, strict_fp_, analyzer_)
                     : FindRaceInLoop(stmt, strict_fp_, /*trusts_author=*/false, analyzer_);
    if (race) refuse(race->Describe());
  }

  Analyzer analyzer_;
  bool may_race_;
  bool strict_fp_;
  absl::flat_hash_set<const For*> old_;
  std::vector<Stmt> bound_;
};

}  // namespace

std::optional<Race> FindRaceInBoundLoop(const Stmt& loop, bool strict_fp, Analyzer& analyzer) {
  if (IsBoundTo(ThreadLevel::kThread, *loop.As<For>()) && IsThreadReduction(loop, strict_fp))
    return std::nullopt;
  return FindRace(loop, loop.As<For>()->var, analyzer);
}

absl::Status CheckConcurrency(const PrimFunc& func, const Stmt& before, bool may_race,
                              bool strict_fp) {
  if (!may_race && !ContainsKernel(func.body)) return absl::OkStatus();
  Checker checker(func, before, may_race, strict_fp);
  checker.Visit(func.body);
  return checker.status;
}

std::vector<Stmt> KernelsOf(const Stmt& body) {
  if (AxisOf(body)) return {body};
  std::vector<Stmt> kernels;
  for (const Stmt& child : ChildrenOf(body))
    absl::c_copy(KernelsOf(child), std::back_inserter(kernels));
  return kernels;
}

}  // namespace tenon
