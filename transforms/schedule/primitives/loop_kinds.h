#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_LOOP_KINDS_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_LOOP_KINDS_H_

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"

namespace tenon {

// The steps that say how a loop's iterations run: parallel, vectorize, unroll, serialize and bind.

absl::StatusOr<PrimFunc> SetLoopKind(const PrimFunc& func, const Var& var, LoopKind kind,
                                     bool strict_fp);
absl::StatusOr<PrimFunc> BindLoop(const PrimFunc& func, const Var& var, ThreadAxis axis,
                                  bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_LOOP_KINDS_H_
