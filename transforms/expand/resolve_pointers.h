#ifndef TENON_TRANSFORMS_EXPAND_RESOLVE_POINTERS_H_
#define TENON_TRANSFORMS_EXPAND_RESOLVE_POINTERS_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Traces each pointer back to the buffer that it points into, so that its accesses can be checked.
//
//   p = T.address_of(A[i, 0])
//   Row = T.decl_buffer(8, data=p)    =>    Row = T.decl_buffer(8, data=A.data, elem_offset=8 * i)
//
// A pointer parameter becomes a tensor with the layout of the first buffer that is declared on it.
//
// Ensures: no T.address_of or T.isnullptr is left, and a pointer moves only on its way to C.
absl::StatusOr<PrimFunc> ResolvePointers(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_EXPAND_RESOLVE_POINTERS_H_
