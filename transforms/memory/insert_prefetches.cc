#include "tenon/transforms/memory/insert_prefetches.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/cost/work.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

constexpr int kMaxUnrolledLines = 16;

// Infinite unless `extent` is a constant.
double CountOf(const Expr& extent) { return AsInt(extent) ? *AsInt(extent) : HUGE_VAL; }

double CountAccesses(const std::vector<Access>& uses) {
  double total = 0;
  for (const Access& use : uses) {
    double count = 1;
    for (const Varying& loop : use.loops) count *= loop.range.min ? CountOf(loop.range.extent) : 1;
    total += count;
  }
  return total;
}

// Whole rows follow each other in memory, so they count as one long row, whose lines are fewer.
void JoinWholeRows(const Buffer& buffer, std::vector<Extremes>& box, Analyzer& analyzer) {
  Expr length = Index(1);
  for (size_t d = box.size(); d-- > 1 && buffer->strides.empty();) {
    length = length * CastTo(kInt64, buffer->shape[d]);
    auto& [low, high] = box[d - 1];
    // A guarded tail may reach past the row's end.
    if (!IsInt(Simplify(box.back().low, analyzer), 0) ||
        !analyzer.Proves(Le(length, box.back().high + 1)))
      return;
    box.back().high = (high - low + 1) * length - 1;
    high = low;
  }
}

// The cache lines that an iteration asks for.
struct Lines {
  Buffer buffer;
  std::vector<For> loops;  // One for each dimension.
  Expr offset;             // In bytes, in terms of the loops' variables.
};

// Null if the part that an iteration uses is not known.
std::optional<Lines> LinesFor(const For& loop, const PrefetchHint& hint, Analyzer& analyzer) {
  std::vector<Access> uses = FindAccesses(loop.body);
  const auto named =
      absl::c_find_if(uses, [&](const Access& use) { return use.buffer && use.data == hint.data; });
  if (named == uses.end()) return std::nullopt;
  const Buffer buffer = named->buffer;
  std::erase_if(uses, [&](const Access& use) { return use.buffer != buffer; });
  for (Access& use : uses) use.conditions.clear();
  const int64_t per_line = std::max(kLineBytes / buffer->dtype.bytes(), 1);
  std::vector<For> loops;
  std::vector<Expr> indices;
  double all_lines = 1;
  std::vector<Extremes> box = BoundingBox(uses, analyzer);
  if (absl::c_any_of(box, [](const Extremes& side) {
        return !side.low || !side.high || !IsPure(side.low + side.high);
      }))
    return std::nullopt;
  JoinWholeRows(buffer, box, analyzer);
  for (const auto& [low, high] : box) {
    const int64_t step = indices.size() + 1 == buffer->shape.size() ? per_line : 1;
    const Expr lines = Simplify(FloorDiv(high - low, Index(step)) + 1, analyzer);
    all_lines *= CountOf(lines);
    // A short loop is unrolled, since PartitionLoops cuts only the innermost rolled loop.
    const bool is_short = AsInt(lines).value_or(kMaxUnrolledLines + 1) <= kMaxUnrolledLines;
    loops.push_back({Var("line", kInt64), Index(0), lines, Stmt(),
                     is_short ? LoopKind::kUnrolled : LoopKind::kSerial});
    indices.push_back(low + loops.back().var * step);
  }
  // The box round a gather may be the whole buffer.
  if (all_lines > CountAccesses(uses)) return std::nullopt;
  return Lines{buffer, loops,
               Substitute(OffsetOf(buffer, indices) * buffer->dtype.bytes(),
                          {{loop.var, loop.var + hint.distance}})};
}

Stmt PrefetchAll(const Lines& lines) {
  Stmt nest(Evaluate{Expr(Call{kInt32, Intrinsic::kPrefetch, {lines.buffer->data, lines.offset}})},
            lines.buffer->span);
  for (const For& line : std::views::reverse(lines.loops)) nest = InsideLoops({&line}, nest);
  return nest;
}

// Has each iteration of `nest` prefetch as many elements of one contiguous run as it computes. Null
// if the nest computes too few or too many elements to cover the run that way.
Stmt PrefetchDuring(const Lines& lines, const Stmt& nest) {
  std::vector<const For*> steps;
  Expr step = Index(0);
  double count = 1;
  Stmt body = nest;
  for (const For* loop; (loop = body.As<For>()) && loop->kind == LoopKind::kSerial;
       body = loop->body) {
    steps.push_back(loop);
    step = step * loop->extent + (loop->var - loop->min);
    count *= CountOf(loop->extent);
  }
  if (steps.empty() || StatementsOf(body).empty() || lines.loops.empty()) return Stmt();
  const double bytes = EstimateWork(StatementsOf(body).back()) * lines.buffer->dtype.bytes();
  const double ratio = count * bytes / kLineBytes / CountOf(lines.loops.back().extent);
  if (!IsPure(step) || bytes < kLineBytes / 2.0 || bytes > kLineBytes * kMaxUnrolledLines ||
      (std::isfinite(ratio) && ratio > 0 && (ratio < 1 || ratio > 2)))
    return Stmt();
  Lines few{lines.buffer, {lines.loops.back()}, lines.offset + step * static_cast<int64_t>(bytes)};
  few.loops[0].extent = Index(std::ceil(bytes / kLineBytes));
  few.loops[0].kind = LoopKind::kUnrolled;
  for (const For& single : std::span(lines.loops).first(lines.loops.size() - 1)) {
    if (!IsInt(single.extent, 1)) return Stmt();
    few.offset = Substitute(few.offset, {{single.var, Index(0)}});
  }
  return InsideLoops(steps, Seq({PrefetchAll(few), body}));
}

}  // namespace

PrimFunc InsertPrefetches(const PrimFunc& func) {
  return func.WithBody(RewriteEach<For>(func.body, [&](const For& loop, const Stmt& stmt) {
    if (loop.directives.prefetches.empty()) return stmt;
    std::vector<Stmt> first;
    std::vector<Stmt> stages = StatementsOf(loop.body);
    const auto busiest = absl::c_max_element(stages, [](const Stmt& a, const Stmt& b) {
      return EstimateMathsCalls(a) < EstimateMathsCalls(b);
    });
    const bool is_busy = busiest != stages.end() && EstimateMathsCalls(*busiest) > 0;
    for (const PrefetchHint& hint : loop.directives.prefetches) {
      Analyzer analyzer(func);
      const std::optional<Lines> lines = LinesFor(loop, hint, analyzer);
      if (!lines) continue;
      if (const Stmt fetching = is_busy ? PrefetchDuring(*lines, *busiest) : Stmt()) {
        *busiest = fetching;
      } else {
        first.push_back(PrefetchAll(*lines));
      }
    }
    return Edit<For>(stmt, [&](For& copy) {
      copy.directives.prefetches.clear();
      copy.body = Seq({Seq(first), Seq(stages)});
    });
  }));
}

}  // namespace tenon
