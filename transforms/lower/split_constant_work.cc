#include "tenon/transforms/lower/split_constant_work.h"

#include <iterator>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {
namespace {

absl::flat_hash_set<Var> UsedByWork(const std::vector<Stmt>& statements) {
  absl::flat_hash_set<Var> used;
  for (const Stmt& stmt : statements) {
    if (stmt.As<Allocate>() || stmt.As<DeclareView>()) continue;
    const std::vector<Var> own = VarsUsedBy(stmt);
    used.insert(own.begin(), own.end());
  }
  return used;
}

// Joins `statements`, without the allocations and views that nothing uses.
Stmt Pruned(std::vector<Stmt> statements) {
  const absl::flat_hash_set<Var> used = UsedByWork(statements);
  std::erase_if(statements, [&](const Stmt& stmt) {
    if (const auto* view = stmt.As<DeclareView>()) return !used.contains(view->buffer->data);
    return stmt.As<Allocate>() && !used.contains(stmt.As<Allocate>()->buffer->data);
  });
  return Seq(statements);
}

}  // namespace

ConstantSplit SplitConstantWork(const PrimFunc& func) {
  const ConstantWork work(func);
  const std::vector<Stmt> all = StatementsOf(func.body);
  std::vector<Stmt> rest;
  for (size_t n = 0; n < all.size(); ++n) {
    if (!work.statements.contains(n)) rest.push_back(all[n]);
  }
  const absl::flat_hash_set<Var> needed = UsedByWork(rest);

  ConstantSplit split{{func.name}, func, 0};
  const auto is_constant = [&](const Param& param) {
    return param.buffer && IsConstantArgument(func, param.buffer);
  };
  absl::c_copy_if(func.params, std::back_inserter(split.prepare.params), is_constant);
  std::erase_if(split.run.params, [&](const Param& param) {
    return is_constant(param) && !needed.contains(param.buffer->data);
  });
  std::vector<Stmt> once;
  for (size_t n = 0; n < all.size(); ++n) {
    const auto* allocation = all[n].As<Allocate>();
    if (allocation != nullptr && work.temporaries.contains(allocation->buffer->data) &&
        needed.contains(allocation->buffer->data)) {
      const Param prepared{Var(allocation->buffer->name, kHandle), allocation->buffer};
      split.prepare.params.push_back(prepared);
      split.run.params.push_back(prepared);
      ++split.prepared_count;
      std::erase(rest, all[n]);
    } else if (work.statements.contains(n) || allocation != nullptr || all[n].As<DeclareView>()) {
      once.push_back(all[n]);
    }
  }
  split.prepare.body = Pruned(once);
  split.run.body = Pruned(rest);
  return split;
}

}  // namespace tenon
