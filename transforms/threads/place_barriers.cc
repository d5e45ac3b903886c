#include "tenon/transforms/threads/place_barriers.h"

#include <deque>
#include <ranges>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/threads/converge.h"
#include "tenon/transforms/threads/kernels.h"

namespace tenon {
namespace {

using Accesses = std::vector<const Access*>;

// A statement with its barriers, and what they leave exposed to its neighbours.
struct Fenced {
  Stmt stmt;
  Accesses head;                  // May come before its first barrier.
  Accesses tail;                  // May come after its last.
  bool may_skip_barriers = true;  // Some path through it has no barrier.
};

class BarrierPlacer {
 public:
  BarrierPlacer(const Sharing& sharing, std::vector<Var> threads, std::vector<Var> around,
                bool knows_subgroups)
      : sharing_(sharing),
        threads_(std::move(threads)),
        loops_(std::move(around)),
        knows_subgroups_(knows_subgroups) {}

  Stmt Run(const Stmt& body) {
    return Converge(Visit(body).stmt, sharing_.divergence(),
                    sharing_.divergence().AxesOfLoops(threads_));
  }

  Fenced Visit(const Stmt& stmt) {
    if (!stmt) return {};
    if (IsBarrier(stmt)) return {stmt, {}, {}, false};
    if (const auto* sequence = stmt.As<Sequence>()) return VisitSequence(sequence->stmts);
    const Accesses own = sharing_.AccessesIn(stmt);
    if (stmt.As<If>()) return VisitBranch(stmt, own);
    if (stmt.As<For>()) return VisitLoop(stmt, own);
    if (stmt.As<While>()) return VisitWhile(stmt, own);
    return {stmt, own, own};
  }

 private:
  // Updates that commute, and whose results go unused, need no order.
  static bool Commute(const Access& a, const Access& b) {
    return a.atomic && a.atomic == b.atomic && a.statement.As<Evaluate>() &&
           b.statement.As<Evaluate>();
  }

  bool MayDepend(const Accesses& earlier, const Accesses& later, const Var& carrier = Var()) const {
    return absl::c_any_of(earlier, [&](const Access* a) {
      if (knows_subgroups_ && a->buffer && a->buffer->scope == kSubgroupScope) return false;
      return absl::c_any_of(later, [&](const Access* b) {
        return !Commute(*a, *b) && sharing_.MayDepend(*a, *b, threads_, loops_, carrier);
      });
    });
  }

  static void FenceStart(Fenced& part) {
    part = {Seq({Barrier(part.stmt.span()), part.stmt}), {}, std::move(part.tail), false};
  }

  Fenced VisitAfter(const Accesses& pending, const Stmt& stmt) {
    Fenced part = Visit(stmt);
    if (MayDepend(pending, part.head)) FenceStart(part);
    return part;
  }

  Fenced VisitSequence(std::vector<Stmt> stmts) {
    Fenced all;
    for (Stmt& stmt : stmts) {
      const Fenced part = VisitAfter(all.tail, stmt);
      stmt = part.stmt;
      if (all.may_skip_barriers) all.head = Joined(std::move(all.head), part.head);
      if (!part.may_skip_barriers) all.tail.clear();
      all.tail = Joined(std::move(all.tail), part.tail);
      all.may_skip_barriers &= part.may_skip_barriers;
    }
    all.stmt = Seq(stmts);
    return all;
  }

  // Some threads may take the first arm, and then the others the second.
  Fenced VisitBranch(const Stmt& stmt, const Accesses& condition) {
    const If& branch = *stmt.As<If>();
    const bool diverges = (sharing_.divergence().Of(branch.condition) &
                           sharing_.divergence().AxesOfLoops(threads_)) != 0;
    const Fenced first = VisitAfter(condition, branch.then_body);
    const Fenced second =
        VisitAfter(diverges ? Joined(condition, first.tail) : condition, branch.else_body);
    return {Stmt(If{branch.condition, first.stmt, second.stmt}, stmt.span()),
            Joined(Joined(condition, first.head), second.head),
            Joined(Joined(condition, first.tail), second.tail)};
  }

  Fenced VisitLoop(const Stmt& stmt, const Accesses& bounds) {
    const For& loop = *stmt.As<For>();
    loops_.push_back(loop.var);
    Fenced body = Visit(loop.body);
    loops_.pop_back();
    if (MayDepend(bounds, body.head) || MayDepend(body.tail, body.head, loop.var)) FenceStart(body);
    const Stmt fenced = Edit<For>(stmt, [&](For& copy) {
      copy.body = body.stmt;
      if (copy.kind == LoopKind::kVectorized && ContainsBarrier(body.stmt))
        copy.kind = LoopKind::kSerial;
    });
    const bool may_skip_barriers = body.may_skip_barriers || AsInt(loop.extent).value_or(0) <= 0;
    return {fenced, Joined(bounds, body.head),
            Joined(may_skip_barriers ? bounds : Accesses(), body.tail), may_skip_barriers};
  }

  Fenced VisitWhile(const Stmt& stmt, const Accesses& condition) {
    const While& loop = *stmt.As<While>();
    Fenced body = VisitAfter(condition, loop.body);
    // A While has no variable. A fresh one as the carrier asks about two different iterations.
    if (MayDepend(body.tail, Joined(condition, body.head), Var("iteration", kInt64)))
      body = {Seq({body.stmt, Barrier(stmt.span())}), body.head};
    return {Stmt(While{loop.condition, body.stmt}, stmt.span()), Joined(condition, body.head),
            Joined(condition, body.tail)};
  }

  const Sharing& sharing_;
  std::vector<Var> threads_;
  std::vector<Var> loops_;
  bool knows_subgroups_;
};

// A thread cannot end at a failed assertion while others wait for it. So it skips the rest of
// that suite, and sets `failed`, which ends every `while` of its workgroup.
Stmt KeepFailedThreadsAlive(const Stmt& suite, const Buffer& failed) {
  std::deque<Stmt> rest;
  const std::vector<Stmt> stmts = StatementsOf(suite);
  for (const Stmt& original : std::views::reverse(stmts)) {
    Stmt stmt = MapChildren(
        original, [&](const Stmt& child) { return KeepFailedThreadsAlive(child, failed); });
    if (stmt.As<While>()) {
      stmt = Edit<While>(stmt, [&](While& copy) {
        copy.condition = And(Negated(CastTo(kBool, Expr(BufferLoad{failed}))), copy.condition);
      });
    } else if (const auto* check = stmt.As<Assert>()) {
      const Stmt flag = failed ? StoreTo(failed, {}, IntConstant(kInt32, 1), stmt.span()) : Stmt();
      const Stmt fail = Seq(
          {flag, Edit<Assert>(stmt, [](Assert& copy) { copy.condition = BoolConstant(false); })});
      stmt = Stmt(If{check->condition, Seq({rest.begin(), rest.end()}), fail}, stmt.span());
      rest.clear();
    }
    rest.push_front(stmt);
  }
  return Seq({rest.begin(), rest.end()});
}

Stmt KeepFailedThreadsAlive(const Stmt& body) {
  if (!Contains<While>(body)) return KeepFailedThreadsAlive(body, Buffer());
  const Span& span = body.span();
  const Buffer failed(
      {.name = "failed", .dtype = kInt32, .scope = std::string(kWorkgroupScope), .span = span});
  return Seq({Stmt(Allocate{failed}, span), StoreTo(failed, {}, IntConstant(kInt32, 0), span),
              KeepFailedThreadsAlive(body, failed)});
}

Stmt Place(const Stmt& kernel, Analyzer& analyzer) {
  const Sharing sharing(kernel, analyzer);
  if (sharing.threads().empty()) return kernel;
  const std::vector<const For*> loops = sharing.launch().loops();
  const std::vector<Var> around = Map(loops, &For::var);
  return InsideLoops(
      loops, BarrierPlacer(sharing, sharing.threads(), around, true).Run(sharing.launch().body));
}

Stmt PlaceInKernel(const Stmt& kernel, Analyzer& analyzer) {
  Stmt placed = Place(kernel, analyzer);
  if (!ContainsBarrier(placed) || !Contains<Assert>(placed)) return placed;
  const Launch launch = Launch::Of(kernel);
  return Place(InsideLoops(launch.loops(), KeepFailedThreadsAlive(launch.body)), analyzer);
}

}  // namespace

absl::StatusOr<PrimFunc> PlaceBarriers(const PrimFunc& func) {
  return MapKernels(func, PlaceInKernel);
}

Stmt WithBarriers(const Stmt& body, const Sharing& sharing, const std::vector<Var>& threads,
                  std::vector<Var> around) {
  return BarrierPlacer(sharing, threads, std::move(around), false).Run(body);
}

}  // namespace tenon
