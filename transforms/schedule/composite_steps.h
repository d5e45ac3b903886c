#ifndef TENON_TRANSFORMS_SCHEDULE_COMPOSITE_STEPS_H_
#define TENON_TRANSFORMS_SCHEDULE_COMPOSITE_STEPS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon {

// Steps of TVM's that are a few of Schedule's in a row, and that its text records as those. One
// that is refused may have taken its first parts, so callers that go on wrap it in Schedule::Try.

// Caches a buffer for each iteration of `loop`, and returns the block that copies.
absl::StatusOr<std::string> CacheAt(Schedule& schedule, const std::string& block,
                                    const Buffer& buffer, Direction direction,
                                    const std::string& scope, const Var& loop);

// Caches a buffer at the indices `to`, which are in terms of `from`, one for each axis of the
// block.
absl::StatusOr<std::string> CacheReindexed(Schedule& schedule, const std::string& block,
                                           const Buffer& buffer, const std::string& scope,
                                           const std::vector<Var>& from,
                                           const std::vector<Expr>& to);

// Runs the epilogue on each part of the reduction's result as soon as that is complete.
absl::Status FuseReductionEpilogue(Schedule& schedule, const std::string& reduction,
                                   const std::string& epilogue);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMPOSITE_STEPS_H_
