#ifndef TENON_IR_SCRIPT_STATEMENTS_SCOPED_CALLS_H_
#define TENON_IR_SCRIPT_STATEMENTS_SCOPED_CALLS_H_

#include <string_view>

#include "absl/status/status.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/statements/body_builder.h"

namespace tenon::script {

// Calls that act on the rest of their suite, or on the body of their `with`: allocations,
// T.attr, T.launch_thread, T.LetStmt, ... `callee` is the path of `call`.
bool IsScopedCall(std::string_view callee, const Syntax& call);

// `target` is absent if the result is not given a name.
absl::Status ReadScopedCall(const Syntax& call, const Syntax& target, BodyBuilder& builder);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_STATEMENTS_SCOPED_CALLS_H_
