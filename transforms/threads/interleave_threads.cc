#include "tenon/transforms/threads/interleave_threads.h"

#include <cstddef>
#include <deque>
#include <ranges>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/divergence.h"
#include "tenon/analysis/dependence/sharing.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/private_copies.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/threads/kernels.h"
#include "tenon/transforms/threads/place_barriers.h"

namespace tenon {
namespace {

class Interleaver {
 public:
  Interleaver(const std::vector<const For*>& threads, LoopKind kind, const Divergence& divergence)
      : divergence_(divergence) {
    for (const For* loop : threads) {
      loops_.push_back(
          &copies_.emplace_back(For{loop->var, loop->min, loop->extent, Stmt(), kind}));
      axes_ |= divergence.AxisOfLoop(loop->var);
      extents_.push_back(loop->extent);
      row_.push_back(loop->var - loop->min);
    }
  }

  // Requires: all threads reach each barrier.
  absl::StatusOr<Stmt> Interleave(const Stmt& body) {
    Stmt result = Visit(body);
    TENON_TRY(status_);
    return result;
  }

 private:
  bool Varies(const Stmt& stmt) const {
    return absl::c_any_of(VarsUsedBy(stmt),
                          [&](const Var& var) { return (divergence_.Of(var) & axes_) != 0; });
  }

  Stmt ForEachThread(const Stmt& stmt) const {
    return Clone(InsideLoops(loops_, WithNeededDefinitions(definitions_, stmt)));
  }

  Stmt Visit(const Stmt& body) {
    const size_t outer_definitions = definitions_.size();
    std::vector<Stmt> stmts = StatementsOf(body);
    for (auto stmt = stmts.begin(); stmt != stmts.end(); ++stmt) {
      const auto* allocate = stmt->As<Allocate>();
      if (allocate != nullptr && (divergence_.OfMemory(allocate->buffer->data) & axes_) != 0) {
        absl::c_copy(StatementsOf(WithRows(Buffer(allocate->buffer), Seq({stmt, stmts.end()}))),
                     stmt);
      }
      *stmt = VisitOne(*stmt);
    }
    definitions_.resize(outer_definitions);
    return Seq(stmts);
  }

  Stmt WithRows(const Buffer& buffer, const Stmt& scope) {
    const absl::StatusOr<Stmt> indexed =
        IndexRows(scope, buffer, RowsOf(buffer, extents_, buffer->scope), row_);
    status_.Update(indexed.status());
    return indexed.value_or(scope);
  }

  Stmt VisitOne(const Stmt& stmt) {
    if (IsBarrier(stmt)) return Seq({});
    if (stmt.As<Attribute>()) return stmt;
    if (IsDefinition(stmt)) return Define(stmt);
    if (!ChildrenOf(stmt).empty()) {
      const bool diverges =
          Varies(MapChildren(stmt, [](const Stmt& /*child*/) { return Seq({}); }));
      return diverges ? ForEachThread(stmt)
                      : MapChildren(stmt, [&](const Stmt& child) { return Visit(child); });
    }
    // An update of memory that the threads share runs once for each, even if all are alike.
    const Effects effects = EffectsOf(stmt);
    const auto accumulates = [&](const Var& data) {
      return effects.reads.contains(data) && (divergence_.OwnersOf(data) & axes_) == 0;
    };
    return Varies(stmt) || absl::c_any_of(effects.writes, accumulates) ? ForEachThread(stmt) : stmt;
  }

  // A definition that differs among the threads is repeated in each loop over them.
  Stmt Define(const Stmt& stmt) {
    const auto* let = stmt.As<LetStmt>();
    if (let != nullptr ? (divergence_.Of(let->var) & axes_) == 0 : !Varies(stmt)) return stmt;
    if (const auto* allocate = stmt.As<Allocate>()) {
      status_.Update(ErrorAt(stmt.span(), absl::StrCat("the size of '", allocate->buffer->name,
                                                       "' differs from thread to thread")));
    }
    if (let == nullptr || IsPure(let->value)) {
      definitions_.push_back(stmt);
      return Seq({});
    }
    const auto [cell, write, read] = ThroughMemory(stmt);
    const Buffer rows = RowsOf(cell, extents_, kThreadScope);
    Stmt kept = Seq(
        {Stmt(Allocate{rows}, stmt.span()), ForEachThread(*IndexRows(write, cell, rows, row_))});
    definitions_.push_back(*IndexRows(read, cell, rows, row_));
    return kept;
  }

  const Divergence& divergence_;
  std::deque<For> copies_;
  std::vector<const For*> loops_;
  Axes axes_ = 0;
  std::vector<Expr> extents_;
  std::vector<Expr> row_;
  std::vector<Stmt> definitions_;
  absl::Status status_;
};

// The first innermost virtual thread's loop, or null. `around` gets the loops outside its body.
Stmt FindVirtualThread(const Stmt& stmt, std::vector<Var>& around) {
  if (stmt.As<For>()) around.push_back(stmt.As<For>()->var);
  for (const Stmt& child : ChildrenOf(stmt)) {
    if (Stmt found = FindVirtualThread(child, around)) return found;
  }
  if (stmt.As<For>() && IsBoundTo(ThreadLevel::kVirtual, *stmt.As<For>())) return stmt;
  if (stmt.As<For>()) around.pop_back();
  return Stmt();
}

absl::StatusOr<Stmt> WithoutVirtualThreads(const Stmt& kernel, Analyzer& analyzer) {
  std::vector<Var> around;
  const Stmt found = FindVirtualThread(kernel, around);
  if (!found) return kernel;
  const For& loop = *found.As<For>();
  if (!IsPure(loop.min + loop.extent))
    return ErrorAt(found.span(), "the bounds of virtual threads cannot read memory",
                   "give them a name first");
  const auto replaced_by = [&](const Stmt& replacement) {
    return RewriteStmts(kernel,
                        [&](const Stmt& stmt) { return stmt == found ? replacement : stmt; });
  };
  const Stmt body = WithBarriers(loop.body, Sharing(kernel, analyzer), {loop.var}, around);
  const Divergence divergence(replaced_by(InsideLoops({&loop}, body)));
  const Stmt interleaved =
      TENON_TRY(Interleaver({&loop}, LoopKind::kUnrolled, divergence).Interleave(body));
  return WithoutVirtualThreads(replaced_by(Guarded(Lt(Index(0), loop.extent), interleaved)),
                               analyzer);
}

absl::StatusOr<Stmt> WithoutThreads(const Stmt& kernel, Analyzer& /*analyzer*/) {
  const Launch launch = Launch::Of(kernel);
  const Divergence divergence(kernel);
  Stmt nest =
      TENON_TRY(Interleaver(launch.threads, LoopKind::kSerial, divergence).Interleave(launch.body));
  // One CPU thread runs the whole workgroup, so shared memory becomes that thread's own.
  ForEach<Allocate>(Stmt(nest), [&](const Allocate& allocate) {
    if (IsShared(allocate.buffer))
      nest = *IndexRows(nest, allocate.buffer, RowsOf(allocate.buffer, {}, kThreadScope), {});
  });
  for (const For* loop : std::views::reverse(launch.workgroups))
    nest = Stmt(For{loop->var, loop->min, loop->extent, nest}, kernel.span());
  return nest;
}

}  // namespace

absl::StatusOr<PrimFunc> InterleaveVirtualThreads(const PrimFunc& func) {
  return MapKernels(func, WithoutVirtualThreads);
}

absl::StatusOr<PrimFunc> InterleaveThreads(const PrimFunc& func) {
  return MapKernels(func, WithoutThreads);
}

}  // namespace tenon
