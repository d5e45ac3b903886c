#ifndef TENON_IR_SCRIPT_FUNCTION_READER_H_
#define TENON_IR_SCRIPT_FUNCTION_READER_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/evaluator.h"
#include "tenon/ir/script/syntax.h"
#include "tenon/ir/script/value.h"

namespace tenon::script {

// Reads a `def` under @T.prim_func. Regions that it leaves out stay unset.
absl::StatusOr<PrimFunc> ReadFunction(const Syntax& definition, Evaluator& evaluator);

// Calls `bind` for each name in `target`, a name or a tuple, with its part of `value`.
absl::Status Unpack(const Syntax& target, const Value& value, const Evaluator& evaluator,
                    absl::FunctionRef<absl::Status(const Syntax& name, const Value& part)> bind);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_FUNCTION_READER_H_
