#ifndef TENON_TRANSFORMS_LOWER_WIDEN_OFFSETS_H_
#define TENON_TRANSFORMS_LOWER_WIDEN_OFFSETS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Adds the constant of an index that comes from data after widening it, so that neighbours in a
// table show as such. The narrow sum cannot have wrapped, since it is in bounds.
//
//   A[int64(I[i] + 1)]    =>    A[int64(I[i]) + 1]
//
// Requires: int64 indices that are checked.
PrimFunc WidenOffsets(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_WIDEN_OFFSETS_H_
