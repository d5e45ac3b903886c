#include "tenon/transforms/sums/level_sums.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/sum_loops.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/entry_checks.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/lower/unroll_loops.h"
#include "tenon/transforms/sums/sum_rewriter.h"

namespace tenon {
namespace {

// Counted in additions to one accumulator. A shorter run is more accurate but slower, since each
// hand-over costs about five additions.
struct Lengths {
  int64_t longest_plain_sum;
  int64_t run;
};
constexpr Lengths kUsualLengths{128, 64};
// A tile that fills the registers is limited by its arithmetic, and has no room for a second level.
constexpr Lengths kTileLengths{4096, 512};
constexpr int64_t kMostRowsOutsideATile = 8;
// The vectorizer sums up to this many lanes as a tree.
constexpr int64_t kMaxTreeLanes = 256;
// A scatter's hand-over visits a whole dimension, so its runs have this many iterations an element.
constexpr int64_t kIterationsPerScatteredElement = 2;

// The higher level of the elements that one update of a sum touches.
struct Level {
  const LoopSum* sum;
  SummedElements elements;
  Buffer high;
  Expr iterations;  // Between hand-overs.
};

Stmt Clear(const Buffer& high, const std::vector<Expr>& element, const Expr& mask = Expr()) {
  return Stmt(
      BufferStore{high, element, FloatConstant(AccessType(high->dtype, element), -0.0), mask},
      high->span);
}

// These nests run rarely, so they stay unrolled only for accumulators that can be in registers.
Stmt ForEachElement(const Level& level, absl::FunctionRef<Stmt(const std::vector<Expr>&)> leaf) {
  const Stmt nest = level.elements.ForEach(leaf);
  const auto is_real = [](const For& loop) {
    return loop.kind == LoopKind::kSerial && !IsInt(loop.extent, 1);
  };
  return absl::c_any_of(level.elements.loops(), is_real) ? WithoutUnrolling(nest) : nest;
}

Stmt Start(const Level& level) {
  return ForEachElement(level, [&](const auto& element) { return Clear(level.high, element); });
}

Stmt HandOver(const Level& level) {
  const Buffer& low = level.elements.access().buffer;
  return ForEachElement(level, [&](const auto& element) {
    const Var total("total", low->dtype);
    const Expr remainder = LoadFrom(low, element) - (total - LoadFrom(level.high, element));
    // An infinite total would leave a NaN behind.
    const Expr is_finite(Call{kBool.with_lanes(low->dtype.lanes), Intrinsic::kIsFinite, {total}});
    return Seq(
        {Stmt(LetStmt{total, LoadFrom(level.high, element) + LoadFrom(low, element)}, low->span),
         StoreTo(low, element, Expr(Select{is_finite, remainder, FloatConstant(low->dtype, -0.0)})),
         StoreTo(level.high, element, total)});
  });
}

// The higher level is cleared again, since an element may be visited twice.
Stmt Finish(const Level& level) {
  const Buffer& low = level.elements.access().buffer;
  return ForEachElement(level, [&](const auto& element) {
    return Seq({StoreTo(low, element, LoadFrom(level.high, element) + LoadFrom(low, element)),
                Clear(level.high, element)});
  });
}

Lengths LengthsFor(const SummedElements& elements) {
  double rows = 1;
  for (const For& loop : elements.loops())
    rows *= loop.kind == LoopKind::kUnrolled ? AsInt(loop.extent).value_or(1) : 1;
  return rows > kMostRowsOutsideATile ? kTileLengths : kUsualLengths;
}

class Leveller : public SumRewriter {
 public:
  using SumRewriter::SumRewriter;

 private:
  Stmt RewriteLoop(const Stmt& loop, const std::vector<LoopSum>& sums) override {
    std::vector<Level> levels;
    for (const LoopSum& sum : sums) absl::c_move(PlanLevels(sum, loop), std::back_inserter(levels));
    Stmt rewritten = VisitChildren(loop);
    for (const Level& level : levels) {
      rewritten = FollowStores(rewritten, level.sum->restarts, [&](const BufferStore& store) {
        return Clear(level.high, store.indices, store.mask);
      });
    }
    return levels.empty()   ? rewritten
           : loop.As<For>() ? InRuns(rewritten, levels)
                            : WithCounter(rewritten, levels);
  }

  // How many additions an iteration of `loop` makes to one element, at most.
  double AdditionsPerIteration(const Access& update, const Stmt& loop) {
    const Analyzer::Scope scope(analyzer());
    absl::flat_hash_set<Var> trees;
    ForEach<For>(loop, [&](const For& inner) {
      if (IsTree(inner)) trees.insert(inner.var);
    });
    double additions = 1;
    for (const auto& [var, range] : std::span(update.loops).first(update.depth)) {
      const bool is_own = loop.As<For>() && loop.As<For>()->var == var;
      if (!is_own && !trees.contains(var) && !Mentions(update.indices, var))
        additions *=
            range.min ? std::max<int64_t>(analyzer().BoundsOf(range.extent).high, 1) : kMaxSize;
      if (range.min) analyzer().AssumeLoop(var, range);
    }
    return additions;
  }

  static bool IsTree(const For& loop) {
    return loop.kind == LoopKind::kVectorized &&
           AsInt(loop.extent).value_or(kMaxSize) <= kMaxTreeLanes;
  }

  // Empty if the sum is short.
  std::vector<Level> PlanLevels(const LoopSum& sum, const Stmt& loop) {
    const For* counted = loop.As<For>();
    if (counted != nullptr && (counted->kind == LoopKind::kUnrolled || IsTree(*counted))) return {};
    const double extent = counted != nullptr ? analyzer().BoundsOf(counted->extent).high : kMaxSize;
    double additions = 0;
    for (const Access& update : sum.updates)
      additions = std::max(additions, AdditionsPerIteration(update, loop));
    if (extent * additions <= kUsualLengths.longest_plain_sum) return {};

    std::vector<Level> levels;
    for (SummedElements& elements :
         ElementsOf(sum, loop, SummedElements::Scatter::kWholeDimension)) {
      const Lengths lengths = LengthsFor(elements);
      Expr iterations = Index(std::max<double>(lengths.run / additions, 1));
      if (!IsInt(elements.scattered_elements(), 1))
        iterations =
            Max(iterations, elements.scattered_elements() * kIterationsPerScatteredElement);
      if (extent * additions <= lengths.longest_plain_sum ||
          (counted != nullptr && analyzer().Proves(Le(counted->extent, iterations))))
        continue;
      // One level for the whole buffer serves the sum's other updates too.
      const bool covers_all = absl::c_none_of(elements.access().conditions,
                                              [](const Expr& test) { return IsPure(test); }) &&
                              AsInt(LengthOf(sum.buffer)) > 1 &&
                              AsInt(elements.scattered_elements()) == AsInt(LengthOf(sum.buffer));
      levels.push_back({&sum, std::move(elements), Companion(sum.buffer, "high", sum.buffer->dtype),
                        iterations});
      if (covers_all) break;
    }
    return levels;
  }

  static Stmt InRuns(const Stmt& stmt, const std::vector<Level>& levels) {
    const For& loop = *stmt.As<For>();
    std::vector<Stmt> before;
    const auto evaluated_once = [&](const char* name, const Expr& bound) -> Expr {
      if (IsPure(bound)) return bound;
      return before.emplace_back(LetStmt{Var(name, kInt64), bound}, stmt.span()).As<LetStmt>()->var;
    };
    const Expr min = evaluated_once("first", loop.min);
    const Expr extent = evaluated_once("count", loop.extent);
    int64_t length = kMaxSize;
    for (const Level& level : levels)
      length = std::min(length, AsInt(level.iterations).value_or(kUsualLengths.run));

    const Var run("run", kInt64);
    std::vector<Stmt> body;
    std::vector<Stmt> after;
    for (const Level& level : levels) {
      const Expr period = CeilDiv(level.iterations, length);
      const Expr is_long = Lt(period * length, extent);
      before.push_back(Guarded(is_long, Start(level)));
      body.push_back(
          Guarded(And(Lt(Index(0), run), Eq(FloorMod(run, period), Index(0))), HandOver(level)));
      after.push_back(Guarded(is_long, Finish(level)));
    }
    body.push_back(Edit<For>(stmt, [&](For& copy) {
      copy.min = min + run * length;
      copy.extent = Min(Index(length), extent - run * length);
    }));
    return Seq({Seq(before),
                Stmt(For{run, Index(0), CeilDiv(extent, length), Seq(body)}, stmt.span()),
                Seq(after)});
  }

  // Hands over when a counter of the while loop's iterations fills. A loop round kernels runs on
  // the host, which has no memory for a counter, so it hands over in every iteration.
  Stmt WithCounter(const Stmt& loop, const std::vector<Level>& levels) {
    std::vector<Stmt> before;
    std::vector<Stmt> ending;
    std::vector<Stmt> after;
    for (const Level& level : levels) {
      before.push_back(Start(level));
      after.push_back(Finish(level));
      if (ContainsKernel(loop)) {
        ending.push_back(HandOver(level));
        continue;
      }
      const Buffer count = Companion(Buffer({.name = level.high->name}), "count", kInt32);
      const Stmt reset = StoreTo(count, {}, IntConstant(kInt32, 0));
      const Expr limit = CastTo(kInt32, Min(level.iterations, Index(INT32_MAX)));
      before.push_back(reset);
      ending.emplace_back(
          If{Lt(LoadFrom(count, {}), limit), StoreTo(count, {}, LoadFrom(count, {}) + 1),
             Seq({HandOver(level), reset})},
          loop.span());
    }
    return Seq({Seq(before),
                Edit<While>(loop, [&](While& copy) { copy.body = Seq({copy.body, Seq(ending)}); }),
                Seq(after)});
  }
};

}  // namespace

PrimFunc LevelSums(const PrimFunc& func) { return Leveller(func).Run(); }

}  // namespace tenon
