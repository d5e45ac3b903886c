#include "tenon/transforms/memory/hoist_allocations.h"

#include <cstdint>
#include <vector>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stack.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {

PrimFunc HoistAllocations(const PrimFunc& func) {
  const Analyzer analyzer(func);
  return func.WithBody(RewriteEach<For>(func.body, [&](const For& loop, const Stmt& stmt) {
    if (loop.kind != LoopKind::kSerial) return stmt;
    std::vector<Stmt> before;
    std::vector<Stmt> body;
    for (const Stmt& each : StatementsOf(loop.body)) {
      const auto* allocation = each.As<Allocate>();
      const Expr length = allocation != nullptr ? allocation->buffer->shape[0] : Index(0);
      // The allocation will happen even if the loop never runs, so its length must be valid anyway.
      const bool moves = allocation != nullptr &&
                         AsInt(length).value_or(INT64_MAX) >
                             kMaxStackBytesEach / allocation->buffer->dtype.bytes() &&
                         IsPure(length) && !MentionsAny(length, VarsDefinedBy(stmt)) &&
                         analyzer.BoundsOf(length).low >= 0;
      (moves ? before : body).push_back(each);
    }
    if (before.empty()) return stmt;
    before.push_back(Edit<For>(stmt, [&](For& copy) { copy.body = Seq(body); }));
    return Seq(before);
  }));
}

}  // namespace tenon
