#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_DISTRIBUTE_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_DISTRIBUTE_H_

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/transforms/schedule/primitives/loops.h"

namespace tenon {

// The steps that give a loop's statements or iterations their own copies: distribute and privatize.
absl::StatusOr<WithLoops> DistributeLoop(const PrimFunc& func, const Var& var);
absl::StatusOr<PrimFunc> PrivatizeBuffer(const PrimFunc& func, const Buffer& buffer,
                                         const Var& loop);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_DISTRIBUTE_H_
