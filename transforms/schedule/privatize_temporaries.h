#ifndef TENON_TRANSFORMS_SCHEDULE_PRIVATIZE_TEMPORARIES_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIVATIZE_TEMPORARIES_H_

#include "tenon/ir/function.h"

namespace tenon {

// Gives each iteration of a parallel loop its own copy of a temporary on which they would race, if
// it reads only what it wrote there itself. TVM's compute_at leaves such functions.
//
//   allocate S[9]                       parallel i:
//   parallel i:                           allocate S[9]
//     for j in 2: S[i + j] = ...   =>     for j in 2: S[i + j] = ...
//     B[i] = S[i] + S[i + 1]              B[i] = S[i] + S[i + 1]
//
// Requires: int64 indices, no matched buffers.
PrimFunc PrivatizeTemporaries(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIVATIZE_TEMPORARIES_H_
