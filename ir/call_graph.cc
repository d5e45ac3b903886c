#include "tenon/ir/call_graph.h"

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {

const PrimFunc* FindCallee(const Module& module, const Call& call) {
  if (call.callee != Intrinsic::kCallFunction && call.callee != Intrinsic::kCallExtern)
    return nullptr;
  const auto is_its_symbol = [&](const Annotation& attr) {
    const auto* symbol = std::get_if<std::string>(&attr.value.value);
    return attr.key == "global_symbol" && symbol != nullptr && *symbol == NameOf(call);
  };
  for (const PrimFunc& func : module.functions) {
    if (func.name == NameOf(call) ||
        (call.callee == Intrinsic::kCallExtern && absl::c_any_of(func.attrs, is_its_symbol)))
      return &func;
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
