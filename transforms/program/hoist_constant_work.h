#ifndef TENON_TRANSFORMS_PROGRAM_HOIST_CONSTANT_WORK_H_
#define TENON_TRANSFORMS_PROGRAM_HOIST_CONSTANT_WORK_H_

#include "tenon/ir/program.h"

namespace tenon {

// Takes out of each kernel the work that is the same in every call, such as the packing that its
// schedule has added. That becomes a constant kernel, which is called just before.
//
//   def f(X, W constant, Y):          def prepare(W, P):
//     allocate P                        for k, j: P[k, j] = W[j, k]
//     for k, j: P[k, j] = W[j, k]  =>
//     ... X[i, k] * P[k, j] ...       def f(X, Y, P):
//                                       ... X[i, k] * P[k, j] ...
//
// Requires: the kernels that are not constant are lowered.
Program HoistConstantWork(Program program);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_HOIST_CONSTANT_WORK_H_
