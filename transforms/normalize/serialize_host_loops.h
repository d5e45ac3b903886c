#ifndef TENON_TRANSFORMS_NORMALIZE_SERIALIZE_HOST_LOOPS_H_
#define TENON_TRANSFORMS_NORMALIZE_SERIALIZE_HOST_LOOPS_H_

#include "tenon/ir/function.h"

namespace tenon {

// For a GPU: makes the loops outside kernels serial, since their kinds are meant for a CPU.
//
//   for i in parallel(n): A[i] = 0    =>    for i in range(n): A[i] = 0
PrimFunc SerializeHostLoops(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_NORMALIZE_SERIALIZE_HOST_LOOPS_H_
