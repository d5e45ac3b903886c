#ifndef TENON_IR_SCRIPT_VALUES_BUILTINS_H_
#define TENON_IR_SCRIPT_VALUES_BUILTINS_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/script/values/value.h"

namespace tenon::script {

// Calls a function that gives a value: T.exp, T.float32, T.Buffer, len, math.sqrt, ...
absl::StatusOr<Value> CallBuiltin(const Arguments& call);

// The error for a call of a `T.` name that is unknown, or that gives no value.
absl::Status UnknownCall(const Arguments& call);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_BUILTINS_H_
