#include "tenon/ir/semantics/workgroups.h"

#include <array>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/private_copies.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/semantics/scoped_memory.h"
#include "tenon/ir/semantics/turns.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon {
namespace {

// The threads on an axis whose extents all vary inside the workgroup. Any number is correct, since
// the loops are shared out: more threads finish long loops sooner, but idle in short ones.
constexpr int64_t kDefaultThreads = 64;

// On each axis that has loops, how many threads a workgroup needs.
std::array<Expr, 3> WorkgroupSize(const Stmt& body) {
  const std::vector<Var> inner = VarsDefinedBy(body);
  std::array<Expr, 3> size;
  std::array<bool, 3> is_bound{};
  ForEach<For>(body, [&](const For& loop) {
    if (!IsBoundTo(ThreadLevel::kThread, loop)) return;
    const int d = AxisOf(loop)->dimension;
    is_bound[d] = true;
    if (!IsPure(loop.extent) || MentionsAny(loop.extent, inner)) return;
    size[d] = size[d] && !StructurallyEqual(size[d], loop.extent) ? Max(size[d], loop.extent)
                                                                  : loop.extent;
  });
  for (int d = 0; d < 3; ++d) {
    if (is_bound[d]) size[d] = size[d] ? Max(size[d], Index(1)) : Index(kDefaultThreads);
  }
  return size;
}

// Each temporary that a block reduces into, with the axes that it reduces across.
absl::flat_hash_set<std::pair<Var, int>> ReducedAcrossThreads(const Stmt& body) {
  absl::flat_hash_set<std::pair<Var, int>> reduced;
  for (const ReductionNest& nest : ReductionNest::FindAll(body)) {
    for (const Stmt& stmt : nest.path()) {
      const auto* loop = stmt.As<For>();
      if (loop == nullptr || !IsBoundTo(ThreadLevel::kThread, *loop)) continue;
      const auto reduces = [&](const BlockAxis& axis) {
        return axis.kind == AxisKind::kReduce && Mentions(axis.value, loop->var);
      };
      if (!absl::c_linear_search(nest.reduction_loops(), loop->var) &&
          absl::c_none_of(nest.block().As<Block>()->axes, reduces))
        continue;
      for (const Var& data : EffectsOf(nest.block().As<Block>()->init).writes)
        reduced.emplace(data, AxisOf(*loop)->dimension);
    }
  }
  return reduced;
}

// Builds one kernel's threads around what each of its workgroups does.
class WorkgroupBuilder {
 public:
  // `formed` are the loops of an earlier run, if there was one.
  WorkgroupBuilder(const Stmt& body, const std::vector<const For*>& formed)
      : body_(body), size_(WorkgroupSize(body)), reduced_(ReducedAcrossThreads(body)) {
    for (int d = 0; d < 3; ++d)
      ids_[d] = Var(absl::StrCat("thread_", std::string(1, 'x' + d)), kInt64);
    for (const For* loop : formed) {
      ids_[AxisOf(*loop)->dimension] = loop->var;
      if (!IsInt(loop->extent, 1) || AxisOf(*loop)->dimension > 0)
        size_[AxisOf(*loop)->dimension] = loop->extent;
    }
  }

  // Wraps the body in a loop for each axis. A new loop is marked independent if the loop of
  // `outermost` on its axis is, or if all the loops on that axis are, as one thread runs the rest.
  absl::StatusOr<Stmt> Build(const std::vector<const For*>& outermost, const Span& span) {
    Stmt nest = Visit(body_);
    TENON_TRY(status_);
    for (int d = 0; d < 3; ++d) {
      if (!size_[d] && d > 0) continue;
      nest =
          BoundLoop({ThreadLevel::kThread, d}, ids_[d], size_[d] ? size_[d] : Index(1), nest, span);
      const auto is_marked = [&](const For* loop) {
        return AxisOf(*loop)->dimension == d && loop->directives.is_independent;
      };
      const bool are_all_marked = !Contains<For>(body_, [&](const For& loop) {
        return AxisOf(loop) == ThreadAxis{ThreadLevel::kThread, d} && !is_marked(&loop);
      });
      nest = Edit<For>(nest, [&](For& copy) {
        copy.directives.is_whole_workgroup = true;
        if (are_all_marked || absl::c_any_of(outermost, is_marked))
          copy.directives.is_independent = true;
      });
    }
    return nest;
  }

 private:
  // The innermost loop on that axis of the threads, or null.
  const For* LoopOn(int dimension) const {
    for (const For* loop : std::views::reverse(around_)) {
      if (AxisOf(*loop) == ThreadAxis{ThreadLevel::kThread, dimension}) return loop;
    }
    return nullptr;
  }

  // The condition that picks thread 0 on each axis that is not bound here. Null if all are bound.
  Expr IsLeader() const {
    Expr condition;
    for (int d = 0; d < 3; ++d) {
      if (size_[d] && LoopOn(d) == nullptr) condition = And(condition, Eq(ids_[d], Index(0)));
    }
    return condition;
  }

  bool NeedsLeader(const Stmt& stmt) const {
    return IsLeader() && absl::c_any_of(EffectsOf(stmt).writes,
                                        [&](const Var& data) { return !local_.contains(data); });
  }

  Stmt Visit(Stmt stmt) {
    if (stmt.As<Sequence>() || IsDefinition(stmt)) return VisitSequence(StatementsOf(stmt));
    if (stmt.As<BufferStore>() || stmt.As<FlatStore>() || stmt.As<Evaluate>())
      return NeedsLeader(stmt) ? Guarded(IsLeader(), stmt) : stmt;
    if (const auto* realize = stmt.As<BufferRealize>())
      stmt = WithScope(Buffer(realize->buffer), stmt);
    if (const auto* block = stmt.As<Block>()) {
      for (const Buffer& buffer : std::vector(block->allocations)) stmt = WithScope(buffer, stmt);
      stmt = WithWholeUpdates(stmt);
      for (const MatchBuffer& match : stmt.As<Block>()->matches) {
        if (local_.contains(match.source.buffer->data)) local_.insert(match.buffer->data);
      }
    }
    const bool is_bound = AxisOf(stmt).has_value();
    if (is_bound) around_.push_back(stmt.As<For>());
    Stmt visited = MapChildren(stmt, [&](const Stmt& child) { return Visit(child); });
    if (is_bound) around_.pop_back();
    return visited;
  }

  Stmt VisitSequence(std::vector<Stmt> stmts) {
    for (auto stmt = stmts.begin(); stmt != stmts.end(); ++stmt) {
      if (const auto* allocate = stmt->As<Allocate>()) {
        absl::c_copy(StatementsOf(WithScope(Buffer(allocate->buffer), Seq({stmt, stmts.end()}))),
                     stmt);
      } else if (stmt->As<LetStmt>() && NeedsLeader(*stmt)) {
        const auto [cell, update, let] = ThroughMemory(*stmt);
        *stmt = WithScope(
            cell, Seq({Stmt(Allocate{cell}, cell->span), Guarded(IsLeader(), update), let}));
      } else if (const auto* let = stmt->As<LetStmt>()) {
        values_[let->var] = let->value;
      } else if (!IsDefinition(*stmt)) {
        *stmt = Visit(*stmt);
      }
    }
    return Seq(stmts);
  }

  void AddSources(const Expr& value, absl::flat_hash_set<Var>& sources) const {
    for (const Var& var : VarsOf(value)) {
      if (sources.insert(var).second && values_.contains(var)) AddSources(values_.at(var), sources);
    }
  }

  Stmt WithWholeUpdates(const Stmt& block) {
    absl::flat_hash_set<Var> reduced;
    for (const BlockAxis& axis : block.As<Block>()->axes) {
      values_[axis.var] = axis.value;
      if (axis.kind == AxisKind::kReduce) AddSources(axis.value, reduced);
    }
    const std::vector<const For*> threads = Without(around_, [&](const For* loop) {
      return IsBoundTo(ThreadLevel::kWorkgroup, *loop) || !reduced.contains(loop->var);
    });
    return threads.empty() ? block : Edit<Block>(block, [&](Block& copy) {
      copy.body = AsWholeUpdates(copy.body, threads);
    });
  }

  // Makes a temporary that `scope` allocates shared or local.
  Stmt WithScope(const Buffer& buffer, const Stmt& scope) {
    if (IsShared(buffer)) return scope;
    std::vector<const For*> owners = around_;
    std::erase_if(owners, [](const For* loop) { return !IsBoundTo(ThreadLevel::kVirtual, *loop); });
    bool is_common = false;
    for (int d = 0; d < 3; ++d) {
      const bool is_reduced = reduced_.contains({buffer->data, d});
      is_common |= is_reduced || (size_[d] && LoopOn(d) == nullptr && !IsLocal(buffer));
      if (!is_reduced && LoopOn(d) != nullptr) owners.push_back(LoopOn(d));
    }
    if (!is_common) {
      local_.insert(buffer->data);
      if (IsLocal(buffer)) return scope;
      owners.clear();
    }
    const Buffer rows =
        RowsOf(buffer, Map(owners, &For::extent), is_common ? kWorkgroupScope : kThreadScope);
    const std::vector<Expr> row =
        Map(owners, [](const For* loop) { return loop->var - loop->min; });
    const absl::StatusOr<Stmt> scoped = IndexRows(scope, buffer, rows, row);
    status_.Update(scoped.status());
    return scoped.value_or(scope);
  }

  Stmt body_;
  std::array<Expr, 3> size_;
  absl::flat_hash_set<std::pair<Var, int>> reduced_;
  std::array<Var, 3> ids_;
  std::vector<const For*> around_;
  absl::flat_hash_set<Var> local_;
  VarMap values_;
  absl::Status status_;
};

// Moves the scoped memory, and gives each kernel its threads.
class KernelFormer {
 public:
  explicit KernelFormer(const Stmt& body) : memory_(ScopedMemory::Find(body)) {}

  absl::StatusOr<Stmt> Form(const Stmt& body) {
    Stmt formed = Visit(body);
    TENON_TRY(status_);
    for (const Buffer& buffer : memory_.ordinary)
      formed = TENON_TRY(IndexRows(formed, buffer, RowsOf(buffer, {}, "global"), {}));
    return formed;
  }

 private:
  Stmt Visit(const Stmt& stmt) {
    if (AxisOf(stmt) && !in_kernel_) return FormKernel(stmt);
    if (const Var data = MemoryDescribedBy(stmt);
        memory_.moved.contains(data) && !arrived_.contains(data)) {
      return stmt.As<Attribute>() ? Visit(stmt.As<Attribute>()->body) : Seq({});
    }
    if (const auto* realize = stmt.As<BufferRealize>();
        realize != nullptr && memory_.moved.contains(realize->buffer->data))
      return Visit(realize->body);
    const std::vector<Stmt>& definitions = memory_.virtual_definitions[stmt.As<For>()];
    Stmt visited = MapChildren(
        stmt, [&, definitions](const Stmt& child) { return VisitAfter(definitions, child); });
    if (!visited.As<Block>()) return visited;
    return Edit<Block>(visited, [&](Block& copy) {
      std::erase_if(copy.allocations,
                    [&](const Buffer& buffer) { return memory_.moved.contains(buffer->data); });
      copy.reads = copy.writes = std::nullopt;
    });
  }

  Stmt VisitAfter(const std::vector<Stmt>& definitions, const Stmt& body) {
    for (const Stmt& definition : definitions) arrived_.insert(MemoryDescribedBy(definition));
    const Stmt visited = Visit(body);
    for (const Stmt& definition : definitions) arrived_.erase(MemoryDescribedBy(definition));
    return Seq({Seq(definitions), visited});
  }

  Stmt FormKernel(const Stmt& kernel) {
    const Launch launch = Launch::Of(kernel);
    const std::vector<const For*>& workgroups = launch.workgroups;
    std::vector<const For*> wrappers = launch.threads;
    std::erase_if(wrappers, [](const For* loop) { return !loop->directives.is_whole_workgroup; });
    const Stmt& inside = !wrappers.empty()     ? wrappers.back()->body
                         : !workgroups.empty() ? workgroups.back()->body
                                               : kernel;
    in_kernel_ = true;
    const Stmt body = VisitAfter(memory_.kernel_definitions[kernel.As<For>()], inside);
    in_kernel_ = false;
    const absl::StatusOr<Stmt> threads =
        WorkgroupBuilder(body, wrappers).Build(launch.threads, kernel.span());
    status_.Update(threads.status());
    const Stmt formed = InsideLoops(workgroups, threads.value_or(body));
    // Several kernels may have received the same allocation, so each later one gets fresh buffers.
    return std::exchange(is_first_, false) ? formed : Clone(formed);
  }

  ScopedMemory memory_;
  absl::flat_hash_set<Var> arrived_;
  bool in_kernel_ = false;
  bool is_first_ = true;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<PrimFunc> FormWorkgroups(const PrimFunc& func) {
  if (!ContainsKernel(func.body)) return func;
  return func.WithBody(TENON_TRY(KernelFormer(func.body).Form(func.body)));
}

}  // namespace tenon
