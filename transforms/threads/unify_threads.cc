#include "tenon/transforms/threads/unify_threads.h"

#include <array>
#include <deque>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/workgroups.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/threads/kernels.h"

namespace tenon {
namespace {

class Unifier {
 public:
  Unifier(const Stmt& kernel, Analyzer& analyzer, bool for_gpu)
      : kernel_(kernel),
        analyzer_(analyzer),
        for_gpu_(for_gpu),
        inner_(VarsDefinedBy(kernel)),
        written_(EffectsOf(kernel).writes) {}

  absl::StatusOr<Stmt> Unify() {
    const Analyzer::Scope scope(analyzer_);
    const Launch launch = Launch::Of(kernel_);
    Stmt rest = kernel_;
    std::vector<Stmt> host;
    std::deque<For> outer;
    for (const For* loop : launch.workgroups) {
      if (for_gpu_ && MentionsAny(loop->min + loop->extent, inner_)) break;
      For& copy = outer.emplace_back(*loop);
      copy.min = for_gpu_ ? Named(copy.min, host) : copy.min;
      copy.extent = for_gpu_ ? Named(copy.extent, host) : copy.extent;
      analyzer_.AssumeLoop(copy.var, {copy.min, copy.extent});
      is_in_workgroup_loop_[AxisOf(copy)->dimension] = true;
      loops_.push_back({copy.var, {copy.min, copy.extent}});
      rest = loop->body;
    }
    if (for_gpu_) {
      ForEach<For>(rest, [&](const For& loop) {
        if (IsBoundTo(ThreadLevel::kWorkgroup, loop))
          grid_[AxisOf(loop)->dimension] = {Var("workgroup", kInt64), Index(0)};
      });
    }
    std::deque<For> threads;
    for (const For* loop : launch.threads) {
      For& copy = threads.emplace_back(*loop);
      copy.directives.is_whole_workgroup = false;
      copy.var = Var(loop->var.name(), kInt64, LoopNamedFor(*loop).span());
      if (for_gpu_) copy.extent = TENON_TRY(ConstantSize(*loop, launch));
      positions_[AxisOf(copy)->dimension] = {IsInt(copy.extent, 1) ? Index(0) : copy.var,
                                             copy.extent};
    }

    Stmt body = Visit(rest);
    TENON_TRY(status_);
    for (const For& loop : std::views::reverse(threads))
      body = Stmt(WithBody(loop, body), kernel_.span());
    for (int d = 0; d < 3; ++d) {
      if (grid_[d].index)
        body = BoundLoop({ThreadLevel::kWorkgroup, d}, Var::From(grid_[d].index), grid_[d].count,
                         body, kernel_.span());
    }
    for (const For& loop : std::views::reverse(outer))
      body = Stmt(WithBody(loop, body), kernel_.span());
    host.push_back(body);
    return Seq(host);
  }

 private:
  // Which iteration of the nearest loop on an axis this is, out of how many.
  struct Position {
    Expr index;
    Expr count;
  };

  static For WithBody(For loop, const Stmt& body) {
    loop.body = body;
    return loop;
  }

  // Puts a bound that reads memory in a let, since a loop evaluates its bounds only once.
  static Expr Named(const Expr& value, std::vector<Stmt>& lets) {
    if (IsPure(value)) return value;
    return lets.emplace_back(LetStmt{Var("bound", value.type()), value}, value.span())
        .As<LetStmt>()
        ->var;
  }

  // The script's own longest loop on the axis, for errors to point at.
  Var LoopNamedFor(const For& thread) const {
    const For* longest = &thread;
    ForEach<For>(thread.body, [&](const For& loop) {
      const bool is_better = !longest->var.span() || AsInt(loop.extent).value_or(INT64_MAX) >
                                                         AsInt(longest->extent).value_or(INT64_MAX);
      if (loop.thread == thread.thread && is_better) longest = &loop;
    });
    return longest->var;
  }

  absl::StatusOr<Expr> ConstantSize(const For& loop, const Launch& launch) {
    const Analyzer::Scope scope(analyzer_);
    for (const For* workgroups : launch.workgroups)
      analyzer_.AssumeLoop(workgroups->var, {workgroups->min, workgroups->extent});
    const Interval bounds = analyzer_.BoundsOf(Simplify(loop.extent, analyzer_));
    if (bounds.low == bounds.high || bounds.high <= kMaxBoundedThreads) return Index(bounds.high);
    return ErrorAt(LoopNamedFor(loop).span(),
                   absl::StrCat("the number of threads along ", loop.thread, " must be a constant"),
                   "split the loop, and bind its outer part to blockIdx");
  }

  void Fail(const Span& span, std::string_view message, std::string_view hint) {
    status_.Update(ErrorAt(span, message, hint));
  }

  Stmt Visit(const Stmt& stmt) {
    if (IsBarrier(stmt)) return Seq({});
    if (const auto* allocate = stmt.As<Allocate>()) {
      written_.erase(allocate->buffer->data);
      temporaries_.push_back(allocate->buffer);
    }
    const auto* loop = stmt.As<For>();
    if (ChildrenOf(stmt).empty()) {
      CheckOneWorkgroupRuns(stmt);
      // A copy, since later passes tell statements apart by identity and one may stand in two
      // places.
      return stmt.Match([&](const auto& node) { return Stmt(node, stmt.span()); });
    }
    if (loop == nullptr) return VisitChildren(stmt);
    if (IsBoundTo(ThreadLevel::kThread, *loop)) return SpreadOverThreads(stmt);
    return IsBoundTo(ThreadLevel::kWorkgroup, *loop) && for_gpu_ ? SpreadOverGrid(stmt)
                                                                 : VisitLoop(stmt);
  }

  Stmt VisitChildren(const Stmt& stmt) {
    if (stmt.As<For>())
      loops_.push_back({stmt.As<For>()->var, {stmt.As<For>()->min, stmt.As<For>()->extent}});
    Stmt visited = MapChildren(stmt, analyzer_, [&](const Stmt& child) { return Visit(child); });
    if (stmt.As<For>()) loops_.pop_back();
    return visited;
  }

  Stmt VisitLoop(const Stmt& stmt) {
    return Edit<For>(VisitChildren(stmt), [](For& copy) {
      if (copy.kind != LoopKind::kParallel && !IsBoundTo(ThreadLevel::kWorkgroup, copy)) return;
      copy.kind = LoopKind::kSerial;
      copy.thread.clear();
    });
  }

  Stmt SpreadOverThreads(const Stmt& stmt) {
    const For& loop = *stmt.As<For>();
    std::vector<Stmt> lets;
    const Expr min = Named(loop.min, lets);
    const Expr extent = Named(loop.extent, lets);
    Position& position = positions_[AxisOf(loop)->dimension];
    const Position outer = position;
    const bool fits = analyzer_.Proves(Le(extent, outer.count));
    const Var round("round", kInt64, loop.var.span());
    position = {fits ? outer.index : round * outer.count + outer.index, extent};
    const Expr index = position.index;
    Stmt body = Seq(
        {Stmt(LetStmt{loop.var, min + index}, stmt.span()), VisitChildren(stmt).As<For>()->body});
    position = outer;
    const bool is_full =
        fits ? analyzer_.Proves(Le(outer.count, extent)) : IsInt(FloorMod(extent, outer.count), 0);
    if (!is_full) body = Guarded(Lt(index, extent), body);
    lets.push_back(fits ? body
                        : Stmt(For{round, Index(0), FloorDiv(extent - 1, outer.count) + 1, body},
                               stmt.span()));
    return Seq(lets);
  }

  Stmt SpreadOverGrid(const Stmt& stmt) {
    const For& loop = *stmt.As<For>();
    const int dimension = AxisOf(loop)->dimension;
    if (std::exchange(is_in_workgroup_loop_[dimension], true))
      Fail(stmt.span(), absl::StrCat("a loop outside this one is bound to ", loop.thread, " too"),
           "use another axis, or fuse them");
    for (const Buffer& buffer : temporaries_) {
      if (MayPassValuesOut(stmt, buffer))
        Fail(stmt.span(),
             absl::StrCat("these workgroups cannot share '", buffer->name,
                          "', which is allocated in their kernel"),
             "allocate it outside the kernel, or inside this loop");
    }
    Expr most = Relax(loop.extent, loops_, {}, analyzer_).high;
    if (!most || !IsPure(most) || MentionsAny(most, inner_)) {
      most = Index(analyzer_.BoundsOf(loop.extent).high);
      if (*AsInt(most) >= INT32_MAX)
        Fail(stmt.span(), "the host cannot tell how many workgroups this loop needs",
             "make it the kernel's outermost loop");
    }
    Position& grid = grid_[dimension];
    grid.count = Max(grid.count, most);
    std::vector<Stmt> lets;
    const Expr min = Named(loop.min, lets);
    lets.push_back(Guarded(Lt(grid.index, loop.extent),
                           Seq({Stmt(LetStmt{loop.var, min + grid.index}, stmt.span()),
                                VisitChildren(stmt).As<For>()->body})));
    is_in_workgroup_loop_[dimension] = false;
    return Seq(lets);
  }

  // Whether a value that `loop` writes may be needed outside its workgroup, which will have its own
  // copy of `buffer`. A script that gave the buffer a scope expects such copies, provided that only
  // `loop` uses it.
  bool MayPassValuesOut(const Stmt& loop, const Buffer& buffer) const {
    const bool has_scope = buffer->scope != kThreadScope && buffer->scope != kWorkgroupScope;
    return EffectsOf(loop).writes.contains(buffer->data) &&
           (!has_scope || UsesOf(buffer, loop).size() != UsesOf(buffer, kernel_).size());
  }

  void CheckOneWorkgroupRuns(const Stmt& stmt) {
    for (int d = 0; d < 3; ++d) {
      if (!grid_[d].index || is_in_workgroup_loop_[d] || !Overlap(EffectsOf(stmt).writes, written_))
        continue;
      Fail(stmt.span(),
           absl::StrCat("this is in a kernel that has a loop over ",
                        ThreadAxis{ThreadLevel::kWorkgroup, d}.name(), ", but outside that loop"),
           "move it into the loop, or into a nest of its own");
    }
  }

  Stmt kernel_;
  Analyzer& analyzer_;
  bool for_gpu_;
  std::vector<Var> inner_;
  absl::flat_hash_set<Var> written_;  // The memory from outside that the kernel writes.
  std::vector<Buffer> temporaries_;   // Those allocated so far in the kernel.
  std::array<Position, 3> positions_;
  std::array<Position, 3> grid_;  // For the axes whose loops are not at the top.
  std::array<bool, 3> is_in_workgroup_loop_{};
  std::vector<Varying> loops_;
  absl::Status status_;
};

}  // namespace

bool AreThreadsUnified(const PrimFunc& func) {
  bool are_unified = true;
  const auto inspect = [&](const Stmt& kernel, Analyzer& /*analyzer*/) {
    const Launch launch = Launch::Of(kernel);
    are_unified &=
        !launch.threads.empty() && !launch.threads.front()->directives.is_whole_workgroup &&
        absl::c_all_of(launch.threads, [](const For* loop) { return IsInt(loop->min, 0); });
    ForEach<For>(launch.body, [&](const For& loop) {
      are_unified &= !AxisOf(loop) || IsBoundTo(ThreadLevel::kVirtual, loop);
    });
    ForEach<Allocate>(launch.body, [&](const Allocate& allocate) {
      are_unified &= IsShared(allocate.buffer) || IsLocal(allocate.buffer);
    });
    return kernel;
  };
  return MapKernels(func, inspect).ok() && are_unified;
}

absl::StatusOr<PrimFunc> UnifyThreads(const PrimFunc& func, bool for_gpu) {
  return MapKernels(TENON_TRY(FormWorkgroups(func)), [&](const Stmt& kernel, Analyzer& analyzer) {
    return Unifier(kernel, analyzer, for_gpu).Unify();
  });
}

}  // namespace tenon
