#include "tenon/transforms/insert_prefetches.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/memory_hints.h"

namespace tenon {
namespace {

constexpr int kLineBytes = 64;
constexpr int kMaxUnrolledLines = 16;

// Infinite if it is not constant.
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
  int64_t length = 1;
  for (size_t d = box.size(); d-- > 1 && buffer->strides.empty();) {
    length *= AsInt(buffer->shape[d]).value_or(0);
    auto& [low, high] = box[d - 1];
    if (!IsInt(Simplify(box.back().low, analyzer), 0) ||
        !IsInt(Simplify(box.back().high, analyzer), length - 1))
      return;
    box.back().high = (high - low + 1) * length - 1;
    high = low;
  }
}

// Null if the part that an iteration uses is not known.
Stmt PrefetchFor(const For& loop, const MemoryHint& hint, Analyzer& analyzer) {
  std::vector<Access> uses = FindAccesses(loop.body);
  const auto named = absl::c_find_if(
      uses, [&](const Access& use) { return use.buffer && use.buffer->name == hint.buffer; });
  if (named == uses.end()) return Stmt();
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
    return Stmt();
  JoinWholeRows(buffer, box, analyzer);
  for (const auto& [low, high] : box) {
    const int64_t step = indices.size() + 1 == buffer->shape.size() ? per_line : 1;
    const Expr lines = Simplify(FloorDiv(high - low, Index(step)) + 1, analyzer);
    all_lines *= CountOf(lines);
    // As a real loop it would keep the one round it from being partitioned.
    const bool is_short = AsInt(lines).value_or(kMaxUnrolledLines + 1) <= kMaxUnrolledLines;
    loops.push_back({Var("line", kInt64), Index(0), lines, Stmt(),
                     is_short ? LoopKind::kUnrolled : LoopKind::kSerial});
    indices.push_back(low + loops.back().var * step);
  }
  // The box round a gather may be the whole buffer.
  if (all_lines > CountAccesses(uses)) return Stmt();
  Stmt nest(Evaluate{Expr(Call{kInt32,
                               Intrinsic::kPrefetch,
                               {buffer->data, OffsetOf(buffer, indices) * buffer->dtype.bytes()}})},
            loop.var.span());
  for (const For& line : std::views::reverse(loops)) nest = InsideLoops({&line}, nest);
  return Substitute(nest, {{loop.var, loop.var + hint.numbers[0]}});
}

}  // namespace

PrimFunc InsertPrefetches(const PrimFunc& func) {
  return func.WithBody(RewriteEach<For>(func.body, [&](const For& loop, const Stmt& stmt) {
    std::vector<Stmt> body;
    for (const MemoryHint& hint : HintsIn(loop.annotations, kPrefetchKey, 1)) {
      Analyzer analyzer(func);
      body.push_back(PrefetchFor(loop, hint, analyzer));
    }
    if (body.empty()) return stmt;
    body.push_back(loop.body);
    return Edit<For>(stmt, [&](For& copy) {
      std::erase_if(copy.annotations,
                    [](const Annotation& entry) { return entry.key == kPrefetchKey; });
      copy.body = Seq(body);
    });
  }));
}

}  // namespace tenon
