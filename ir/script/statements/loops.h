#ifndef TENON_IR_SCRIPT_STATEMENTS_LOOPS_H_
#define TENON_IR_SCRIPT_STATEMENTS_LOOPS_H_

#include "absl/status/status.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/statements/body_builder.h"

namespace tenon::script {

// Reads the first line of a `for`, and makes the rest of the builder's suite its body.
absl::Status OpenLoops(const Syntax& stmt, BodyBuilder& builder);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_STATEMENTS_LOOPS_H_
