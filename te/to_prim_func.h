#ifndef TENON_TE_TO_PRIM_FUNC_H_
#define TENON_TE_TO_PRIM_FUNC_H_

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"

namespace tenon::te {

// An argument of a function: a Parameter or a Size, a tensor, or a buffer.
using Arg = std::variant<Value, Tensor, Buffer>;

// Keeps a tensor in a buffer of the caller's, which may have strides and an offset.
struct Binding {
  Tensor tensor;
  Buffer buffer;
};

// The attributes that speak of tensors. Each moves to the tensor's buffer.

// The subject is any output of an operation, and these apply to each of them.
inline constexpr std::string_view kDoubleBufferScope = "double_buffer_scope";
inline constexpr std::string_view kRollingBufferScope = "rolling_buffer_scope";
// The subject is a list of a buffer and a tensor, and the value a list with a start and an extent
// for each dimension. In the body, the buffer is that part of the tensor.
inline constexpr std::string_view kBufferBindScope = "buffer_bind_scope";
// The value is a list of a dimension, a factor and an offset, as for storage_align.
inline constexpr std::string_view kBufferDimAlign = "buffer_dim_align";
// Round the body of a loop. The value is how many iterations ahead.
inline constexpr std::string_view kPrefetchScope = "prefetch_scope";

// Makes a function of a body that still speaks of tensors.
//
//   realize B (scope "local"):            def f(A: T.Buffer(8)):
//     B(i) = A(i)                   =>      realize B = T.Buffer(8, scope="local"):
//                                             B[i] = A[i]
//
// Each tensor gets one buffer, with its name made unique. It must be an argument, or be used only
// inside its realize, or be one of `temporaries`, which are allocated first. The sizes in the
// arguments' layouts need not be arguments themselves.
//
// Ensures: a well-formed function with no producers, marked `from_legacy_te_schedule`.
absl::StatusOr<PrimFunc> ToPrimFunc(const std::vector<Arg>& args, const Stmt& body,
                                    const std::string& name = "main",
                                    const std::vector<Binding>& bindings = {},
                                    const std::vector<Tensor>& temporaries = {});

}  // namespace tenon::te

#endif  // TENON_TE_TO_PRIM_FUNC_H_
