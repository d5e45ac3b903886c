#ifndef TENON_TRANSFORMS_LOWER_INIT_H_
#define TENON_TRANSFORMS_LOWER_INIT_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/function.h"
#include "tenon/ir/reduction_nest.h"

namespace tenon {

// Moves each reduction's initializer ahead of its outermost reduction loop.
//
//   for k, i:                     for i: C[i] = 0
//     init: C[i] = 0        =>    for k, i:
//     C[i] += A[i, k]               C[i] += A[i, k]
//
// Where other statements in that loop touch the same memory, the initializer
// stays in place under a test for the first iteration.
//
// Ensures: no block has an initializer.
absl::StatusOr<PrimFunc> LowerInit(const PrimFunc& func);

// Refuses a reduction whose spatial points change from step to step.
absl::Status CheckSpatialLoops(const ReductionNest& nest);

// Whether the initializer can run before nest.outermost() to the same effect.
bool CanHoistInit(const ReductionNest& nest);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_LOWER_INIT_H_
