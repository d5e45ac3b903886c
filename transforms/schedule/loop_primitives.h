#ifndef TENON_TRANSFORMS_SCHEDULE_LOOP_PRIMITIVES_H_
#define TENON_TRANSFORMS_SCHEDULE_LOOP_PRIMITIVES_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// What a split does when its factor does not divide the extent.
enum class Tail : uint8_t {
  kGuard,    // The inner loop keeps a constant extent, and its body is guarded.
  kShorten,  // The inner loop's last run is shorter, so it must stay inside the outer one.
  kRefuse,   // The split is refused unless the factor is proved to divide.
};

// A function after a step, and the loops that the step made.
struct WithLoops {
  PrimFunc func;
  std::vector<Var> loops;
};

// Schedule documents each of these.
absl::StatusOr<WithLoops> SplitLoop(const PrimFunc& func, const Var& var, int64_t factor,
                                    Tail tail);
absl::StatusOr<WithLoops> FuseLoops(const PrimFunc& func, const std::vector<Var>& vars);
absl::StatusOr<PrimFunc> ReorderLoops(const PrimFunc& func, const std::vector<Var>& order,
                                      bool strict_fp);
absl::StatusOr<PrimFunc> SetLoopKind(const PrimFunc& func, const Var& var, LoopKind kind,
                                     bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_LOOP_PRIMITIVES_H_
