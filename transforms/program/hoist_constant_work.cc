#include "tenon/transforms/program/hoist_constant_work.h"

#include <cstddef>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/rewrite.h"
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

struct ConstantSplit {
  // Takes the constant arguments, and then the temporaries that it leaves for `run`.
  PrimFunc prepare;
  // Takes the tensors that it still needs, then those temporaries, and then the scalars.
  PrimFunc run;
  size_t prepared_count;
};

ConstantSplit SplitConstantWork(const PrimFunc& func) {
  const ConstantWork work(func);
  const std::vector<Stmt> all = StatementsOf(func.body);
  std::vector<Stmt> rest;
  for (size_t n = 0; n < all.size(); ++n) {
    if (!work.statements.contains(n)) rest.push_back(all[n]);
  }
  const absl::flat_hash_set<Var> needed = UsedByWork(rest);

  ConstantSplit split{{func.name + "_prepare"}, func, 0};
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
  absl::c_stable_partition(split.run.params,
                           [](const Param& param) { return static_cast<bool>(param.buffer); });
  split.prepare.body = Pruned(once);
  split.run.body = Pruned(rest);
  return split;
}

}  // namespace

Program HoistConstantWork(Program program) {
  struct Split {
    std::vector<Param> params;  // Of the kernel before it was split.
    size_t prepare;
    std::vector<Param> prepare_params;  // As this kernel knows them.
  };
  absl::flat_hash_map<size_t, Split> splits;
  for (size_t n = 0, count = program.kernels.size(); n < count; ++n) {
    if (program.kernels[n].func.directives.constants.empty()) continue;
    auto [prepare, run, prepared_count] = SplitConstantWork(program.kernels[n].func);
    if (prepared_count == 0) continue;
    // Two versions of a kernel that pack their weights alike share the copies.
    const auto other = splits.find(program.kernels[n].general.value_or(n));
    const bool is_shared = other != splits.end() &&
                           StructurallyEqual(program.kernels[other->second.prepare].func, prepare);
    const size_t number = is_shared ? other->second.prepare : program.kernels.size();
    splits[n] = {std::exchange(program.kernels[n].func, std::move(run)).params, number,
                 prepare.params};
    if (!is_shared)
      program.kernels.push_back({std::move(prepare), /*is_constant=*/true, /*is_lowered=*/true});
  }

  // Calls that have the same weights, as those of an unrolled loop do, share what is made of them.
  absl::flat_hash_map<std::pair<size_t, std::vector<Buffer>>, std::vector<Buffer>> prepared;
  for (Program::Call& call : std::exchange(program.calls, {})) {
    if (!splits.contains(call.kernel)) {
      program.calls.push_back(std::move(call));
      continue;
    }
    const Split& split = splits.at(call.kernel);
    absl::flat_hash_map<Var, Buffer> tensors;
    for (size_t n = 0; n < call.tensors.size(); ++n) tensors[split.params[n].var] = call.tensors[n];
    const std::vector<Param>& params = split.prepare_params;
    std::vector<Buffer> weights;
    for (const Param& param : params) {
      if (tensors.contains(param.var)) weights.push_back(tensors[param.var]);
    }
    const auto [made, is_new] = prepared.try_emplace({split.prepare, weights}, weights);
    if (is_new) {
      for (const Param& param : std::span(params).subspan(weights.size()))
        made->second.push_back(Edit(param.buffer, [](BufferNode& copy) { copy.data = Var(); }));
      program.calls.push_back({split.prepare, made->second});
    }
    for (size_t n = weights.size(); n < params.size(); ++n)
      tensors[params[n].var] = made->second[n];
    call.tensors.clear();
    for (const Param& param : program.kernels[call.kernel].func.params) {
      if (param.buffer) call.tensors.push_back(tensors.at(param.var));
    }
    program.calls.push_back(std::move(call));
  }
  return program;
}

}  // namespace tenon
