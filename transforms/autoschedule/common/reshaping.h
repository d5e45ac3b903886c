#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_RESHAPING_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_RESHAPING_H_

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// A loop with fewer iterations spends much of its time in its last, partial vector.
inline constexpr int kShortLoop = 64;

// Ways to put a nest that let other rules take it. Each refuses a nest that it does not fit.

// Distributes every loop of the nest that allows it. Returns the outermost loops afterwards.
absl::StatusOr<std::vector<Var>> DistributeAll(Schedule& schedule, const Var& outermost);

// Fuses the innermost short loop that is no whole number of vectors with the loop round it, if that
// continues each access where the short one ends. Returns the new nest, or null.
std::optional<Nest> WithShortLoopFused(Schedule& schedule, const Nest& nest,
                                       const CpuConfig& config);

// Cuts a row into a loop for each arm of a chain of tests of its position, as in a concatenation.
// Returns the outermost loops afterwards.
absl::StatusOr<std::vector<Var>> SplitAtConditions(Schedule& schedule, const Nest& nest);

// Extends each loop whose range depends on another of the nest.
absl::Status MakeRectangular(Schedule& schedule, const Nest& nest);

// In a sum whose terms overlap, such as Y[2 * i + r] += X[i] * W[r], moves the short loops of such
// indices outermost, so that the others become independent. Returns the first of the others.
absl::StatusOr<Var> MoveOverlapsOut(Schedule& schedule, const Nest& nest);

// Gives each iteration of a short loop its own code, if its variable is an amount by which indices
// are shifted, as in the stages of an FFT. Returns the outermost loops afterwards.
absl::StatusOr<std::vector<Var>> SpellOutShifts(Schedule& schedule, const Nest& nest);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_RESHAPING_H_
