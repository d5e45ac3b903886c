#ifndef TENON_IR_SCRIPT_VALUES_NUMBER_AND_STRING_LITERALS_H_
#define TENON_IR_SCRIPT_VALUES_NUMBER_AND_STRING_LITERALS_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tenon/ir/scalar.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"

namespace tenon::script {

// The values of Python's number and string tokens.

absl::StatusOr<Value> ReadNumber(std::string_view token, const Span& span);

// `fill` gives the value of each `{expression}` of an f-string.
absl::StatusOr<Value> ReadString(std::string_view token, const Span& span,
                                 absl::FunctionRef<absl::StatusOr<Value>(std::string_view)> fill);

// Python's str() of a number or a string.
absl::StatusOr<std::string> PythonStr(const Value& value);

// A float given as text, such as "inf".
absl::StatusOr<Scalar> ParseFloat(const Value& text);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_NUMBER_AND_STRING_LITERALS_H_
