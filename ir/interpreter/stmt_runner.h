#ifndef TENON_IR_INTERPRETER_STMT_RUNNER_H_
#define TENON_IR_INTERPRETER_STMT_RUNNER_H_

#include "absl/status/status.h"
#include "tenon/ir/interpreter/expr_runner.h"
#include "tenon/ir/stmt.h"

namespace tenon::interpreter {

// Runs a statement, and stops once `status`, which `exprs` writes to, holds an error.
//
// Requires: kernels as FormWorkgroups leaves them.
void RunStatement(const Stmt& stmt, ExprRunner& exprs, const absl::Status& status);

}  // namespace tenon::interpreter

#endif  // TENON_IR_INTERPRETER_STMT_RUNNER_H_
