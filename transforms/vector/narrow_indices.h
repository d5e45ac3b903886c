#ifndef TENON_TRANSFORMS_VECTOR_NARROW_INDICES_H_
#define TENON_TRANSFORMS_VECTOR_NARROW_INDICES_H_

#include "tenon/ir/function.h"

namespace tenon {

// Redoes int64 vector arithmetic in int32 where every step is proved to fit,
// which doubles the lanes in a register for masks and gathers.
//
//   ramp(i * 8, 1, 8) < broadcast(100)    =>    ramp(int32(i) * 8, 1, 8) < broadcast(100) in int32
//
// Scalars and contiguous indices stay wide: an address register holds 64 bits anyway. The
// exception is a division, which is much shorter without a sign and in 32 bits.
//
// Requires: int64 indices, no blocks.
PrimFunc NarrowIndices(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_NARROW_INDICES_H_
