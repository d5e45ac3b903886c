#ifndef TENON_TRANSFORMS_VECTOR_SHARE_LOADS_H_
#define TENON_TRANSFORMS_VECTOR_SHARE_LOADS_H_

#include "tenon/ir/stmt.h"

namespace tenon {

// In straight code, has strided or gathered vectors that read neighbouring elements share wider
// loads, from which shuffles take their lanes:
//
//   A[ramp(i + c, 3, 8)], c = 0..2       one load of 24 elements
//   A[ramp(i + c, n, 4)], c = 0..3       four rows, transposed in registers
//   A[4 * Index[0:8] + c], c = 0..3      eight rows, likewise
//
// Requires: flat buffers, int64 indices.
Stmt ShareLoads(const Stmt& stmt);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_SHARE_LOADS_H_
