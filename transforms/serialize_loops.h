#ifndef TENON_TRANSFORMS_SERIALIZE_LOOPS_H_
#define TENON_TRANSFORMS_SERIALIZE_LOOPS_H_

#include <string>
#include <vector>

#include "tenon/ir/function.h"

namespace tenon {

// Makes serial each parallel or vectorized loop whose iterations are not proved
// independent, and appends a warning that names two accesses. A reduction to one
// element may stay vectorized. Thread-bound loops become serial without a word.
//
//   for i in parallel(n):            for i in range(n):
//     A[i + 1] = A[i]         =>       A[i + 1] = A[i]
//
// Requires: int64 indices, no matched buffers.
// Ensures: later passes can trust each loop's kind.
PrimFunc SerializeUnprovedLoops(const PrimFunc& func, bool strict_fp,
                                std::vector<std::string>& warnings);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SERIALIZE_LOOPS_H_
