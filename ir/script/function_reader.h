#ifndef TENON_IR_SCRIPT_FUNCTION_READER_H_
#define TENON_IR_SCRIPT_FUNCTION_READER_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/evaluator.h"
#include "tenon/ir/script/syntax.h"

namespace tenon::script {

// Reads a `def` under @T.prim_func. Regions that it leaves out stay unset.
absl::StatusOr<PrimFunc> ReadFunction(const Syntax& definition, Evaluator& evaluator);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_FUNCTION_READER_H_
