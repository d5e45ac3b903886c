#ifndef TENON_IR_SCRIPT_STATEMENTS_FUNCTION_READER_H_
#define TENON_IR_SCRIPT_STATEMENTS_FUNCTION_READER_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/statements/dialect.h"
#include "tenon/ir/script/values/evaluator.h"

namespace tenon::script {

inline constexpr size_t kMaxErrors = 20;

// Reads a `def` under @T.prim_func. Regions that it leaves out stay unset. It goes on after a
// mistake, and its error has up to kMaxErrors of them.
absl::StatusOr<PrimFunc> ReadFunction(const Syntax& definition, Dialect dialect,
                                      Evaluator& evaluator);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_STATEMENTS_FUNCTION_READER_H_
