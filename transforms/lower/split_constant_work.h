#ifndef TENON_TRANSFORMS_LOWER_SPLIT_CONSTANT_WORK_H_
#define TENON_TRANSFORMS_LOWER_SPLIT_CONSTANT_WORK_H_

#include "tenon/ir/function.h"

namespace tenon {

struct ConstantSplit {
  // Takes the constant arguments, and then the temporaries that it leaves for `run`.
  PrimFunc prepare;
  // Takes the arguments that it still needs, and then those temporaries.
  PrimFunc run;
  size_t prepared_count;
};

// Makes a function of its own of the work that is the same in every call.
//
//   def f(X, W constant, Y):          def prepare(W, P):
//     allocate P                        for k, j: P[k, j] = W[j, k]
//     for k, j: P[k, j] = W[j, k]  =>
//     ... X[i, k] * P[k, j] ...       def run(X, Y, P):
//                                       ... X[i, k] * P[k, j] ...
//
// Requires: flat buffers.
ConstantSplit SplitConstantWork(const PrimFunc& func);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_SPLIT_CONSTANT_WORK_H_
