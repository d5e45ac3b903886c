#ifndef TENON_TRANSFORMS_LOWER_MARK_KERNELS_H_
#define TENON_TRANSFORMS_LOWER_MARK_KERNELS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Names each top-level loop nest for a profile, after the memory that it writes.
//
//   for i: B[i] = ...          mark "B"
//   for i: C[i] = ...    =>    for i: B[i] = ...
//                              mark "C"
//                              for i: C[i] = ...
//                              mark ""
//
// Requires: no blocks.
PrimFunc MarkKernels(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_MARK_KERNELS_H_
