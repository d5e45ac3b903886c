#ifndef TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_LOOPS_H_
#define TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_LOOPS_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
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

// One factor may be left open, to make up the rest of the extent.
using Factors = std::vector<std::optional<int64_t>>;
absl::Status CheckFactors(std::string_view verb, const For& loop, const Factors& factors);

// A function after a step, and the loops that the step made.
struct WithLoops {
  PrimFunc func;
  std::vector<Var> loops;
};

// The steps that reshape a perfect nest: split, fuse and reorder.
absl::StatusOr<WithLoops> SplitLoop(const PrimFunc& func, const Var& var, const Factors& factors,
                                    Tail tail);
absl::StatusOr<WithLoops> FuseLoops(const PrimFunc& func, const std::vector<Var>& vars);
absl::StatusOr<PrimFunc> ReorderLoops(const PrimFunc& func, const std::vector<Var>& order,
                                      bool strict_fp);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PRIMITIVES_LOOPS_H_
