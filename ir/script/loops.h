#ifndef TENON_IR_SCRIPT_LOOPS_H_
#define TENON_IR_SCRIPT_LOOPS_H_

#include "absl/status/status.h"
#include "tenon/ir/script/body_builder.h"
#include "tenon/ir/script/syntax.h"

namespace tenon::script {

// Reads the first line of a `for`, and makes the rest of the builder's suite its body.
absl::Status OpenLoops(const Syntax& stmt, BodyBuilder& builder);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_LOOPS_H_
