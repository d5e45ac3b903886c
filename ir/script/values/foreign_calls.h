#ifndef TENON_IR_SCRIPT_VALUES_FOREIGN_CALLS_H_
#define TENON_IR_SCRIPT_VALUES_FOREIGN_CALLS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenon/ir/script/values/value.h"

namespace tenon::script {

// Pointers, calls of C, and the calls by which threads talk to each other.
absl::Span<const Builtin> ForeignCalls();

// Whether a name belongs to TVM's own runtime or to one vendor's hardware.
bool IsOpaque(std::string_view path);
absl::StatusOr<Value> CallOpaque(const Arguments& call);

absl::StatusOr<Value> CallFunction(const Callee& callee, const Arguments& call);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_FOREIGN_CALLS_H_
