

#include "tenon/transforms/place_buffers.h"

#include <cstddef>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// The data variables that a statement mentions in any way.
class MemoryFinder : public Visitor {
 public:
  absl::flat_hash_set<Var> found;

  using Visitor::Visit;
  void Visit(const Expr& expr) override {
    if (expr.type() == kHandle && Var::From(expr)) found.insert(Var::From(expr));
    VisitChildren(expr);
  }
  void Use(const Buffer& buffer) override { found.insert(buffer->data); }
};

bool CanSinkInto(const Stmt& user, const Buffer& buffer, Analyzer& analyzer) {
  const auto* loop = user.As<For>();
  return loop != nullptr && loop->kind != LoopKind::kVectorized &&
         absl::c_all_of(buffer->shape, IsPure) &&
         !EffectsOf(loop->min + loop->extent).reads.contains(buffer->data) &&
         !FindConflict(user, loop->var, analyzer, buffer->data);
}

Stmt Place(const Stmt& stmt, Analyzer& analyzer) {
  std::vector<Stmt> stmts = StatementsOf(stmt);
  if (stmts.size() > 1 && absl::c_any_of(stmts, [](const Stmt& s) { return s.As<Allocate>(); })) {
    absl::flat_hash_map<Var, std::vector<size_t>> users;
    for (size_t i = 0; i < stmts.size(); ++i) {
      MemoryFinder finder;
      finder.Visit(stmts[i]);
      for (const Var& data : finder.found) users[data].push_back(i);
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
