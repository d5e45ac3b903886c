#ifndef TENON_IR_SCRIPT_STATEMENTS_SIGNATURE_H_
#define TENON_IR_SCRIPT_STATEMENTS_SIGNATURE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/function.h"
#include "tenon/ir/script/python/syntax.h"
#include "tenon/ir/script/statements/body_builder.h"
#include "tenon/ir/script/values/evaluator.h"
#include "tenon/ir/script/values/value.h"

namespace tenon::script {

// Reads the parameters of a @T.prim_func, and names them in the builder's present suite.
absl::StatusOr<std::vector<Param>> ReadParameters(const Syntax& definition, BodyBuilder& builder);

// The type after `->`. Nothing if there is none.
absl::StatusOr<std::optional<DataType>> ReadResultType(const Syntax& definition,
                                                       Evaluator& evaluator);

// What a caller can know of a function before it is read.
Callee SignatureOf(const Syntax& definition, std::string name, Evaluator& evaluator);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_STATEMENTS_SIGNATURE_H_
