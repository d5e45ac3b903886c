#ifndef TENON_IR_SCRIPT_VALUES_PYTHON_BUILTINS_H_
#define TENON_IR_SCRIPT_VALUES_PYTHON_BUILTINS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "tenon/ir/script/values/value.h"

namespace tenon::script {

// Python's own functions that a script can call on constants.
inline constexpr std::string_view kPythonFunctions[] = {
    "abs", "all", "any",   "bool",     "enumerate", "float", "int", "len",   "list",
    "max", "min", "range", "reversed", "round",     "str",   "sum", "tuple", "zip"};

// Calls one of kPythonFunctions, or a function of the math module.
absl::StatusOr<Value> CallPython(const Arguments& call);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_PYTHON_BUILTINS_H_
