#include "tenon/te/schedule.h"

#include <optional>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/support/try.h"
#include "tenon/te/graph_steps.h"
#include "tenon/te/operation.h"
#include "tenon/te/plan.h"

namespace tenon::te {
namespace {

// Splitting or fusing a loop would lose what has been asked of it.
absl::Status CheckUnmarked(const StagePlan& stage, const Axes& axes, std::string_view verb) {
  for (const Axis& axis : axes) {
    if (absl::c_any_of(stage.loops,
                       [&](const LoopPlan& loop) { return loop.axis.var() == axis.var(); }))
      return AxisError(axis, absl::StrCat("cannot ", verb, " it: it is scheduled already"));
  }
  return absl::OkStatus();
}

absl::Status CheckHasFormula(const StagePlan& stage, std::string_view verb) {
  return stage.formula ? absl::OkStatus()
                       : Refusal("cannot ", verb, " it: it does not come from Compute");
}

Axes OfKind(Axes axes, bool is_reduction) {
  std::erase_if(axes, [&](const Axis& axis) { return axis.is_reduction() != is_reduction; });
  return axes;
}

}  // namespace

Stage Stage::Do(absl::FunctionRef<absl::Status()> step) {
  if (!plan_->status.ok()) return *this;
  const Operation& operation = *stage_->operation;
  const absl::Status status = std::holds_alternative<Input>(operation.kind)
                                  ? Refusal("a placeholder is not computed, and has no schedule")
                                  : step();
  if (!status.ok()) plan_->status = StageError(operation.name, status);
  stage_->is_scheduled = true;
  return *this;
}

Stage Stage::Mark(const Axis& axis, absl::FunctionRef<absl::Status(LoopPlan&)> step) {
  return Do([&]() -> absl::Status {
    TENON_TRY(stage_->nest.Find(axis));
    const auto found = absl::c_find_if(
        stage_->loops, [&](const LoopPlan& loop) { return loop.axis.var() == axis.var(); });
    return step(found != stage_->loops.end() ? *found : stage_->loops.emplace_back(LoopPlan{axis}));
  });
}

Items<Axis> Stage::axes() const {
  return {OfKind(stage_->nest.roots(), /*is_reduction=*/false), Axis()};
}
Items<Axis> Stage::reduce_axes() const {
  return {OfKind(stage_->nest.roots(), /*is_reduction=*/true), Axis()};
}
Items<Axis> Stage::loops() const { return {stage_->nest.loops(), Axis()}; }

Axes Stage::Exactly(size_t count, Axes axes, std::string_view kind) const {
  if (axes.size() != count)
    plan_->status.Update(
        StageError(stage_->operation->name,
                   absl::StrCat("it has ", axes.size(), " ", kind, " axes, not ", count)));
  return axes;
}

std::array<Axis, 2> Stage::Split(const Axis& axis, int64_t factor, bool is_outer_fixed) {
  std::array<Axis, 2> parts;
  Do([&]() -> absl::Status {
    TENON_TRY(CheckUnmarked(*stage_, axis, "split"));
    parts = TENON_TRY(stage_->nest.Split(axis, factor, is_outer_fixed));
    return absl::OkStatus();
  });
  return parts;
}

std::array<Axis, 2> Stage::Split(const Axis& axis, int64_t factor) {
  return Split(axis, factor, /*is_outer_fixed=*/false);
}
std::array<Axis, 2> Stage::SplitInto(const Axis& axis, int64_t parts) {
  return Split(axis, parts, /*is_outer_fixed=*/true);
}

Axis Stage::Fuse(const Axes& axes) {
  Axis fused;
  Do([&]() -> absl::Status {
    TENON_TRY(CheckUnmarked(*stage_, axes, "fuse"));
    fused = TENON_TRY(stage_->nest.Fuse(axes));
    return absl::OkStatus();
  });
  return fused;
}

std::array<Axis, 4> Stage::Tile(const Axis& x, const Axis& y, int64_t x_factor, int64_t y_factor) {
  const auto [x_outer, x_inner] = Split(x, x_factor);
  const auto [y_outer, y_inner] = Split(y, y_factor);
  Reorder({x_outer, y_outer, x_inner, y_inner});
  return {x_outer, y_outer, x_inner, y_inner};
}

Stage Stage::Reorder(const Axes& order) {
  return Do([&] { return stage_->nest.Reorder(order); });
}

Stage Stage::SetKind(const Axis& axis, LoopKind kind, std::string_view thread) {
  return Mark(axis, [&](LoopPlan& loop) {
    if (loop.kind != LoopKind::kSerial) return AxisError(axis, "it is not a serial loop any more");
    const std::optional<ThreadAxis> named = ThreadAxis::FromName(thread);
    if (kind == LoopKind::kThreadBound && !named)
      return AxisError(axis,
                       absl::StrCat("cannot bind it to '", thread,
                                    "': use blockIdx, threadIdx or vthread, with .x, .y or .z"));
    loop.kind = kind;
    loop.thread = named.value_or(ThreadAxis());
    return absl::OkStatus();
  });
}

Stage Stage::Parallel(const Axis& axis) { return SetKind(axis, LoopKind::kParallel); }
Stage Stage::Vectorize(const Axis& axis) { return SetKind(axis, LoopKind::kVectorized); }
Stage Stage::Unroll(const Axis& axis) { return SetKind(axis, LoopKind::kUnrolled); }
Stage Stage::Bind(const Axis& axis, std::string_view thread) {
  return SetKind(axis, LoopKind::kThreadBound, thread);
}

Stage Stage::Tensorize(const Axis& axis, const TensorIntrinsic& intrinsic) {
  return Mark(axis, [&](LoopPlan& loop) {
    loop.intrinsic = intrinsic;
    return CheckHasFormula(*stage_, "tensorize");
  });
}

Stage Stage::Prefetch(const Tensor& tensor, const Axis& axis, int64_t distance) {
  return Mark(axis, [&](LoopPlan& loop) {
    loop.prefetches.push_back({tensor, distance});
    return tensor.status();
  });
}

Stage Stage::Pragma(const Axis& axis, const std::string& key, int64_t value) {
  return Mark(axis, [&](LoopPlan& loop) {
    loop.pragmas.push_back({key, {Index(value)}});
    return absl::OkStatus();
  });
}

Stage Stage::ComputeAt(const Stage& parent, const Axis& axis) {
  return Do([&]() -> absl::Status {
    TENON_TRY(CheckHasFormula(*stage_, "move"));
    if (parent.plan_ != plan_) return Refusal("cannot compute it at a stage of another schedule");
    if (const absl::Status found = parent.stage_->nest.Find(axis).status(); !found.ok())
      return StageError(parent.stage_->operation->name, found);
    stage_->placement = Placement::kAtLoop;
    stage_->parent = parent.stage_->operation;
    stage_->parent_loop = axis;
    return absl::OkStatus();
  });
}

Stage Stage::ComputeInline() {
  return Do([&] {
    stage_->placement = Placement::kInline;
    return CheckHasFormula(*stage_, "inline");
  });
}

Stage Stage::ComputeRoot() {
  return Do([&] {
    stage_->placement = Placement::kRoot;
    return absl::OkStatus();
  });
}

Stage Stage::SetScope(const std::string& scope) {
  return Do([&] {
    stage_->scope = scope;
    return absl::OkStatus();
  });
}

Stage Stage::SetStorePredicate(const Value& predicate) {
  return Do([&] {
    const Value condition = predicate && true;
    stage_->store_predicate = condition.expr();
    return condition.status().ok() ? CheckHasFormula(*stage_, "guard") : condition.status();
  });
}

Stage Stage::StorageAlign(const Axis& axis, int64_t factor, int64_t offset) {
  return Do([&]() -> absl::Status {
    TENON_TRY(CheckHasFormula(*stage_, "align"));
    const Axes& axes = stage_->formula->axes;
    const auto found =
        absl::c_find_if(axes, [&](const Axis& each) { return each.var() == axis.var(); });
    if (found == axes.end())
      return AxisError(axis, "cannot align it: it is not one of the stage's dimensions");
    stage_->alignments.push_back({axis, static_cast<int>(found - axes.begin()), factor, offset});
    return absl::OkStatus();
  });
}

Stage Stage::DoubleBuffer() {
  return Do([&] {
    stage_->is_double_buffered = true;
    return CheckHasFormula(*stage_, "double");
  });
}

Stage Stage::RollingBuffer() {
  return Do([&] {
    stage_->is_rolling = true;
    return CheckHasFormula(*stage_, "roll");
  });
}

Schedule::Schedule() : plan_(std::make_shared<Plan>()) {}

Stage Schedule::operator[](const Tensor& tensor) {
  plan_->status.Update(tensor.status());
  return {plan_, plan_->Of(tensor.operation())};
}

const absl::Status& Schedule::status() const { return plan_->status; }

Tensor Schedule::Add(const Tensor& tensor, size_t output,
                     absl::FunctionRef<absl::StatusOr<OperationRef>(StagePlan&)> step) {
  plan_->status.Update(tensor.status());
  if (plan_->status.ok()) {
    const absl::StatusOr<OperationRef> added = step(plan_->Of(tensor.operation()));
    if (added.ok()) {
      plan_->Of(*added).is_scheduled = true;
      return {*added, output};
    }
    plan_->status = StageError(tensor.operation()->name, added.status());
  }
  return Tensor::Mistake(plan_->status);
}

Tensor Schedule::CacheRead(const Tensor& tensor, const std::string& scope, const Tensors& readers) {
  return Add(tensor, 0,
             [&](StagePlan& /*stage*/) { return AddCacheRead(*plan_, tensor, scope, readers); });
}

Tensor Schedule::CacheWrite(const Tensor& tensor, const std::string& scope) {
  return Add(tensor, tensor.index(),
             [&](StagePlan& stage) { return AddCacheWrite(*plan_, stage, scope); });
}

Tensor Schedule::RFactor(const Tensor& tensor, const Axis& axis, int dimension) {
  return Add(tensor, tensor.index(),
             [&](StagePlan& stage) { return AddRFactor(*plan_, stage, axis, dimension); });
}

}  // namespace tenon::te
