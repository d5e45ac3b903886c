#ifndef TENON_TRANSFORMS_LOWER_MARK_KERNELS_H_
#define TENON_TRANSFORMS_LOWER_MARK_KERNELS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Names each top-level loop nest for a profile, after the stages of `source` that run in it. Those
// are the buffers that it writes, and the ones whose formulas have been inlined into them.
//
//   for i: B[i] = ...          mark "B"
//   for i: C[i] = ...    =>    for i: B[i] = ...
//                              mark "T, C"
//                              for i: C[i] = ...
//                              mark ""
//
// Requires: no blocks.
PrimFunc MarkKernels(const PrimFunc& func, const PrimFunc& source);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_MARK_KERNELS_H_
