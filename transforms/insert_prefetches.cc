#include "tenon/transforms/insert_prefetches.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/arith/analyzer.h"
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
  for (const auto& [low, high] : BoundingBox(uses, analyzer)) {
    if (!low || !high || !IsPure(low + high)) return Stmt();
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
