#ifndef TENON_IR_SCRIPT_VALUES_BUFFERS_H_
#define TENON_IR_SCRIPT_VALUES_BUFFERS_H_

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/script/values/value.h"
#include "tenon/ir/span.h"

namespace tenon::script {

// How a script describes a buffer, subscripts it, and asks about it.

// Reads the arguments that T.Buffer, T.alloc_buffer, T.decl_buffer and T.match_buffer share. In a
// match, `offset_factor` makes the offset a fresh variable. With `data`, the buffer is a view.
absl::StatusOr<BufferNode> ReadBufferArguments(const Arguments& call);

absl::Status CheckRank(const Buffer& buffer, size_t count, const Span& span);
absl::StatusOr<Subscript> ToPoint(const Value& index);
absl::StatusOr<Selection> SelectElements(const Buffer& buffer, const Tuple& indices,
                                         const Span& span);
// A mask with the lanes of the access, or null for None or True.
absl::StatusOr<Expr> ToMask(const Value& value, int lanes);

// A view of a selection, with a dimension for each slice.
BufferNode ViewOf(const Selection& selection, const Span& span);

// Such as `A.shape`.
absl::StatusOr<Value> MemberOf(const Buffer& buffer, std::string_view name, const Span& span);
// Such as `A.vload(...)`; `call.callee` is the method's name.
absl::StatusOr<Value> CallMethod(const Buffer& buffer, const Arguments& call);

}  // namespace tenon::script

#endif  // TENON_IR_SCRIPT_VALUES_BUFFERS_H_
