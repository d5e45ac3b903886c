#ifndef TENON_TRANSFORMS_SUMS_LEVEL_SUMS_H_
#define TENON_TRANSFORMS_SUMS_LEVEL_SUMS_H_

#include "tenon/ir/function.h"

namespace tenon {

// Cuts each long float sum into runs, so that its error does not grow with its length. Between runs
// the accumulator hands its value to a higher level, and keeps just what that could not hold:
//
//                              H = -0
//                              for run in ceil(n / 64):
//                                if run > 0:
//   for k in n:                    total = H + S
//     S += A[k]          =>        S = S - (total - H)
//                                  H = total
//                                for k in the run: S += A[k]
//                              S = H + S
//
// The loop's own statements do not change, so this works on whatever a schedule has left.
//
// Requires: int64 indices, no blocks, and threads that are lowered.
PrimFunc LevelSums(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SUMS_LEVEL_SUMS_H_
