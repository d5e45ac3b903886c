#include "tenon/te/loop_nest.h"

#include <ranges>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/ir/build.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/try.h"
#include "tenon/te/value.h"

namespace tenon::te {
namespace {

bool IsReductionStep(const LoopNest::Step& step) {
  if (const auto* split = std::get_if<LoopNest::SplitStep>(&step))
    return split->whole.is_reduction();
  const auto* fuse = std::get_if<LoopNest::FuseStep>(&step);
  return fuse != nullptr && fuse->fused.is_reduction();
}

}  // namespace

absl::StatusOr<size_t> LoopNest::Find(const Axis& axis) const {
  const auto is_it = [&](const Axis& other) { return other.var() == axis.var(); };
  if (const auto found = absl::c_find_if(loops_, is_it); found != loops_.end())
    return found - loops_.begin();
  for (const Step& step : steps_) {
    if (const auto* split = std::get_if<SplitStep>(&step); split != nullptr && is_it(split->whole))
      return AxisError(axis, "it has been split; use its parts");
    if (const auto* fuse = std::get_if<FuseStep>(&step);
        fuse != nullptr && absl::c_any_of(fuse->parts, is_it))
      return AxisError(axis, absl::StrCat("it has been fused into '", fuse->fused.name(), "'"));
  }
  return AxisError(axis, "it is not a loop of this stage");
}

absl::StatusOr<std::array<Axis, 2>> LoopNest::Split(const Axis& axis, int64_t factor,
                                                    bool is_outer_fixed) {
  const size_t position = TENON_TRY(Find(axis));
  if (factor < 1 || factor > kMaxSize)
    return AxisError(axis,
                     absl::StrCat("cannot split by ", factor, ": a factor must be from 1 to 2^40"));
  const Value rest(CeilDiv(axis.range().extent, factor));
  const Axis outer(axis.name() + ".outer", 0, is_outer_fixed ? factor : rest, axis.is_reduction());
  const Axis inner(axis.name() + ".inner", 0, is_outer_fixed ? rest : factor, axis.is_reduction());
  steps_.emplace_back(SplitStep{axis, outer, inner, factor, is_outer_fixed});
  loops_[position] = inner;
  loops_.insert(loops_.begin() + position, outer);
  return std::array{outer, inner};
}

absl::StatusOr<Axis> LoopNest::Fuse(const Axes& parts) {
  if (parts.empty()) return absl::InvalidArgumentError("cannot fuse no axes");
  const size_t first = TENON_TRY(Find(parts[0]));
  std::string name;
  Expr extent = Index(1);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (TENON_TRY(Find(parts[i])) != first + i)
      return AxisError(parts[i], absl::StrCat("cannot fuse it: it is not directly inside '",
                                              parts[i - 1].name(), "'"));
    if (parts[i].is_reduction() != parts[0].is_reduction())
      return AxisError(parts[i], "cannot fuse a reduction axis with a spatial one");
    absl::StrAppend(&name, parts[i].name(), ".");
    extent = extent * tenon::Max(parts[i].range().extent, Index(0));
  }
  Axis fused(name + "fused", 0, Value(extent), parts[0].is_reduction());
  steps_.emplace_back(FuseStep{parts, fused});
  loops_.erase(loops_.begin() + first + 1, loops_.begin() + first + parts.size());
  return loops_[first] = fused;
}

absl::Status LoopNest::Reorder(const Axes& order) {
  std::vector<size_t> positions;
  for (const Axis& axis : order) {
    const size_t position = TENON_TRY(Find(axis));
    if (absl::c_linear_search(positions, position)) return AxisError(axis, "it is given twice");
    positions.push_back(position);
  }
  absl::c_sort(positions);
  const Axes before = loops_;
  for (size_t i = 0; i < order.size(); ++i) loops_[positions[i]] = order[i];
  steps_.emplace_back(ReorderStep{order, before, loops_});
  return absl::OkStatus();
}

void LoopNest::ReplaceReduction(const Axes& axes) {
  const auto reduces = [](const Axis& axis) { return axis.is_reduction(); };
  std::erase_if(steps_, IsReductionStep);
  for (Step& step : steps_) {
    auto* reorder = std::get_if<ReorderStep>(&step);
    if (reorder == nullptr) continue;
    auto& [order, before, after] = *reorder;
    for (Axes* list : {&before, &after}) std::erase_if(*list, reduces);
    order.clear();
    for (size_t i = 0; i < after.size(); ++i) {
      if (after[i].var() != before[i].var()) order.push_back(after[i]);
    }
  }
  for (Axes* list : {&roots_, &loops_}) {
    std::erase_if(*list, reduces);
    list->insert(list->end(), axes.begin(), axes.end());
  }
}

LoopNest::Point LoopNest::ReductionFromLoops() const {
  Point point{.guard = BoolConstant(true)};
  const auto offset_of = [&](const Axis& axis) { return Substitute(axis.var(), point.values); };
  for (const Step& step : std::views::reverse(steps_)) {
    if (!IsReductionStep(step)) continue;
    if (const auto* split = std::get_if<SplitStep>(&step)) {
      const Range& whole = split->whole.range();
      const Expr offset =
          offset_of(split->outer) * split->inner.range().extent + offset_of(split->inner);
      point.values[split->whole.var()] = whole.min + offset;
      if (!IsInt(FloorMod(whole.extent, Index(split->factor)), 0))
        point.guard = And(point.guard, Lt(offset, whole.extent));
      continue;
    }
    const auto& [parts, fused] = std::get<FuseStep>(step);
    Expr rest = offset_of(fused);
    for (size_t i = parts.size(); i-- > 0;) {
      const Range& range = parts[i].range();
      point.values[parts[i].var()] = range.min + (i == 0 ? rest : FloorMod(rest, range.extent));
      rest = FloorDiv(rest, range.extent);
    }
  }
  return point;
}

VarMap LoopNest::LoopsFromRoots() const {
  VarMap values;
  const auto offset_of = [&](const Axis& axis) {
    return Substitute(axis.var(), values) - axis.range().min;
  };
  for (const Step& step : steps_) {
    if (const auto* split = std::get_if<SplitStep>(&step)) {
      const Expr offset = offset_of(split->whole);
      values[split->outer.var()] = FloorDiv(offset, split->inner.range().extent);
      values[split->inner.var()] = FloorMod(offset, split->inner.range().extent);
    } else if (const auto* fuse = std::get_if<FuseStep>(&step)) {
      Expr offset = Index(0);
      for (const Axis& part : fuse->parts) offset = offset * part.range().extent + offset_of(part);
      values[fuse->fused.var()] = offset;
    }
  }
  return values;
}

}  // namespace tenon::te
