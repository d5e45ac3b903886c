#include "tenon/transforms/schedule/common/simple_block.h"

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"

namespace tenon {

absl::StatusOr<SimpleBlock> SimpleBlock::Find(const PrimFunc& func, std::string_view name) {
  SimpleBlock simple{TENON_TRY(PathToBlock(func, name))};
  const Block& block = simple.block();
  const auto* store = block.body.As<BufferStore>();
  const auto* init = block.init.As<BufferStore>();
  const bool init_matches =
      !block.init || (init != nullptr && store != nullptr && init->buffer == store->buffer &&
                      StructurallyEqual(init->indices, store->indices));
  if (store == nullptr || store->mask || store->value.type().is_vector() || !init_matches ||
      !block.allocations.empty()) {
    return simple.Refuse("restructure", "it is not a single scalar store");
  }
  for (const BlockAxis& axis : block.axes) {
    if (!IsPure(axis.value)) return simple.Refuse("restructure", "an axis is loaded from memory");
  }
  const VarMap loops = AxisValues(block);
  simple.store = *Substitute(block.body, loops).As<BufferStore>();
  if (init == nullptr) return simple;
  simple.init = Substitute(init->value, loops);
  const std::optional<ReductionNest> nest = ReductionOf(func, simple.path.back());
  if (!nest) return simple;
  simple.reduction_loops = nest->reduction_loops();
  const auto reduces = [&](const Expr& expr) { return nest->DependsOnReduction(expr); };
  if (nest->has_shared_loops() || reduces(simple.init) ||
      absl::c_any_of(simple.store.indices, reduces))
    return simple.Refuse("restructure", "its reduction axes are mixed up with its spatial ones");
  return simple;
}

std::vector<const For*> SimpleBlock::NestLoops() const {
  return LoopsOn(std::span(path).subspan(NestStart(path)));
}

bool SimpleBlock::WritesWholeDomain() const {
  const std::vector<const For*> loops = NestLoops();
  const std::vector<Var> vars = Map(loops, &For::var);
  size_t spatial = 0;
  for (const For* loop : loops) {
    const auto is_over_loop = [&](const BlockAxis& axis) {
      return axis.value == loop->var &&
             StructurallyEqual({axis.domain.min, axis.domain.extent}, {loop->min, loop->extent});
    };
    const int uses = absl::c_count(store.indices, loop->var);
    const Expr bounds = loop->min + loop->extent;
    if (absl::c_count_if(block().axes, is_over_loop) != 1 || MentionsAny(bounds, vars) ||
        !IsPure(bounds) || uses != (absl::c_linear_search(reduction_loops, loop->var) ? 0 : 1)) {
      return false;
    }
    spatial += uses;
  }
  const Var& data = store.buffer->data;
  bool reads_elsewhere = EffectsOf(init).reads.contains(data);
  for (const Access& access : FindAccesses(Stmt(store))) {
    reads_elsewhere |= access.data == data && !access.is_write &&
                       (!init || access.buffer != store.buffer ||
                        !StructurallyEqual(access.indices, store.indices));
  }
  return !block().predicate && block().axes.size() == loops.size() &&
         spatial == store.indices.size() && !reads_elsewhere;
}

bool SimpleBlock::IndexMentions(const Var& loop) const { return Mentions(store.indices, loop); }

bool SimpleBlock::ReducesOver(const Var& loop) const {
  return init ? absl::c_linear_search(reduction_loops, loop) : !IndexMentions(loop);
}

Expr SimpleBlock::PredicateWithout(const std::vector<Var>& loops) const {
  Expr rest;
  for (const Expr& part : Conjuncts(block().predicate)) {
    if (!MentionsAny(part, loops)) rest = And(rest, part);
  }
  return rest;
}

Stmt BlockOverImage(std::string name, const Image& image, const std::vector<Expr>& shape,
                    const Span& span,
                    absl::FunctionRef<Stmt(const std::vector<Expr>& point)> body) {
  Block block{.name = std::move(name)};
  std::vector<For> loops;
  std::vector<Expr> values;
  std::vector<Expr> point;
  for (const auto& [coordinate, range] : image.coordinates) {
    const size_t d = loops.size();
    loops.push_back({Var(absl::StrCat("ax", d), kInt64, span), Index(0), range.extent});
    values.push_back(range.min + loops[d].var);
    block.axes.push_back({Var(absl::StrCat("v", d), kInt64, span),
                          AxisKind::kSpatial,
                          {Index(0), shape[d]},
                          values[d]});
    point.push_back(block.axes[d].var);
  }
  for (const Expr& condition : image.conditions)
    block.predicate = And(block.predicate, Substitute(condition, image.At(values)));
  block.body = body(point);
  return InsideNewLoops(loops, Stmt(std::move(block), span));
}

}  // namespace tenon
