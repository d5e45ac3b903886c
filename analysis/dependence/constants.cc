#include "tenon/analysis/dependence/constants.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// The variables that one statement uses and the memory that it writes, less what it defines itself.
struct Dataflow {
  explicit Dataflow(const Stmt& stmt) : inputs(VarsUsedBy(stmt)), outputs(EffectsOf(stmt).writes) {
    for (const Var& own : VarsDefinedBy(stmt)) {
      std::erase(inputs, own);
      outputs.erase(own);
    }
    ForEach<Call>(stmt,
                  [&](const Call& call) { calls_c |= call.callee == Intrinsic::kCallExtern; });
  }

  std::vector<Var> inputs;
  absl::flat_hash_set<Var> outputs;
  bool calls_c = false;
};

}  // namespace

bool IsConstantArgument(const PrimFunc& func, const Buffer& buffer) {
  return absl::c_linear_search(func.directives.constants, buffer->data) && HasFixedLayout(buffer) &&
         absl::c_any_of(func.params, [&](const Param& param) { return param.buffer == buffer; });
}

ConstantWork::ConstantWork(const PrimFunc& func) {
  absl::flat_hash_set<Var> arguments;
  for (const Param& param : func.params) {
    if (param.buffer && IsConstantArgument(func, param.buffer))
      arguments.insert(param.buffer->data);
  }
  if (arguments.empty()) return;
  std::vector<Dataflow> flows;
  for (const Stmt& stmt : StatementsOf(func.body)) {
    const auto* allocation = stmt.As<Allocate>();
    // A table is ready as it is, like a constant argument.
    if (allocation != nullptr && HasFixedLayout(allocation->buffer))
      (allocation->buffer->table ? arguments : temporaries).insert(allocation->buffer->data);
    flows.emplace_back(stmt.As<DeclareView>() || allocation != nullptr ? Seq({}) : stmt);
  }

  // A temporary counts as constant until a statement that is not constant writes it, or reads it
  // before its last write.
  const auto is_temporary = [&](const Var& var) { return temporaries.contains(var); };
  const auto is_constant = [&](const Var& var) {
    return is_temporary(var) || arguments.contains(var);
  };
  for (size_t count = 0; count != temporaries.size();) {
    count = temporaries.size();
    statements.clear();
    absl::flat_hash_set<Var> seen;
    for (size_t n = 0; n < flows.size(); ++n) {
      const auto& [inputs, outputs, calls_c] = flows[n];
      if (!calls_c && !outputs.empty() && !Overlap(outputs, seen) &&
          absl::c_all_of(outputs, is_temporary) && absl::c_all_of(inputs, is_constant)) {
        statements.insert(n);
        continue;
      }
      seen.insert(inputs.begin(), inputs.end());
      for (const Var& output : outputs) temporaries.erase(output);
    }
  }
}

}  // namespace tenon
