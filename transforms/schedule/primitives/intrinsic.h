#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_INTRINSIC_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_INTRINSIC_H_

#include "absl/status/status.h"
#include "tenon/ir/function.h"

namespace tenon {

// Code that is to stand in for a loop nest. Both are completed functions of the same buffers, whose
// shapes are constant.
struct TensorIntrinsic {
  PrimFunc description;  // One store in a perfect nest: what a nest must be to match.
  PrimFunc implementation;
};

// Proves that the implementation stays inside its buffers and touches none that the description
// does not. That both compute the same is not proved but tested, in the interpreter, on random
// inputs.
//
// Requires: int64 indices, no matched buffers.
absl::Status CheckIntrinsic(const TensorIntrinsic& intrinsic, bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_INTRINSIC_H_
