#ifndef TENON_TRANSFORMS_SERIALIZE_LOOPS_H_
#define TENON_TRANSFORMS_SERIALIZE_LOOPS_H_

#include <string>
#include <vector>

#include "tenon/ir/function.h"

namespace tenon {

// Makes serial each parallel or vectorized loop whose iterations are not proved
// independent, and appends a warning that names two accesses. A reduction to one
// element may stay vectorized. A loop that is bound to an unknown axis becomes serial too.
//
//   for i in parallel(n):            for i in range(n):
//     A[i + 1] = A[i]         =>       A[i + 1] = A[i]
//
// Requires: int64 indices, no matched buffers.
// Ensures: later passes can trust each loop's kind.
PrimFunc SerializeUnprovedLoops(const PrimFunc& func, bool strict_fp,
                                std::vector<std::string>& warnings);

// For a GPU: drops the kinds of the loops outside kernels, which speak of a CPU.
PrimFunc SerializeHostLoops(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SERIALIZE_LOOPS_H_
