#include "tenon/transforms/memory/shrink_buffers.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/transforms/memory/shrinker.h"

namespace tenon {
namespace {

Stmt PlanAll(const Stmt& stmt, Analyzer& analyzer, Shrinker& shrinker) {
  std::vector<Stmt> users = StatementsOf(stmt);
  std::vector<Buffer> buffers;
  for (const Stmt& user : users) {
    if (user.As<Allocate>() && !IsShared(user.As<Allocate>()->buffer))
      buffers.push_back(user.As<Allocate>()->buffer);
  }
  if (!buffers.empty()) {
    std::erase_if(users, [](const Stmt& user) { return user.As<Allocate>(); });
    absl::flat_hash_map<Var, std::vector<Access>> accesses;
    for (Access& access : FindAccesses(Seq(users))) {
      // Guards are ignored, since a tail's guard would hide that the used extent is constant.
      access.conditions.clear();
      accesses[access.data].push_back(std::move(access));
    }
    for (const Buffer& buffer : buffers) shrinker.Plan(buffer, accesses[buffer->data], analyzer);
  }
  return MapChildren(stmt, analyzer,
                     [&](const Stmt& child) { return PlanAll(child, analyzer, shrinker); });
}

}  // namespace

PrimFunc ShrinkBuffers(const PrimFunc& func) {
  Analyzer analyzer(func);
  Shrinker shrinker;
  PlanAll(func.body, analyzer, shrinker);
  return func.WithBody(shrinker.Apply(func.body));
}

}  // namespace tenon
