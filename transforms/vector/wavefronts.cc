#include "tenon/transforms/vector/wavefronts.h"

#include <array>
#include <cstdint>
#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/arith/interval.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/vector/strips.h"

namespace tenon {
namespace {

// This many chains hide the latency of a short formula, and leave registers for their addresses.
constexpr int64_t kRows = 4;
// A stencil seldom reaches further along the row above.
constexpr int64_t kMaxLag = 2;
// Each pair of accesses costs a proof.
constexpr size_t kMaxAccesses = 32;

// Whether an iteration would run before one of an earlier row that touches the same element.
bool WouldOvertake(const std::vector<Access>& accesses, const Var& row, const Expr& time,
                   Analyzer& analyzer) {
  const Varying moment{Var("moment", kInt64),
                       {Index(-kMaxSize * (kMaxLag + 1)), Index(2 * kMaxSize * (kMaxLag + 1))}};
  const auto when = [&](Access access, const Expr& condition) {
    access.loops.insert(access.loops.begin(), moment);
    access.conditions.push_back(condition);
    return access;
  };
  for (const Access& above : accesses) {
    for (const Access& below : accesses) {
      if (above.data == below.data && (above.is_write || below.is_write) &&
          FindDependence(when(above, Le(moment.var, time)), when(below, Lt(time, moment.var)),
                         {.same = {moment.var}, .one_differs = {row}, .later = row}, analyzer))
        return true;
    }
  }
  return false;
}

}  // namespace

Stmt AsWavefront(const Stmt& stmt, bool strict_fp, Analyzer& analyzer) {
  const For& rows = *stmt.As<For>();
  const auto* row = rows.body.As<For>();
  if (row == nullptr || Contains<For>(row->body) || Contains<While>(row->body) ||
      Contains<Allocate>(row->body) || !HasOnlyScalarArithmetic(stmt) ||
      Mentions(row->min + row->extent, rows.var) || !IsPure(row->min + row->extent))
    return Stmt();
  const auto is_small = [&](const Expr& bound) {
    const Interval range = analyzer.BoundsOf(bound);
    return range.low >= -kMaxSize && range.high <= kMaxSize;
  };
  std::vector<Access> accesses = FindAccesses(stmt);
  // The updates of a total or an extreme that nothing else uses may go in any order.
  const auto only_reduces = [&, all = accesses](const Access& access) {
    return access.statement.As<BufferStore>() &&
           access.statement.As<BufferStore>()->buffer == access.buffer &&
           IsReorderableReduction(access.statement, strict_fp) &&
           absl::c_all_of(all, [&](const Access& other) {
             return other.data != access.data || other.statement == access.statement;
           });
  };
  std::erase_if(accesses, only_reduces);
  if (accesses.size() > kMaxAccesses ||
      !absl::c_all_of(
          std::array{rows.min, rows.min + rows.extent, row->min, row->min + row->extent}, is_small))
    return Stmt();

  for (int64_t lag = 0; lag <= kMaxLag; ++lag) {
    if (WouldOvertake(accesses, rows.var, row->var + rows.var * lag, analyzer)) continue;
    const Var group(rows.var.name(), kInt64, rows.var.span());
    const Var time(row->var.name(), kInt64, row->var.span());
    const Var own("row", kInt64);
    const Expr i = group * kRows + own;
    const Expr j = time - own * lag;
    const Stmt step =
        Guarded(And(Lt(i, rows.extent), And(Le(Index(0), j), Lt(j, row->extent))),
                Clone(row->body, {{rows.var, rows.min + i}, {row->var, row->min + j}}));
    const Stmt together(For{own, Index(0), Index(kRows), step, LoopKind::kUnrolled});
    return Stmt(For{group, Index(0), CeilDiv(rows.extent, kRows),
                    Stmt(For{time, Index(0), row->extent + lag * (kRows - 1), together})},
                stmt.span());
  }
  return Stmt();
}

}  // namespace tenon
