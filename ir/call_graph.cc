#include "tenon/ir/call_graph.h"

#include <vector>

#include "tenon/ir/attributes.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/visit.h"

namespace tenon {

const PrimFunc* FindCallee(const Module& module, const Call& call) {
  if (call.callee != Intrinsic::kCallFunction && call.callee != Intrinsic::kCallExtern)
    return nullptr;
  for (const PrimFunc& func : module.functions) {
    const std::string* symbol =
        call.callee == Intrinsic::kCallExtern ? GlobalSymbolOf(func) : nullptr;
    if (func.name == NameOf(call) || (symbol != nullptr && *symbol == NameOf(call))) return &func;
  }
  return nullptr;
}

absl::flat_hash_set<std::string> FunctionsReachedFrom(const Module& module, std::string_view name) {
  absl::flat_hash_set<std::string> reached = {std::string(name)};
  std::vector<const PrimFunc*> pending;
  for (const PrimFunc& func : module.functions) {
    if (func.name == name) pending.push_back(&func);
  }
  while (!pending.empty()) {
    const PrimFunc& caller = *pending.back();
    pending.pop_back();
    ForEach<Call>(caller.body, [&](const Call& call) {
      const PrimFunc* callee = FindCallee(module, call);
      if (callee != nullptr && reached.insert(callee->name).second) pending.push_back(callee);
      if (call.callee == Intrinsic::kCallFunction) reached.insert(NameOf(call));
    });
  }
  return reached;
}

}  // namespace tenon
