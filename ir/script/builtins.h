#ifndef TENON_IR_SCRIPT_BUILTINS_H_
#define TENON_IR_SCRIPT_BUILTINS_H_

#include <cstddef>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/value.h"
#include "tenon/ir/span.h"

namespace tenon::script {

// Calls a function that gives a value: T.exp, T.float32, T.Buffer, len, math.sqrt, ...
absl::StatusOr<Value> CallBuiltin(const Arguments& call);

// Describes a buffer from the arguments that T.Buffer, T.alloc_buffer,
// T.decl_buffer and T.match_buffer share, with `offset_factor` giving a fresh
// variable as its offset. It is a view if it has `data`.
absl::StatusOr<BufferNode> ReadBufferArguments(const Arguments& call);

// `A.vload(indices)` and `A.vstore(indices, ...)` subscript their buffer this way.
absl::StatusOr<Selection> SelectElements(const Buffer& buffer, const Tuple& indices,
                                         const Span& span);
absl::Status CheckRank(const Buffer& buffer, size_t count, const Span& span);
absl::StatusOr<Subscript> ToPoint(const Value& index);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_BUILTINS_H_
