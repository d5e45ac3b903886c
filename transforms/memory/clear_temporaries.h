#ifndef TENON_TRANSFORMS_MEMORY_CLEAR_TEMPORARIES_H_
#define TENON_TRANSFORMS_MEMORY_CLEAR_TEMPORARIES_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// Keeps a call from seeing what an earlier one left in a temporary, in two steps round the
// schedule. The proof is easiest on the function as it was written, and a loop that clears would be
// in a schedule's way.

// Refuses a read that surely comes before any write, and a temporary of too many elements. Sets
// `needs_clearing` on each temporary that may be read before it is written.
//
// Requires: int64 indices, no matched buffers.
absl::StatusOr<PrimFunc> CheckTemporaries(const PrimFunc& func);

// Refuses a temporary whose fixed shape has too many elements.
absl::Status CheckLength(const Buffer& buffer);

// Fills each temporary that has `needs_clearing` with zeros, where it is allocated.
//
//   allocate S[n]      =>    allocate S[n]
//                            for i in n: S[i] = 0
//
// Requires: flat buffers. On a GPU, shared memory is allocated at the top of its kernel.
PrimFunc ClearTemporaries(const PrimFunc& func, bool on_gpu);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_CLEAR_TEMPORARIES_H_
