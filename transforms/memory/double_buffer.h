#ifndef TENON_TRANSFORMS_MEMORY_DOUBLE_BUFFER_H_
#define TENON_TRANSFORMS_MEMORY_DOUBLE_BUFFER_H_

#include <cstddef>
#include <optional>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Has each iteration fetch the next one's tile of a temporary that is to be double-buffered.
//
//   for k in n:              allocate S[2, 8]
//     allocate S[8]          if 0 < n: S[0, :] = A[0, :]
//     S[:] = A[k, :]   =>    for k in n:
//     use(S)                   if k + 1 < n: S[(k + 1) % 2, :] = A[k + 1, :]
//                              use(S[k % 2])
//
// In a kernel the fetch comes last and needs no branch, and LoadEarly later starts its loads at the
// top.
//
// Requires: int64 indices, no blocks.
absl::StatusOr<PrimFunc> DoubleBuffers(const PrimFunc& func);

// The position in a serial loop's body of the one statement that fills `buffer`, a temporary of
// that body. Null unless that statement could run an iteration early.
std::optional<size_t> FindPrefetchableFill(const For& loop, const Buffer& buffer);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_MEMORY_DOUBLE_BUFFER_H_
