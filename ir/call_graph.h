#ifndef TENON_IR_CALL_GRAPH_H_
#define TENON_IR_CALL_GRAPH_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// The function of the module that a kCallFunction names, or that a kCallExtern does by its name or
// its global_symbol. Else null.
const PrimFunc* FindCallee(const Module& module, const Call& call);

// `name`, and the names of all that it calls, directly or not, whether the module has them or not.
absl::flat_hash_set<std::string> FunctionsReachedFrom(const Module& module, std::string_view name);

}  // namespace tenon

#endif  // TENON_IR_CALL_GRAPH_H_
