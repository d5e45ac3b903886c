#include "tenon/transforms/schedule/primitives/factor_selection.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/reductions/selection.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/infer_blocks.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

constexpr std::string_view kVerb = "factor";

// Whether each iteration's place is greater than the initial one, and than all earlier ones.
bool PlacesGrow(const Expr& place, const Expr& initial, const std::vector<const For*>& reducing,
                Analyzer& analyzer) {
  const AffineForm form = analyzer.FormOf(place);
  AffineForm rest = form;
  int64_t inner_span = 0;
  for (const For* loop : std::views::reverse(reducing)) {
    const int64_t step = form.CoefficientOf(loop->var);
    if (step <= inner_span || step > kMaxSize) return false;
    if (loop != reducing.front())
      inner_span += step * std::min(analyzer.BoundsOf(loop->extent).high - 1, int64_t{1} << 20);
    if (loop != reducing.front() &&
        (analyzer.BoundsOf(loop->extent).high > 1 << 20 || !AsInt(loop->min)))
      return false;
    rest = rest - AffineForm(loop->var) * step;
  }
  return rest.valid() && !MentionsAny(rest.ToExpr(kInt64), Map(reducing, &For::var)) &&
         analyzer.Proves(Le(initial, place));
}

// The update that keeps the better of the stored pair and another.
Stmt Choose(const Selection& selection, const BufferStore& key, const BufferStore& place) {
  const Expr old_key = LoadFrom(key.buffer, key.indices);
  const Expr old_place = LoadFrom(place.buffer, place.indices);
  const Var wins("wins", kBool);
  const Expr is_better = selection.wants_greatest ? Lt(old_key, key.value) : Lt(key.value, old_key);
  const Expr breaks_tie =
      selection.wants_first ? Lt(place.value, old_place) : Lt(old_place, place.value);
  return Seq({Stmt(LetStmt{wins, Or(is_better, And(Eq(key.value, old_key), breaks_tie))}),
              StoreTo(place.buffer, place.indices, Expr(Select{wins, place.value, old_place})),
              StoreTo(key.buffer, key.indices, Expr(Select{wins, key.value, old_key}))});
}

}  // namespace

bool HoldsSelection(const PrimFunc& func, const Var& loop) {
  const absl::StatusOr<Path> path = PathToLoop(func, loop);
  const Stmt body = path.ok() ? InnermostBody(path->back()) : Stmt();
  return body.As<Block>() && body.As<Block>()->init && Selection::Match(body.As<Block>()->body);
}

absl::StatusOr<WithBlocks> FactorSelection(const PrimFunc& func, const Var& var, int64_t axis) {
  const Stmt factored = TENON_TRY(PathToLoop(func, var)).back();
  const For& loop = *factored.As<For>();
  const auto refuse = [&](std::string_view reason) { return RefuseLoop(kVerb, loop, reason); };
  const Path path = TENON_TRY(PathToBlock(func, InnermostBody(factored).As<Block>()->name));
  const Block& block = *path.back().As<Block>();
  const size_t start = NestStart(path);
  const std::vector<const For*> all = LoopsOn(std::span(path).subspan(start));
  const std::vector<Var> vars = Map(all, &For::var);
  const std::optional<ReductionNest> nest = ReductionOf(func, path.back());
  const std::optional<Selection> selection =
      Selection::Match(Substitute(block.body, AxisValues(block)));
  if (!nest || !selection || nest->has_shared_loops() ||
      !absl::c_linear_search(nest->reduction_loops(), var))
    return refuse("it is not a reduction loop");
  const auto reduces = [&](const For* each) {
    return absl::c_linear_search(nest->reduction_loops(), each->var);
  };
  const std::vector<const For*> spatial = Without(all, reduces);
  const std::vector<const For*> reducing = Without(all, std::not_fn(reduces));
  const auto [key, place] = std::pair(selection->key, selection->place);
  const std::vector<Expr>& element = key.indices;
  const int64_t rank = element.size() + 1;
  if (axis < -rank || axis >= rank)
    return refuse(absl::StrCat("the factor axis must be from ", -rank, " to ", rank - 1));
  axis = (axis + rank) % rank;

  Analyzer analyzer = AnalyzerAt(func, std::span(path).first(start + 1));
  const auto is_regular = [&](const For* each) {
    return IsPure(each->min + each->extent) && !MentionsAny(each->min + each->extent, vars) &&
           each->kind == LoopKind::kSerial &&
           (reduces(each) || !FindDependence(path[start], each->var, analyzer));
  };
  Expr where;  // The part of the predicate that says which results there are.
  bool is_plain =
      absl::c_all_of(all, is_regular) && reducing.size() == nest->reduction_loops().size() &&
      block.allocations.empty() && StructurallyEqual(element, place.indices) &&
      !MentionsAny(element, nest->reduction_loops()) &&
      StructurallyEqual(key.buffer->shape, place.buffer->shape) && IsPure(block.predicate);
  for (const Expr& part : Conjuncts(block.predicate)) {
    if (!MentionsAny(part, nest->reduction_loops())) where = And(where, part);
    is_plain &=
        !MentionsAny(part, nest->reduction_loops()) || !MentionsAny(part, Map(spatial, &For::var));
  }
  const Stmt init = Substitute(block.init, AxisValues(block));
  VarMap initial;
  for (const Stmt& part : StatementsOf(init)) {
    const auto* store = part.As<BufferStore>();
    is_plain &= store != nullptr && StructurallyEqual(store->indices, element) &&
                store->value.As<Constant>();
    if (is_plain) initial[store->buffer->data] = store->value;
  }
  if (!is_plain || initial.size() != 2 || !initial.contains(key.buffer->data) ||
      !initial.contains(place.buffer->data))
    return refuse(
        "its nest must be serial and rectangular, and start each pair of results from constants");
  Analyzer inside = AnalyzerAt(func, path);
  if (selection->relies_on_order &&
      !PlacesGrow(place.value, initial[place.buffer->data], reducing, inside))
    return refuse("which of two equal keys it keeps depends on the order of its iterations");

  std::vector<Expr> shape = key.buffer->shape;
  shape.insert(shape.begin() + axis, loop.extent);
  std::vector<Expr> part = element;
  part.insert(part.begin() + axis, var - loop.min);
  const Buffer keys = TemporaryLike(key.buffer, "rf", key.buffer->dtype, shape, "global");
  const Buffer places = TemporaryLike(place.buffer, "rf", place.buffer->dtype, shape, "global");
  const Buffer nans = TemporaryLike(key.buffer, "nans_rf", kInt32, shape, "global");
  const Buffer any_nan = TemporaryLike(key.buffer, "nans", kInt32, key.buffer->shape, "global");
  const bool is_float = key.value.type().is_float();
  const auto if_float = [&](const Stmt& stmt) { return is_float ? stmt : Stmt(); };
  const auto note = [&](const Buffer& flags, const std::vector<Expr>& at, const Expr& flag) {
    return if_float(
        StoreTo(flags, at, flag ? Max(LoadFrom(flags, at), flag) : IntConstant(kInt32, 0)));
  };

  const std::string name = UnusedBlockName(func, block.name + "_rf");
  const Stmt partial = BlockOverLoops(
      name, all, Without(nest->reduction_loops(), [&](const Var& each) { return each == var; }),
      Seq({Choose(*selection, {keys, part, key.value}, {places, part, place.value}),
           note(nans, part, CastTo(kInt32, Negated(Eq(key.value, key.value))))}),
      Seq({StoreTo(keys, part, initial[key.buffer->data]),
           StoreTo(places, part, initial[place.buffer->data]), note(nans, part, Expr())}),
      block.predicate);
  const std::vector<const For*> kept = Joined(spatial, {&loop});
  Expr has_partial;
  for (const Expr& each : Conjuncts(block.predicate)) {
    if (absl::c_all_of(reducing, [&](const For* other) {
          return other == &loop || !Mentions(each, other->var);
        }))
      has_partial = And(has_partial, each);
  }
  const Stmt combine =
      BlockOverLoops(block.name, kept, {var},
                     Seq({Choose(*selection, {key.buffer, element, LoadFrom(keys, part)},
                                 {place.buffer, element, LoadFrom(places, part)}),
                          note(any_nan, element, LoadFrom(nans, part))}),
                     Seq({init, note(any_nan, element, Expr())}), has_partial);
  const Expr is_doubtful = Or(
      Lt(IntConstant(kInt32, 0), LoadFrom(any_nan, element)),
      Negated(Lt(IntConstant(key.value.type(), 0),
                 Expr(Call{key.value.type(), Intrinsic::kAbs, {LoadFrom(key.buffer, element)}}))));
  const Stmt in_order =
      InsideLoops(reducing, Guarded(block.predicate, Substitute(block.body, AxisValues(block))));
  const Stmt redo = BlockOverLoops(UnusedBlockName(func, block.name + "_redo"), spatial, {},
                                   Guarded(is_doubtful, Seq({init, in_order})), Stmt(), where);
  const Stmt stmts =
      Seq({Stmt(Allocate{keys}), Stmt(Allocate{places}), if_float(Stmt(Allocate{nans})),
           if_float(Stmt(Allocate{any_nan})), InsideLoops(all, partial),
           Clone(InsideLoops(kept, combine)), if_float(Clone(InsideLoops(spatial, redo)))});
  return WithBlocks{ReplaceAt(func, std::span(path).first(start + 1), stmts), {name}};
}

}  // namespace tenon
