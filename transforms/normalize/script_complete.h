#ifndef TENON_TRANSFORMS_NORMALIZE_SCRIPT_COMPLETE_H_
#define TENON_TRANSFORMS_NORMALIZE_SCRIPT_COMPLETE_H_

#include "absl/status/statusor.h"
#include "tenon/ir/function.h"

namespace tenon {

// Fills in what a script may leave out.
//
//   B = T.alloc_buffer(...)            with T.block("root"):
//   for i:                               B = T.alloc_buffer(...)
//     with T.block("B"):         =>      for i:
//       B[vi] = A[vi]                      with T.block("B"):
//                                            T.reads(A[vi]); T.writes(B[vi])
//
// Reads and writes are inferred independently, where unset. The root block is
// added when the function allocates at its top level, or has blocks and is not
// one block without axes; it declares no regions. A function that needs nothing
// comes back unchanged.
//
// Refuses an axis whose value is no integer, and inference past an opaque access.
absl::StatusOr<PrimFunc> CompleteScript(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_SCRIPT_COMPLETE_H_
