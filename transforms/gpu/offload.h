#ifndef TENON_TRANSFORMS_GPU_OFFLOAD_H_
#define TENON_TRANSFORMS_GPU_OFFLOAD_H_

#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Moves what the host would write into kernels of one thread.
//
//   S[()] = 0                          for t in threadIdx.x(1):
//   for i: S[()] += A[i]        =>       S[()] = 0
//   for tx in threadIdx.x: ...           for i: S[()] += A[i]
//                                      for tx in threadIdx.x: ...
//
// The host keeps allocations, and the lets, branches and loops around kernels. Those may still read
// memory.
//
// Requires: no blocks.
PrimFunc OffloadSerialCode(const PrimFunc& func);

// Whether the host can work out, before `stmt` runs, the size of all that it allocates.
bool HasFixedAllocations(const Stmt& stmt);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_GPU_OFFLOAD_H_
