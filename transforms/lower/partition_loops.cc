#include "tenon/transforms/lower/partition_loops.h"

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/lower/unroll_loops.h"

namespace tenon {
namespace {

// A loop up to this long counts as a filter's window, too short to have a useful steady part.
constexpr int kMaxWindow = 7;
// A test with more terms is one of many, as in a concatenation, and few iterations pass them all.
constexpr size_t kMaxTerms = 12;
bool IsVectorizedOrUnrolled(const For& loop) {
  return loop.kind == LoopKind::kVectorized || loop.kind == LoopKind::kUnrolled;
}

bool HasRolledLoop(const Stmt& stmt) {
  return Contains<While>(stmt) ||
         Contains<For>(stmt, [](const For& loop) { return !IsVectorizedOrUnrolled(loop); });
}

// Finds the tests in a nest of expanded loops that can be settled from outside it.
class GuardFinder : public Visitor {
 public:
  // `lanes` is the vectorized loop round the nest, if any. A test must be settled for all of them.
  GuardFinder(const Stmt& nest, Var counter, Analyzer& analyzer, const Stmt& lanes)
      : counter_(std::move(counter)), analyzer_(analyzer) {
    if (const auto* loop = lanes.As<For>()) {
      loops_ = {{loop->var, {loop->min, loop->extent}}};
      inner_vars_ = lanes_ = {loop->var};
      ForEach<LetStmt>(lanes, [&](const LetStmt& let) { inner_vars_.push_back(let.var); });
    }
    Visit(nest);
  }

  // Where all of these are at least 0, each test or clamp in `outcomes` has its value throughout
  // the nest.
  std::vector<AffineForm> slacks;
  absl::flat_hash_map<Expr, Expr> outcomes;
  bool has_gathers = false;                // Whether `outcomes` includes a clamp.
  absl::flat_hash_set<Expr> single_wraps;  // The remainders there that go round once at most.

 private:
  void Visit(const Expr& expr) override {
    if (const Call* lazy = AsCall(expr, Intrinsic::kIfThenElse)) Consider(lazy->args[0]);
    VisitChildren(expr);
    ConsiderClamp(expr);
    ConsiderWrap(expr);
  }

  void Visit(const Stmt& stmt) override {
    if (const auto* branch = stmt.As<If>()) Consider(branch->condition);
    const Analyzer::Scope scope(analyzer_);
    const auto* loop = stmt.As<For>();
    if (loop != nullptr) {
      if (loop->kind == LoopKind::kVectorized) lanes_.push_back(loop->var);
      loops_.push_back({loop->var, {loop->min, loop->extent}});
      analyzer_.AssumeLoop(loop->var, loops_.back().range);
    }
    VisitChildren(stmt);
    if (loop != nullptr) loops_.pop_back();
  }

  using Visitor::Define;
  void Define(const Var& var) override { inner_vars_.push_back(var); }

  // The usual case is that every part of an `and` holds, and no part of an `or` does.
  void Consider(const Expr& condition, bool usually = true) {
    if (const auto* binary = condition.As<Binary>(); binary != nullptr && IsLogical(binary->op)) {
      for (const Expr& part : {binary->a, binary->b}) Consider(part, binary->op == BinaryOp::kAnd);
      return;
    }
    if (const Call* hint = AsCall(condition, Intrinsic::kLikely)) return Consider(hint->args[0]);
    if (Settle(condition, usually)) outcomes[condition] = BoolConstant(usually);
  }

  // A clamped vector index is a gather. Away from the edge the clamp can go, leaving a plain load.
  void ConsiderClamp(const Expr& expr) {
    const std::optional<Clamp> clamp =
        expr.type() == kInt64 ? MatchClamp(expr, lanes_) : std::nullopt;
    if (!clamp) return;
    auto [index, edge, is_upper] = *clamp;
    if (outcomes.contains(index)) index = outcomes.at(index);
    if (Settle(is_upper ? Le(index, edge) : Le(edge, index), true)) {
      outcomes[expr] = index;
      has_gathers = true;
    }
  }

  // Likewise for an index that wraps round at the edges, such as (j + n - 1) % n.
  void ConsiderWrap(const Expr& expr) {
    const Binary* wrap = expr.type() == kInt64 ? AsBinary(expr, BinaryOp::kFloorMod) : nullptr;
    if (wrap == nullptr || !MentionsAny(wrap->a, lanes_) || !IsPure(expr)) return;
    const std::optional<int64_t> size = AsInt(wrap->b);
    const Interval reach = analyzer_.BoundsOf(wrap->a);
    if (size ? *size < kLeastWrap || !reach.FitsIn(kInt32) || reach.high - reach.low >= 2 * *size
             : !analyzer_.Proves(Lt(wrap->a, wrap->b * 4 + kLeastWrap)))
      return;
    const Expr turns = size ? FloorDiv(Index((reach.low + reach.high) / 2), wrap->b)
                            : Index(analyzer_.FormOf(wrap->a).CoefficientOf(
                                  analyzer_.FormOf(wrap->b).ToExpr(kInt64)));
    const Expr index = wrap->a - turns * wrap->b;
    if (Settle(Le(Index(0), index), true) && Settle(Lt(index, wrap->b), true)) {
      outcomes[expr] = index;
      if (analyzer_.Proves(And(Le(Index(0), index + wrap->b), Lt(index, wrap->b * 2))))
        single_wraps.insert(expr);
      has_gathers = true;
    }
  }

  // Adds a slack under which `test` has `value` throughout the nest. Returns whether there is one.
  bool Settle(const Expr& test, bool value) {
    analyzer_.BudgetFor(1);
    const std::optional<AffineForm> slack = analyzer_.SlackOf(test);
    if (!slack || slack->terms().size() > kMaxTerms || !IsPure(test) ||
        !analyzer_.BoundsOf(*slack).FitsIn(kInt64))
      return false;
    const Expr least =
        Relax((value ? *slack : *slack * -1 + -1).ToExpr(kInt64), loops_, {}, analyzer_).low;
    if (!least || !IsPure(least) || MentionsAny(least, inner_vars_) ||
        analyzer_.BoundsOf(least).high < 0)
      return false;
    const AffineForm form = analyzer_.FormOf(least);
    for (const AffineForm::Term& term : form.terms()) {
      if (term.atom != counter_ && Mentions(term.atom, counter_)) return false;
    }
    const auto same = [&](const AffineForm& known) {
      return (known - form).is_constant() && known.constant() <= form.constant();
    };
    if (absl::c_none_of(slacks, same)) slacks.push_back(form);
    return true;
  }

  Var counter_;
  Analyzer& analyzer_;
  std::vector<Varying> loops_;
  std::vector<Var> inner_vars_;
  std::vector<Var> lanes_;
};

class GuardRemover : public Rewriter {
 public:
  explicit GuardRemover(const GuardFinder& guards) : guards_(guards) {}
  using Rewriter::Rewrite;
  Expr Rewrite(const Expr& expr) override {
    const auto outcome = guards_.outcomes.find(expr);
    return outcome == guards_.outcomes.end() ? RewriteChildren(expr) : outcome->second;
  }

 private:
  const GuardFinder& guards_;
};

// A vector that wraps round the end of a row is two pieces of it, and needs no gather.
Expr InPieces(const BufferLoad& load, const Expr& expr, const GuardFinder& guards) {
  if (load.indices.empty() || !guards.single_wraps.contains(load.indices.back())) return expr;
  const Expr& size = load.indices.back().As<Binary>()->b;
  const Expr& index = guards.outcomes.at(load.indices.back());
  const auto at = [&](const Expr& column) {
    BufferLoad copy = load;
    copy.indices.back() = column;
    return Expr(copy, expr.span());
  };
  return IfThenElse(Lt(index, Index(0)), at(index + size),
                    IfThenElse(Lt(index, size), at(index), at(index - size)));
}

// The code for the iterations that need their guards. Gathers are slow both to compile and to run,
// so a nest that has them is not worth unrolling.
Stmt ForEdges(const Stmt& stmt, const GuardFinder& guards) {
  if (!guards.has_gathers) return stmt;
  return WithoutUnrolling(RewriteEach<BufferLoad>(
      stmt,
      [&](const BufferLoad& load, const Expr& expr) { return InPieces(load, expr, guards); }));
}

// The condition under which all the guards can go. Null if there are no guards.
Expr WhereSteady(const GuardFinder& guards) {
  Expr steady;
  for (const AffineForm& slack : guards.slacks)
    steady = And(steady, Le(Index(0), slack.ToExpr(kInt64)));
  return steady;
}

Stmt Specialize(const Stmt& nest, Analyzer& analyzer, const Stmt& lanes) {
  const GuardFinder guards(nest, Var(), analyzer, lanes);
  const Expr steady = WhereSteady(guards);
  if (!steady) return nest;
  return Stmt(If{steady, Clone(GuardRemover(guards).Rewrite(nest)), ForEdges(nest, guards)},
              nest.span());
}

// The innermost rolled loop under `stmt`. Null unless there is just one, and it is serial.
const For* OnlyHotLoop(const Stmt& stmt) {
  std::vector<const For*> innermost;
  ForEach<For>(stmt, [&](const For& loop) {
    if (!IsVectorizedOrUnrolled(loop) && !HasRolledLoop(loop.body)) innermost.push_back(&loop);
  });
  return innermost.size() == 1 && innermost[0]->kind == LoopKind::kSerial ? innermost[0] : nullptr;
}

// Whether all iterations of `loop` store to the same elements.
bool Accumulates(const For& loop) {
  return !Contains<BufferStore>(
      loop.body, [&](const BufferStore& store) { return Mentions(store.indices, loop.var); });
}

// Whether `stmt` is a nest of short loops that update the same elements, as a filter's window is.
bool IsWindow(const Stmt& stmt) {
  const auto* loop = stmt.As<For>();
  if (loop == nullptr || IsVectorizedOrUnrolled(*loop)) return !HasRolledLoop(stmt);
  return Accumulates(*loop) && AsInt(loop->extent).value_or(kMaxWindow + 1) <= kMaxWindow &&
         IsWindow(loop->body);
}

// Whether `loop` is a reduction round a tile's rows, with guards that do not depend on the row.
bool IsReductionRoundTile(const For& loop, Analyzer& analyzer, const Stmt& lanes) {
  const auto* rows = loop.body.As<For>();
  if (loop.kind != LoopKind::kSerial || rows == nullptr || rows->kind != LoopKind::kSerial ||
      !AsInt(rows->extent) || HasRolledLoop(rows->body) || !Accumulates(loop) || Accumulates(*rows))
    return false;
  const Analyzer::Scope scope(analyzer);
  analyzer.AssumeLoop(loop.var, {loop.min, loop.extent});
  const Expr steady = WhereSteady(GuardFinder(rows->body, rows->var, analyzer, lanes));
  return steady && Mentions(steady, loop.var) && !Mentions(steady, rows->var);
}

// The outermost window under `stmt`, or null. Requires: it has only one hot loop.
Stmt WindowIn(const Stmt& stmt) {
  if (!HasRolledLoop(stmt)) return Stmt();
  if (IsWindow(stmt)) return stmt;
  for (const Stmt& child : ChildrenOf(stmt)) {
    if (Stmt window = WindowIn(child)) return window;
  }
  return Stmt();
}

Stmt Partition(const Stmt& stmt, const For& loop, Analyzer& analyzer, const Stmt& lanes) {
  const Expr end = loop.min + loop.extent;
  if (!IsPure(end) || !analyzer.BoundsOf(end).FitsIn(kInt64)) return stmt;
  const Analyzer::Scope scope(analyzer);
  analyzer.AssumeLoop(loop.var, {loop.min, loop.extent});
  const GuardFinder guards(loop.body, loop.var, analyzer, lanes);
  if (guards.slacks.empty()) return stmt;

  Expr start = loop.min;
  Expr stop = end;
  Expr possible;
  for (const AffineForm& slack : guards.slacks) {
    const int64_t step = slack.CoefficientOf(loop.var);
    const Expr rest = (slack - AffineForm(loop.var) * step).ToExpr(kInt64);
    if (step == 0) possible = And(possible, Le(Index(0), rest));
    if (step > 0) start = Max(start, FloorDiv(rest, Index(step)) * -1);
    if (step < 0) stop = Min(stop, FloorDiv(rest, Index(-step)) + 1);
  }
  if (start != loop.min) start = Min(start, end);
  if (stop != end) stop = Max(stop, start);
  if (possible) stop = Expr(Select{possible, stop, start});
  const auto part = [&](const Stmt& whole, const Expr& from, const Expr& to) {
    if (from == to) return Stmt();
    return Clone(Edit<For>(whole, [&](For& copy) {
      copy.min = from;
      copy.extent = to - from;
    }));
  };
  const Stmt steady =
      Edit<For>(stmt, [&](For& copy) { copy.body = GuardRemover(guards).Rewrite(copy.body); });
  const Stmt edges = ForEdges(stmt, guards);
  return Seq({part(edges, loop.min, start), part(steady, start, stop), part(edges, stop, end)});
}

Stmt Visit(const Stmt& stmt, Analyzer& analyzer, const Stmt& lanes);

// Tests the guards once for a whole tile. Null if they depend on the tile's own loops.
Stmt Unswitch(const Stmt& tile, Analyzer& analyzer, const Stmt& lanes) {
  const For* hot = OnlyHotLoop(tile);
  if (hot == nullptr) return Stmt();
  // Cutting up a window would leave hardly any steady part.
  const Stmt window = WindowIn(tile);
  const GuardFinder guards(window ? window : hot->body, window ? Var() : hot->var, analyzer, lanes);
  const Expr steady = WhereSteady(guards);
  if (!steady || MentionsAny(steady, VarsDefinedBy(tile))) return Stmt();
  const Analyzer::Scope scope(analyzer);
  analyzer.Assume(steady);
  return Stmt(If{steady, Visit(Clone(GuardRemover(guards).Rewrite(tile)), analyzer, lanes),
                 ForEdges(tile, guards)},
              tile.span());
}

Stmt Visit(const Stmt& stmt, Analyzer& analyzer, const Stmt& lanes) {
  const auto* loop = stmt.As<For>();
  if (loop != nullptr && !HasRolledLoop(loop->body)) {
    if (IsVectorizedOrUnrolled(*loop)) return Specialize(stmt, analyzer, lanes);
    if (loop->kind == LoopKind::kSerial) return Partition(stmt, *loop, analyzer, lanes);
  }
  if (loop != nullptr && IsReductionRoundTile(*loop, analyzer, lanes))
    return Partition(stmt, *loop, analyzer, lanes);
  const Stmt& inner = loop != nullptr && loop->kind == LoopKind::kVectorized ? stmt : lanes;
  return MapChildren(stmt, analyzer, [&](const Stmt& child) {
    const Stmt switched = loop != nullptr ? Unswitch(child, analyzer, inner) : Stmt();
    return switched ? switched : Visit(child, analyzer, inner);
  });
}

}  // namespace

PrimFunc PartitionLoops(const PrimFunc& func) {
  Analyzer analyzer(func);
  return func.WithBody(Visit(func.body, analyzer, Stmt()));
}

}  // namespace tenon
