#include "tenon/driver/read_script.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/well_formed.h"
#include "tenon/ir/call_graph.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/span.h"
#include "tenon/ir/visit.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/try.h"
#include "tenon/transforms/expand/expand.h"
#include "tenon/transforms/normalize/script_complete.h"

namespace tenon {
namespace {

// Goes on after an error, to report those of every function.
absl::Status UpdateEach(Module& module,
                        absl::FunctionRef<absl::StatusOr<PrimFunc>(const PrimFunc&)> update) {
  Findings errors;
  for (PrimFunc& func : module.functions) {
    absl::StatusOr<PrimFunc> updated = update(func);
    errors.Add(updated.status());
    if (updated.ok()) func = *std::move(updated);
  }
  return errors.status();
}

absl::StatusOr<Module> Read(std::string_view text, std::string_view name,
                            const Definitions& definitions, std::string_view only_function,
                            FreeNames free_names) {
  Module module = TENON_TRY(ParseScript(text, name, definitions, only_function));
  if (!only_function.empty()) {
    TENON_TRY(SelectFunction(module, only_function));
    const absl::flat_hash_set<std::string> needed = FunctionsReachedFrom(module, only_function);
    std::erase_if(module.functions,
                  [&](const PrimFunc& func) { return !needed.contains(func.name); });
  }
  TENON_TRY(UpdateEach(module, [&](const PrimFunc& parsed) -> absl::StatusOr<PrimFunc> {
    PrimFunc func = TENON_TRY(CompleteScript(parsed));
    TENON_TRY(CheckWellFormed(func, free_names));
    return func;
  }));
  return module;
}

absl::flat_hash_set<std::string> HelpersWithPointers(const Module& module) {
  absl::flat_hash_set<std::string> helpers;
  const auto is_pointer = [](const Param& param) {
    return !param.buffer && param.var.type() == kHandle;
  };
  for (const PrimFunc& func : module.functions) {
    ForEach<Call>(func.body, [&](const Call& call) {
      const PrimFunc* callee = FindCallee(module, call);
      if (callee != nullptr && callee != &func && absl::c_any_of(callee->params, is_pointer))
        helpers.insert(callee->name);
    });
  }
  return helpers.size() < module.functions.size() ? helpers : absl::flat_hash_set<std::string>();
}

}  // namespace

absl::StatusOr<Module> ReadScriptAsWritten(std::string_view text, std::string_view name,
                                           const Definitions& definitions,
                                           std::string_view only_function) {
  return Read(text, name, definitions, only_function, FreeNames::kAllowed);
}

absl::StatusOr<Module> ReadScript(std::string_view text, std::string_view name,
                                  const Definitions& definitions, std::string_view only_function) {
  const Module written =
      TENON_TRY(Read(text, name, definitions, only_function, FreeNames::kRefused));
  const absl::flat_hash_set<std::string> helpers = HelpersWithPointers(written);
  Module module = written;
  std::erase_if(module.functions, [&](const PrimFunc& func) {
    return only_function.empty() ? helpers.contains(func.name) : func.name != only_function;
  });
  TENON_TRY(UpdateEach(module, [&](const PrimFunc& func) -> absl::StatusOr<PrimFunc> {
    PrimFunc expanded = TENON_TRY(ExpandScript(func, written));
    if (expanded.body != func.body) TENON_TRY(CheckWellFormed(expanded));
    return expanded;
  }));
  return module;
}

absl::StatusOr<PrimFunc> SelectFunction(const Module& module, std::string_view name) {
  if (name.empty() && module.functions.size() == 1) return module.functions.front();
  std::vector<std::string_view> names;
  for (const PrimFunc& func : module.functions) {
    if (func.name == (name.empty() ? "main" : name)) return func;
    names.push_back(func.name);
  }
  return ErrorAt(Diagnostic::kBadUsage, {},
                 name.empty() ? "there are several functions, and none is 'main'"
                              : absl::StrCat("there is no function '", name, "'"),
                 absl::StrCat("choose with --func from: ", absl::StrJoin(names, ", ")));
}

}  // namespace tenon
