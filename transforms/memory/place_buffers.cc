#include "tenon/transforms/memory/place_buffers.h"

#include <cstddef>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Such a buffer stays outside loops, where it is filled only once.
bool IsFilledWhenAllocated(const Buffer& buffer) { return buffer->table || buffer->needs_clearing; }

bool CanSinkInto(const Stmt& user, const Buffer& buffer, Analyzer& analyzer) {
  const auto* loop = user.As<For>();
  return loop != nullptr && loop->kind != LoopKind::kVectorized &&
         loop->kind != LoopKind::kThreadBound && !IsShared(buffer) && IsPure(LengthOf(buffer)) &&
         !IsFilledWhenAllocated(buffer) &&
         !EffectsOf(loop->min + loop->extent).reads.contains(buffer->data) &&
         !FindDependence(user, loop->var, analyzer, {buffer->data});
}

Stmt Place(const Stmt& stmt, Analyzer& analyzer) {
  std::vector<Stmt> stmts = StatementsOf(stmt);
  if (stmts.size() > 1 && absl::c_any_of(stmts, [](const Stmt& s) { return s.As<Allocate>(); })) {
    absl::flat_hash_map<Var, std::vector<size_t>> users;
    for (size_t i = 0; i < stmts.size(); ++i) {
      for (const Var& data : VarsUsedBy(stmts[i])) users[data].push_back(i);
    }
    for (Stmt& allocation : stmts) {
      if (!allocation.As<Allocate>()) continue;
      const Buffer buffer = allocation.As<Allocate>()->buffer;
      const std::vector<size_t>& uses = users[buffer->data];
      if (uses.size() == 1 && CanSinkInto(stmts[uses[0]], buffer, analyzer)) {
        stmts[uses[0]] =
            Edit<For>(stmts[uses[0]], [&](For& copy) { copy.body = Seq({allocation, copy.body}); });
      } else if (!uses.empty()) {
        continue;
      }
      allocation = Stmt();
    }
  }
  return MapChildren(Seq(stmts), analyzer,
                     [&](const Stmt& child) { return Place(child, analyzer); });
}

}  // namespace

PrimFunc PlaceBuffers(const PrimFunc& func) {
  Analyzer analyzer(func);
  return func.WithBody(Place(func.body, analyzer));
}

}  // namespace tenon
