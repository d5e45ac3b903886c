#ifndef TENON_TE_LOOP_NEST_H_
#define TENON_TE_LOOP_NEST_H_

#include <array>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/te/axis.h"

namespace tenon::te {

// A stage's loops, and the splits, fusions and reorderings that lead to them from its formula's
// axes. An error has the axis as its place.
class LoopNest {
 public:
  struct SplitStep {
    Axis whole;
    Axis outer;
    Axis inner;
    int64_t factor;
    bool is_outer_fixed;  // The factor is the outer loop's extent, and not the inner one's.
  };
  struct FuseStep {
    Axes parts;
    Axis fused;
  };
  struct ReorderStep {
    Axes order;
    Axes before;  // All the loops, so that ReplaceReduction can restate the step with fewer.
    Axes after;
  };
  using Step = std::variant<SplitStep, FuseStep, ReorderStep>;

  explicit LoopNest(Axes roots = {}) : roots_(roots), loops_(std::move(roots)) {}

  const Axes& roots() const { return roots_; }
  // Outermost first.
  const Axes& loops() const { return loops_; }
  const std::vector<Step>& steps() const { return steps_; }

  // Where the axis is among the loops.
  absl::StatusOr<size_t> Find(const Axis& axis) const;

  absl::StatusOr<std::array<Axis, 2>> Split(const Axis& axis, int64_t factor, bool is_outer_fixed);
  absl::StatusOr<Axis> Fuse(const Axes& parts);
  absl::Status Reorder(const Axes& order);
  // Forgets the reduction's loops and what was done to them, and puts `axes` innermost.
  void ReplaceReduction(const Axes& axes);

  // The roots' values in terms of the loops, and the guard that skips the tails of splits.
  struct Point {
    VarMap values;
    Expr guard;
  };
  Point ReductionFromLoops() const;
  // The value of each axis that a step made, in terms of the roots.
  VarMap LoopsFromRoots() const;

 private:
  Axes roots_;
  Axes loops_;
  std::vector<Step> steps_;
};

}  // namespace tenon::te

#endif  // TENON_TE_LOOP_NEST_H_
