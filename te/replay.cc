#include "tenon/te/replay.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <string_view>
#include <variant>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tenon/ir/attributes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/support/diagnostic.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/te/axis.h"
#include "tenon/te/loop_nest.h"
#include "tenon/te/operation.h"
#include "tenon/te/plan.h"
#include "tenon/te/tensor.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/primitives/loops.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::te {
namespace {

// Replays one stage. Its errors name at most the axis.
class StageReplay {
 public:
  StageReplay(const Node& node, tenon::Schedule& schedule)
      : node_(node), stage_(*node.stage), schedule_(schedule) {}

  const StagePlan& stage() const { return stage_; }

  // Sets scopes before any stage moves, since the scope decides how much is computed at a loop.
  absl::Status Prepare() {
    // A scan's loop is found first, as it may not be the outermost once its cell has moved.
    if (std::holds_alternative<Recurrence>(stage_.operation->kind))
      loops_[stage_.nest.roots()[0].var()] = TENON_TRY(schedule_.LoopsOf(node_.block)).front();
    if (stage_.placement == Placement::kInline || stage_.scope.empty()) return absl::OkStatus();
    return ForEachOutput([&](const Buffer& buffer) {
      return schedule_.SetScope(SomeBlock(), buffer, stage_.scope);
    });
  }

  absl::Status Inline() {
    if (stage_.placement != Placement::kInline) return absl::OkStatus();
    if (stage_.HasLoopSteps()) return Refusal("it is inlined, so it has no loops to schedule");
    return schedule_.ComputeInline(node_.block);
  }

  // Moves the stage, shapes its loops and binds them: all that its producers depend on.
  absl::Status Arrange(const StageReplay* parent) {
    if (stage_.placement == Placement::kAtLoop) TENON_TRY(Attach(parent));
    if (stage_.placement == Placement::kInline) return absl::OkStatus();
    if (stage_.formula) TENON_TRY(FindLoops());
    for (const LoopNest::Step& step : stage_.nest.steps())
      TENON_TRY(std::visit([&](const auto& each) { return Do(each); }, step));
    // A nest that the user has scheduled is marked, so that the automatic schedule leaves it alone.
    for (const Axis& axis : stage_.nest.loops()) {
      if (!stage_.HasLoopSteps() || !loops_.contains(axis.var())) continue;
      TENON_TRY(KeepByHand(loops_.at(axis.var())));
      break;
    }
    return ForEachLoop([&](const LoopPlan& plan, const Var& loop) -> absl::Status {
      for (const auto& [key, value] : plan.pragmas) {
        if (key == kIndependentPragma && IsInt(std::get<Expr>(value.value), 0)) continue;
        TENON_TRY(key == kIndependentPragma
                      ? schedule_.Annotate(loop, std::string(kIndependentKey), {BoolConstant(true)})
                      : schedule_.Annotate(loop, "pragma_" + key, value));
      }
      return plan.kind == LoopKind::kThreadBound ? schedule_.Bind(loop, plan.thread)
                                                 : absl::OkStatus();
    });
  }

  // The steps that need every stage to be in its place, and its loops still serial.
  absl::Status ShapeMemory() {
    if (stage_.placement == Placement::kInline) return absl::OkStatus();
    if (stage_.is_rolling)
      TENON_TRY(ForEachOutput(
          [&](const Buffer& buffer) { return schedule_.RollingBuffer(node_.block, buffer); }));
    if (stage_.is_double_buffered)
      TENON_TRY(ForEachOutput(
          [&](const Buffer& buffer) { return schedule_.DoubleBuffer(node_.block, buffer); }));
    for (const StagePlan::Alignment& wish : stage_.alignments) {
      TENON_TRY(AxisError(wish.axis.name(), ForEachOutput([&](const Buffer& buffer) {
                            return schedule_.StorageAlign(node_.block, buffer, wish.dimension,
                                                          wish.factor, wish.offset);
                          })));
    }
    return absl::OkStatus();
  }

  absl::Status Finish() {
    return ForEachLoop([&](const LoopPlan& plan, const Var& loop) -> absl::Status {
      for (const auto& [tensor, distance] : plan.prefetches)
        TENON_TRY(schedule_.Prefetch(node_.block, TENON_TRY(BufferOf(tensor)), loop, distance));
      if (plan.kind == LoopKind::kParallel) TENON_TRY(schedule_.Parallel(loop));
      if (plan.kind == LoopKind::kVectorized) TENON_TRY(schedule_.Vectorize(loop));
      if (plan.kind == LoopKind::kUnrolled) TENON_TRY(schedule_.Unroll(loop));
      return plan.intrinsic ? Tensorize(plan) : absl::OkStatus();
    });
  }

  // Runs last, so that it unrolls only the loops that the other steps have left serial.
  absl::Status UnrollShortLoops() {
    for (const LoopPlan& plan : stage_.loops) {
      for (const auto& [key, value] : plan.pragmas) {
        if (key == kAutoUnrollPragma)
          TENON_TRY(AxisError(plan.axis.name(),
                              UnrollUpTo(plan.axis, *AsInt(std::get<Expr>(value.value)))));
      }
    }
    return absl::OkStatus();
  }

 private:
  // Steps on a buffer also take a block, as TVM's do, but only check that it exists.
  std::string SomeBlock() const { return node_.block.empty() ? "root" : node_.block; }

  absl::StatusOr<Buffer> BufferOf(const Tensor& tensor) const {
    for (const Buffer& buffer : BuffersOf(schedule_.func())) {
      if (buffer->origin == tensor.producer()) return buffer;
    }
    return Refusal("'", tensor.name(), "' has no memory of its own");
  }

  absl::Status ForEachOutput(absl::FunctionRef<absl::Status(const Buffer&)> step) const {
    for (const Tensor& output : OutputsOf(stage_.operation))
      TENON_TRY(step(TENON_TRY(BufferOf(output))));
    return absl::OkStatus();
  }

  absl::StatusOr<Var> LoopOf(const Axis& axis) const {
    if (const auto found = loops_.find(axis.var()); found != loops_.end()) return found->second;
    return AxisError(axis, "it is a scan's time, which the scan's own stage schedules");
  }

  absl::StatusOr<std::vector<Var>> LoopsOf(const Axes& axes) const {
    return TryMap(axes, [&](const Axis& axis) { return LoopOf(axis); });
  }

  // Outermost first.
  absl::Status ForEachLoop(
      absl::FunctionRef<absl::Status(const LoopPlan&, const Var&)> step) const {
    for (const Axis& axis : stage_.nest.loops()) {
      for (const LoopPlan& plan : stage_.loops) {
        if (plan.axis.var() == axis.var())
          TENON_TRY(AxisError(axis.name(), step(plan, TENON_TRY(LoopOf(axis)))));
      }
    }
    return absl::OkStatus();
  }

  absl::Status KeepByHand(const Var& loop) {
    return schedule_.Annotate(loop, std::string(kByHandKey), {BoolConstant(true)});
  }

  absl::Status Attach(const StageReplay* parent) {
    const Axis& axis = stage_.parent_loop;
    const auto refuse = [&](std::string_view reason) {
      return Refusal("cannot compute it at the axis '", axis.name(), "' of '", stage_.parent->name,
                     "': ", reason);
    };
    if (parent == nullptr) return refuse("that stage does not use it");
    if (parent->stage_.placement == Placement::kInline) return refuse("that stage is inlined");
    if (const absl::Status found = parent->stage_.nest.Find(axis).status(); !found.ok())
      return refuse(ReasonOf(found));
    const absl::StatusOr<Var> loop = parent->LoopOf(axis);
    const absl::Status moved =
        loop.ok() ? schedule_.ComputeAt(node_.block, *loop, /*keeps_unit_loops=*/true)
                  : loop.status();
    return moved.ok()                ? KeepByHand(*loop)
           : absl::IsInternal(moved) ? moved
                                     : refuse(ReasonOf(moved));
  }

  // Wherever the block is, its innermost loops are those of its own axes. In a scan's cell the time
  // axis has such a loop only after a ComputeAt.
  absl::Status FindLoops() {
    Axes roots = stage_.nest.roots();
    if (node_.scan != nullptr && stage_.placement != Placement::kAtLoop)
      roots.erase(roots.begin() + node_.scan->dimension);
    const std::vector<Var> loops = TENON_TRY(schedule_.LoopsOf(node_.block));
    for (size_t i = 0; i < roots.size(); ++i)
      loops_[roots[i].var()] = loops.at(loops.size() - roots.size() + i);
    return absl::OkStatus();
  }

  absl::Status Do(const LoopNest::SplitStep& split) {
    const Factors factors = split.is_outer_fixed ? Factors{split.factor, std::nullopt}
                                                 : Factors{std::nullopt, split.factor};
    const absl::StatusOr<std::vector<Var>> parts =
        schedule_.Split(TENON_TRY(LoopOf(split.whole)), factors);
    TENON_TRY(AxisError(split.whole.name(), parts.status()));
    loops_[split.outer.var()] = parts->front();
    loops_[split.inner.var()] = parts->back();
    return absl::OkStatus();
  }

  absl::Status Do(const LoopNest::FuseStep& fuse) {
    const absl::StatusOr<Var> fused = schedule_.Fuse(TENON_TRY(LoopsOf(fuse.parts)));
    TENON_TRY(AxisError(fuse.fused.name(), fused.status()));
    loops_[fuse.fused.var()] = *fused;
    return absl::OkStatus();
  }

  absl::Status Do(const LoopNest::ReorderStep& reorder) {
    return reorder.order.empty() ? absl::OkStatus()
                                 : AxisError(reorder.order[0].name(),
                                             schedule_.Reorder(TENON_TRY(LoopsOf(reorder.order))));
  }

  absl::Status Tensorize(const LoopPlan& plan) {
    const Axis& outermost = *absl::c_find_if(stage_.nest.loops(), [&](const Axis& axis) {
      return axis.is_reduction() || axis.var() == plan.axis.var();
    });
    if (stage_.nest.roots().back().is_reduction())
      TENON_TRY(schedule_.DecomposeReduction(node_.block, TENON_TRY(LoopOf(outermost))));
    return schedule_.Tensorize(TENON_TRY(LoopOf(plan.axis)), *plan.intrinsic);
  }

  absl::Status UnrollUpTo(const Axis& outermost, int64_t steps) {
    for (const Axis& axis : std::views::reverse(stage_.nest.loops())) {
      // A loop that an intrinsic has replaced is gone.
      const absl::StatusOr<Path> path = PathToLoop(schedule_.func(), TENON_TRY(LoopOf(axis)));
      const For* loop = path.ok() ? path->back().As<For>() : nullptr;
      if (loop != nullptr &&
          (loop->kind == LoopKind::kSerial || loop->kind == LoopKind::kUnrolled)) {
        const int64_t extent = AsInt(loop->extent).value_or(0);
        if (extent < 1 || extent > steps) break;
        steps /= extent;
        if (loop->kind == LoopKind::kSerial) TENON_TRY(schedule_.Unroll(loop->var));
      }
      if (axis.var() == outermost.var()) break;
    }
    return absl::OkStatus();
  }

  const Node& node_;
  const StagePlan& stage_;
  tenon::Schedule& schedule_;
  absl::flat_hash_map<Var, Var> loops_;  // The function's loop for each axis.
};

}  // namespace

absl::StatusOr<std::string> Replay(const std::vector<Node>& nodes, const PrimFunc& func) {
  tenon::Schedule schedule(func);
  // Consumers first, since a producer takes its bounds from their loops.
  std::vector<StageReplay> stages;
  stages.reserve(nodes.size());
  for (const Node& node : std::views::reverse(nodes)) stages.emplace_back(node, schedule);
  const auto arrange = [&](StageReplay& replay) {
    const StageReplay* parent =
        std::find_if(stages.data(), &replay, [&](const StageReplay& earlier) {
          return earlier.stage().operation == replay.stage().parent;
        });
    return replay.Arrange(parent != &replay ? parent : nullptr);
  };
  const std::function<absl::Status(StageReplay&)> phases[] = {
      &StageReplay::Prepare,     &StageReplay::Inline, arrange,
      &StageReplay::ShapeMemory, &StageReplay::Finish, &StageReplay::UnrollShortLoops};
  for (const auto& phase : phases) {
    for (StageReplay& replay : stages) {
      if (const absl::Status status = phase(replay); !status.ok())
        return StageError(replay.stage().operation->name, status);
    }
  }
  return schedule.trace();
}

}  // namespace tenon::te
