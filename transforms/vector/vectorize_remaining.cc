#include "tenon/transforms/vector/vectorize_remaining.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/cost/core.h"
#include "tenon/analysis/cost/cycles.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/analysis/reductions/sum_loops.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/vector/accumulators.h"
#include "tenon/transforms/vector/scatters.h"
#include "tenon/transforms/vector/searches.h"
#include "tenon/transforms/vector/strips.h"
#include "tenon/transforms/vector/wavefronts.h"

namespace tenon {
namespace {

// An inner loop of up to this many iterations in all, such as one over x, y and z, is unrolled.
constexpr int64_t kMaxUnrolled = 9;
// A scalar loop is unrolled up to this many copies of its body.
constexpr int64_t kMaxScalarCopies = 20;
// A longer body is slow to compile as vectors, with a masked copy for its tail.
constexpr int64_t kMaxNodes = 1500;

// A step of more vectors than this hides no more latency.
constexpr int kMaxVectors = 4;

int64_t SizeOf(const Stmt& stmt) {
  int64_t nodes = 0;
  ForEachExpr(stmt, [&](const Expr& /*expr*/) { ++nodes; });
  return nodes;
}

// Marks a nest of short scalar loops for unrolling, which makes constants of their variables.
Stmt WithShortLoopsUnrolled(const Stmt& stmt) {
  double copies = 1;
  bool is_short = !Contains<While>(stmt) && !Contains<Allocate>(stmt);
  ForEach<For>(stmt, [&](const For& loop) {
    is_short &= (loop.kind == LoopKind::kSerial || loop.kind == LoopKind::kUnrolled) &&
                AsInt(loop.min) && AsInt(loop.extent);
    copies *= AsInt(loop.extent).value_or(1);
  });
  const bool has_maths =
      Contains<Call>(stmt, [](const Call& call) { return IsApproximated(call.callee); });
  if (!is_short || has_maths || copies < 2 || copies > kMaxScalarCopies ||
      copies * SizeOf(stmt) > kMaxNodes)
    return stmt;
  return Edit<For>(stmt, [](For& copy) { copy.kind = LoopKind::kUnrolled; });
}

bool HasNarrowSum(const Stmt& stmt) {
  return Contains<BufferStore>(stmt, [](const BufferStore& store) {
    const std::optional<SumUpdate> update = SumUpdate::Match(store);
    return update && update->type != store.value.type();
  });
}

// `body` with its short loops unrolled. Null if it then holds anything but lets, branches, stores
// and assertions.
Stmt Straight(const Stmt& body, int64_t most_copies) {
  if (const auto* loop = body.As<For>()) {
    // A sum of 16-bit floats needs its loop, by which WidenSums finds it.
    if (HasNarrowSum(body)) return Stmt();
    const int64_t count = AsInt(loop->extent).value_or(0);
    const Stmt each =
        loop->kind == LoopKind::kSerial && count > 0 && count <= most_copies && AsInt(loop->min)
            ? Straight(loop->body, most_copies / count)
            : Stmt();
    std::vector<Stmt> copies;
    for (int64_t n = 0; each && n < count; ++n)
      copies.push_back(Clone(each, {{loop->var, loop->min + n}}));
    return each ? Seq(copies) : each;
  }
  if (body.As<BufferStore>() || body.As<LetStmt>() || body.As<Assert>()) return body;
  bool is_straight = body.As<Sequence>() || body.As<If>();
  const Stmt result = !is_straight ? body : MapChildren(body, [&](const Stmt& child) {
    const Stmt straight = Straight(child, most_copies);
    is_straight &= static_cast<bool>(straight);
    return straight ? straight : child;
  });
  return is_straight ? result : Stmt();
}

// The iteration whose write may be of an element that every iteration reads. Null if there is none.
Expr IterationThatMeetsARead(const Stmt& loop) {
  const Var& var = loop.As<For>()->var;
  const std::vector<Access> accesses = FindAccesses(loop);
  for (const Access& write : accesses) {
    for (const Access& read : accesses) {
      if (!write.is_write || !write.buffer || read.buffer != write.buffer ||
          !StaysInPlace(read, loop))
        continue;
      const size_t d = absl::c_find(write.indices, var) - write.indices.begin();
      if (d < read.indices.size() && IsPure(read.indices[d]) &&
          !read.indices[d].type().is_vector() &&
          !MentionsAny(read.indices[d], VarsDefinedBy(loop)) &&
          absl::c_all_of(read.loops, HasPureRange))
        return read.indices[d];
    }
  }
  return Expr();
}

class LoopVectorizer {
 public:
  LoopVectorizer(const CpuDescription& cpu, bool strict_fp, Analyzer& analyzer)
      : cpu_(cpu), strict_fp_(strict_fp), analyzer_(analyzer) {}

  Stmt Visit(const Stmt& stmt) {
    const auto* loop = stmt.As<For>();
    if (loop != nullptr && loop->kind == LoopKind::kVectorized) return stmt;
    const auto is_scheduled = [](const For& inner) { return inner.kind != LoopKind::kSerial; };
    const bool is_free = loop != nullptr && loop->var.type() == kInt64 &&
                         IsPure(loop->min + loop->extent) && !loop->directives.is_by_hand &&
                         !Contains<For>(stmt, is_scheduled);
    if (is_free) {
      if (Stmt vector = AsVectors(stmt)) return vector;
      if (Stmt parts = AroundOneIteration(stmt)) return parts;
      if (Stmt search = SearchInStrips(*loop, LanesFor(FindAccesses(stmt)), analyzer_);
          search && CyclesOf(search) < core::kClearGain * CyclesOf(stmt))
        return search;
    }
    if (loop != nullptr) around_.push_back(loop);
    const Stmt visited =
        MapChildren(stmt, analyzer_, [&](const Stmt& child) { return Visit(child); });
    if (loop != nullptr) around_.pop_back();
    if (is_free && !around_.empty()) {
      if (const Stmt unrolled = WithShortLoopsUnrolled(visited); unrolled != visited)
        return unrolled;
    }
    // What still has no vectors may be waiting on a recurrence.
    const Stmt wavefront =
        is_free && visited == stmt ? AsWavefront(stmt, strict_fp_, analyzer_) : Stmt();
    return wavefront && CyclesOf(wavefront) < core::kClearGain * CyclesOf(stmt) ? wavefront
                                                                                : visited;
  }

 private:
  // Narrower numbers are mostly worked on in 32 bits.
  int LanesFor(const std::vector<Access>& accesses) const {
    int bytes = 4;
    for (const Access& access : accesses)
      bytes = std::max(bytes, access.buffer ? access.buffer->dtype.bytes() : 0);
    return std::max(cpu_.vector_bytes / bytes, 2);
  }

  // The loops round it tell how long it is.
  double CyclesOf(const Stmt& stmt) const {
    return EstimateCycles(InsideLoops(around_, stmt), cpu_);
  }

  // Whether each access may be done for several iterations before the next access is, apart from
  // those of the accumulators, which nothing else may touch.
  bool MayRunInLanes(const std::vector<Accumulator>& accumulators, const Stmt& loop) {
    const Stmt rest = WithUpdates(loop, accumulators,
                                  [](size_t /*n*/, const Expr& operand, const Span& /*span*/) {
                                    return Stmt(Evaluate{operand});
                                  });
    std::vector<Access> others = FindAccesses(rest);
    for (const Accumulator& accumulator : accumulators) {
      const auto touches_it = [&](const Access& other) {
        return other.data == accumulator.write.data &&
               FindDependence(accumulator.write, other, analyzer_);
      };
      if (absl::c_any_of(others, touches_it)) return false;
      others.push_back(accumulator.write);
    }
    others.resize(others.size() - accumulators.size());
    const Var& var = loop.As<For>()->var;
    for (size_t late = 0; late < others.size(); ++late) {
      for (const Access& early : std::span(others).first(late + 1)) {
        if (early.data == others[late].data && (early.is_write || others[late].is_write) &&
            FindDependence(others[late], early, {.one_differs = {var}, .later = var}, analyzer_))
          return false;
      }
    }
    return true;
  }

  Stmt AsVectors(const Stmt& written) {
    const Stmt branching = RewriteEach<BufferStore>(
        written.As<For>()->body, [&](const BufferStore& store, const Stmt& each) {
          return !MentionsAny(store.indices, VarsDefinedBy(written)) ? AsBranches(each) : each;
        });
    const Stmt body = Straight(branching, kMaxUnrolled);
    if (!body || SizeOf(body) > kMaxNodes || !HasOnlyScalarArithmetic(body)) return Stmt();
    const Stmt stmt = Edit<For>(written, [&](For& copy) { copy.body = body; });
    const std::vector<Access> accesses = FindAccesses(stmt);
    const int64_t lanes = LanesFor(accesses);
    const int64_t longest = analyzer_.BoundsOf(stmt.As<For>()->extent).high;
    if (longest < lanes ||
        absl::c_any_of(accesses, [](const Access& each) { return !each.buffer || each.atomic; }))
      return Stmt();
    const std::vector<Accumulator> accumulators = AccumulatorsOf(stmt, accesses, strict_fp_);
    const Scatters scatters(stmt);
    if (!MayRunInLanes(accumulators, scatters.Without(stmt))) return Stmt();

    Stmt best;
    double least = core::kClearGain * CyclesOf(stmt);
    // A scatter would wait for its notes, unless they were taken well before.
    for (int64_t width = scatters.empty() ? lanes : kMaxVectors * lanes;
         width <= std::min(kMaxVectors * lanes, longest); width *= 2) {
      const Stmt strips = InStrips(stmt, accumulators, scatters, width);
      if (const double cycles = CyclesOf(strips); cycles < least)
        std::tie(best, least) = std::pair(strips, cycles);
    }
    return best;
  }

  static Stmt InStrips(const Stmt& stmt, const std::vector<Accumulator>& accumulators,
                       const Scatters& scatters, int64_t width) {
    const For& loop = *stmt.As<For>();
    const Stmt& body = loop.body;
    const std::vector<Buffer> partials = Map(accumulators, [&](const Accumulator& each) {
      return LocalBuffer(each.write.buffer->name + "_partial", each.type, width);
    });
    std::vector<Stmt> stmts;
    for (size_t n = 0; n < partials.size(); ++n) {
      stmts.emplace_back(Allocate{partials[n]});
      stmts.push_back(OverLanes(width, [&](const Var& lane) {
        return StoreTo(partials[n], {lane}, IdentityOf(accumulators[n].op, accumulators[n].type));
      }));
    }
    const Var strip(loop.var.name(), kInt64, loop.var.span());
    const Var lane("lane", kInt64);
    const Stmt own =
        WithUpdates(body, accumulators, [&](size_t n, const Expr& operand, const Span& span) {
          return StoreTo(partials[n], {lane},
                         Expr(Binary{accumulators[n].op, LoadFrom(partials[n], {lane}), operand}),
                         span);
        });
    const Stmt vector = scatters.Strip(
        own, width, lane, Min(Index(width), loop.extent - strip * width), [&](const Stmt& each) {
          return Stmt(For{lane, Index(0), Index(width), AtLane(loop, strip, width, lane, each),
                          LoopKind::kVectorized});
        });
    const bool is_short = scatters.empty() &&
                          AsInt(loop.extent).value_or(kMaxSize) <= kMaxUnrolled * width &&
                          SizeOf(vector) * kMaxUnrolled <= kMaxNodes;
    stmts.emplace_back(For{strip, Index(0), CeilDiv(loop.extent, width), vector,
                           is_short ? LoopKind::kUnrolled : LoopKind::kSerial},
                       stmt.span());
    for (size_t n = 0; n < partials.size(); ++n)
      stmts.push_back(Combination(accumulators[n], partials[n], loop));
    return Seq(stmts);
  }

  // Where the loop reads one element throughout, and one iteration may write it, the iterations
  // before that one and those after it can still be vectors.
  Stmt AroundOneIteration(const Stmt& stmt) {
    const For& loop = *stmt.As<For>();
    const Expr special = Contains<For>(loop.body) ? Expr() : IterationThatMeetsARead(stmt);
    if (!special) return Stmt();
    if (!analyzer_.BoundsOf(special).FitsIn(kInt32)) return Stmt();
    const Expr end = loop.min + loop.extent;
    const auto part = [&](const Expr& from, const Expr& to) {
      return AsVectors(Clone(Edit<For>(stmt, [&](For& copy) {
        copy.min = Simplify(from, analyzer_);
        copy.extent = Simplify(to - from, analyzer_);
      })));
    };
    const Stmt before = part(loop.min, Min(special, end));
    const Stmt after = before ? part(Max(special + 1, loop.min), end) : before;
    if (!after) return Stmt();
    return Seq({before,
                Guarded(And(Le(loop.min, special), Lt(special, end)),
                        Clone(loop.body, {{loop.var, special}})),
                after});
  }

  const CpuDescription& cpu_;
  bool strict_fp_;
  Analyzer& analyzer_;
  std::vector<const For*> around_;
};

}  // namespace

PrimFunc VectorizeRemainingLoops(const PrimFunc& func, const CpuDescription& cpu, bool strict_fp) {
  Analyzer analyzer(func);
  return func.WithBody(LoopVectorizer(cpu, strict_fp, analyzer).Visit(func.body));
}

}  // namespace tenon
