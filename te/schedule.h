#ifndef TENON_TE_SCHEDULE_H_
#define TENON_TE_SCHEDULE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/te/axis.h"
#include "tenon/te/compute.h"
#include "tenon/te/tensor.h"
#include "tenon/te/value.h"
#include "tenon/transforms/schedule/primitives/intrinsic.h"

namespace tenon::te {

struct Operation;
class Plan;
struct StagePlan;
struct LoopPlan;

// How one operation is computed. A step is only recorded, and te::Lower does them all, with the
// checks that any schedule gets. After a mistake, steps do nothing, and Schedule::status() reports
// the mistake. docs/te.md says what each step does to the loops.
class Stage {
 public:
  // The formula's axes, whatever has been done to them. A scan's one axis is its time.
  Items<Axis> axes() const;
  Items<Axis> reduce_axes() const;
  // The same, for `auto [i, j] = s[C].axes<2>()`.
  template <size_t kCount>
  std::array<Axis, kCount> axes() const {
    return internal::ToArray<kCount>(Exactly(kCount, axes(), "spatial"));
  }
  template <size_t kCount>
  std::array<Axis, kCount> reduce_axes() const {
    return internal::ToArray<kCount>(Exactly(kCount, reduce_axes(), "reduction"));
  }
  // Its loops as they are now, outermost first.
  Items<Axis> loops() const;

  // Loops.

  // Both return the outer and the inner loop. Split fixes the inner extent, SplitInto the outer.
  std::array<Axis, 2> Split(const Axis& axis, int64_t factor);
  std::array<Axis, 2> SplitInto(const Axis& axis, int64_t parts);
  Axis Fuse(const Axes& axes);
  // Returns the outer loops of `x` and `y` and then their inner ones, which is their new order.
  std::array<Axis, 4> Tile(const Axis& x, const Axis& y, int64_t x_factor, int64_t y_factor);
  // Loops that are not listed keep their places.
  Stage Reorder(const Axes& order);

  Stage Parallel(const Axis& axis);
  Stage Vectorize(const Axis& axis);
  Stage Unroll(const Axis& axis);
  // To "blockIdx.x", "threadIdx.y", "vthread.x" and the like.
  Stage Bind(const Axis& axis, std::string_view thread);
  // Replaces the loops from `axis` inward. A reduction's initial value is stored apart.
  Stage Tensorize(const Axis& axis, const TensorIntrinsic& intrinsic);
  // Has a CPU fetch what the iteration `distance` ahead uses of a tensor.
  Stage Prefetch(const Tensor& tensor, const Axis& axis, int64_t distance);
  // "auto_unroll_max_step" unrolls the innermost loops, out to `axis` at most, that run no more
  // than `value` times in all. "independent" vouches for the loop. Others become annotations.
  Stage Pragma(const Axis& axis, const std::string& key, int64_t value = 1);

  // Where it is computed.

  // In each iteration of a loop of a stage that uses it, just the part that the iteration reads.
  Stage ComputeAt(const Stage& parent, const Axis& axis);
  Stage ComputeInline();
  // On its own, which is the default.
  Stage ComputeRoot();

  // Its memory.

  Stage SetScope(const std::string& scope);
  // Stores only the elements where `predicate` holds. This one step changes the result.
  Stage SetStorePredicate(const Value& predicate);
  // Makes the stride of that dimension `offset` more than a multiple of `factor`.
  Stage StorageAlign(const Axis& axis, int64_t factor, int64_t offset);
  // These two are for a stage that is computed at a serial loop.
  Stage DoubleBuffer();
  Stage RollingBuffer();

 private:
  friend class Schedule;

  Stage(std::shared_ptr<Plan> plan, StagePlan& stage) : plan_(std::move(plan)), stage_(&stage) {}

  // Does a step unless there has been a mistake, and records the step's own error in the plan.
  Stage Do(absl::FunctionRef<absl::Status()> step);
  Stage Mark(const Axis& axis, absl::FunctionRef<absl::Status(LoopPlan&)> step);
  Stage SetKind(const Axis& axis, LoopKind kind, std::string_view thread = "");
  std::array<Axis, 2> Split(const Axis& axis, int64_t factor, bool is_outer_fixed);
  Axes Exactly(size_t count, Axes axes, std::string_view kind) const;

  std::shared_ptr<Plan> plan_;
  StagePlan* stage_;
};

// How a graph of tensors is computed. What it leaves unsaid, the automatic schedule decides.
//
//   Schedule s;
//   auto [i, j] = s[C].axes<2>();
//   auto [outer, inner] = s[C].Split(j, 8);
//   s[C].Parallel(i).Vectorize(inner);
//
// The tensors themselves never change, so one graph can have many schedules.
class Schedule {
 public:
  Schedule();
  Schedule(Schedule&&) = default;
  Schedule& operator=(Schedule&&) = default;

  Stage operator[](const Tensor& tensor);

  // These add a stage. For an operation with several outputs, they return the one that matches
  // `tensor`.

  // A copy of `tensor`, which `readers` read in its place.
  Tensor CacheRead(const Tensor& tensor, const std::string& scope, const Tensors& readers);
  // A stage that takes over the formula and its reduction axes. `tensor` becomes its copy.
  Tensor CacheWrite(const Tensor& tensor, const std::string& scope);
  // A partial result for each value of a reduction loop, which is its dimension `dimension`.
  // `tensor` then reduces over just that loop. The reducer must be associative and commutative,
  // which is tested on samples but not proved.
  Tensor RFactor(const Tensor& tensor, const Axis& axis, int dimension = 0);

  // The first mistake so far.
  const absl::Status& status() const;

 private:
  friend const Plan& PlanOf(const Schedule& schedule) { return *schedule.plan_; }

  Tensor Add(const Tensor& tensor, size_t output,
             absl::FunctionRef<absl::StatusOr<std::shared_ptr<const Operation>>(StagePlan&)> step);

  std::shared_ptr<Plan> plan_;
};

}  // namespace tenon::te

#endif  // TENON_TE_SCHEDULE_H_
