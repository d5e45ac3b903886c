#ifndef TENON_IR_SCRIPT_VALUES_OPERATORS_H_
#define TENON_IR_SCRIPT_VALUES_OPERATORS_H_

#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon::script {

// Python's operators on a script's values, with the script's typing rules.

// `op` is as written: "+", "<=", "and", ...
absl::StatusOr<Value> ApplyBinary(std::string_view op, const Value& a, const Value& b,
                                  const Span& span);
absl::StatusOr<Value> ApplyUnary(std::string_view op, const Value& a, const Span& span);

// The type in which two scalars meet. A float beats an integer. Integers of under 32 bits that
// differ in sign meet in a signed type that holds both. Otherwise the wider type wins, then the
// unsigned one.
DataType Promote(DataType a, DataType b);
// Converts both to that type. A scalar broadcasts to a vector.
absl::StatusOr<std::pair<Expr, Expr>> Unify(const Value& a, const Value& b, const Span& span);

// These never fold, so that printed IR reads back as it was.
absl::StatusOr<Expr> MakeBinary(BinaryOp op, const Value& a, const Value& b, const Span& span);
// Requires: a signature other than kOther, and as many operands as it takes.
absl::StatusOr<Expr> MakeIntrinsic(Intrinsic intrinsic, const Tuple& operands, const Span& span);
// A Select, or if `lazy` an if_then_else.
absl::StatusOr<Expr> MakeChoice(bool lazy, const Value& condition, const Value& if_true,
                                const Value& if_false, const Span& span);

absl::StatusOr<Range> MakeRange(const Value& start, const Value& stop, const Span& span);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_OPERATORS_H_
