#ifndef TENON_TRANSFORMS_SCHEDULE_THREAD_PRIMITIVES_H_
#define TENON_TRANSFORMS_SCHEDULE_THREAD_PRIMITIVES_H_

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/threads.h"

namespace tenon {

// The steps of Schedule that concern a GPU's threads and memory.

absl::StatusOr<PrimFunc> BindLoop(const PrimFunc& func, const Var& var, ThreadAxis axis,
                                  bool strict_fp);
absl::StatusOr<PrimFunc> MakeBufferGlobal(const PrimFunc& func, const Buffer& buffer);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_THREAD_PRIMITIVES_H_
