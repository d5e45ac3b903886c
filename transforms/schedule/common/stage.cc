#include "tenon/transforms/schedule/common/stage.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/dependence/probes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"

namespace tenon {
namespace {

// Fills in what a stage touches, and checks that its points stay apart.
absl::Status CheckPointwise(Stage& stage, Analyzer& analyzer) {
  stage.accesses = FindAccesses(stage.core);
  const auto output_of = [&](const Access& access) {
    return absl::c_find_if(stage.outputs,
                           [&](const Access& output) { return output.data == access.data; });
  };
  for (const Access& access : stage.accesses) {
    if (access.is_write && output_of(access) == stage.outputs.end())
      stage.outputs.push_back(access);
  }
  if (stage.outputs.empty()) return stage.Refuse("it writes nothing");
  const Effects init = EffectsOf(stage.block().init ? stage.block().init : Seq({}));
  for (const Access& access : stage.accesses) {
    const auto output = output_of(access);
    if (output == stage.outputs.end()) continue;
    if (!access.buffer || access.buffer != output->buffer ||
        !StructurallyEqual(access.indices, output->indices))
      return stage.Refuse(
          absl::StrCat("it touches several elements of '", access.data.name(), "' at one point"));
    if (!access.is_write)
      stage.is_repeatable &= init.writes.contains(access.data) &&
                             !init.reads.contains(access.data) && !Contains<If>(stage.block().init);
  }
  for (const Access& output : stage.outputs) {
    const auto moves = [&](const Varying& loop) { return Mentions(output.indices, loop.var); };
    const std::optional<Image> elements = absl::c_any_of(output.loops, moves)
                                              ? std::nullopt
                                              : stage.ElementsOf(output.indices, analyzer);
    if (!elements || !elements->is_one_to_one)
      return stage.Refuse(absl::StrCat("its points are not known to write one element of '",
                                       output.buffer->name, "' each"));
  }
  return absl::OkStatus();
}

// Goes by elements, so that a step of a scan may write one row while the stage reads another.
bool MayChangeInputs(const PrimFunc& func, const Stage& stage, const Stmt& region) {
  const absl::flat_hash_set<Var> inputs = stage.Inputs();
  if (!Overlap(inputs, EffectsOf(region).writes)) return false;
  Analyzer analyzer(func);
  AssumeOutside(std::span(stage.path).first(stage.scope + 1), analyzer);
  const std::vector<Access> reads = FindAccesses(stage.path[stage.scope]);
  const auto is_fixed = [](const Access& access) {
    return access.buffer && ArePure(access.indices) && ArePure(access.conditions);
  };
  for (const Access& write : FindAccesses(region)) {
    for (const Access& read : reads) {
      if (write.is_write && !read.is_write && write.data == read.data &&
          inputs.contains(read.data) &&
          (!is_fixed(write) || !is_fixed(read) || FindDependence(write, read, analyzer)))
        return true;
    }
  }
  // What is allocated in the region is not among its accesses.
  return absl::c_any_of(VarsDefinedBy(region),
                        [&](const Var& var) { return inputs.contains(var); });
}

Stmt BlockIn(Stmt nest) {
  while (nest.As<For>()) nest = nest.As<For>()->body;
  return nest;
}

}  // namespace

std::optional<Access> SiteOf(const PrimFunc& func, std::span<const Stmt> path,
                             const std::vector<Expr>& values) {
  const std::optional<ReductionNest> nest = ReductionOf(func, path.back());
  if (nest && (nest->has_shared_loops() || !absl::c_linear_search(path, nest->outermost())))
    return std::nullopt;
  Probes probes;
  const Stmt probed = Edit<Block>(path.back(), [&](Block& copy) {
    if (nest) copy.predicate = nest->SpatialPart(copy.predicate);
    copy.init = Stmt();
    copy.body = probes.Make(values, Expr());
  });
  // With the block beside the probe, what it writes still counts as changing.
  Access site = probes.Locate(Seq({ReplaceAt({}, path, probed).body, path.back()})).front();
  const std::vector<Var> reducing = nest ? nest->reduction_loops() : std::vector<Var>();
  std::erase_if(site.loops,
                [&](const Varying& loop) { return absl::c_linear_search(reducing, loop.var); });
  bool is_mixed = false;
  RewriteAccess(site, [&](const Expr& expr) {
    is_mixed |= MentionsAny(expr, reducing);
    return expr;
  });
  return !is_mixed && IsExactlyKnown(site) ? std::optional(site) : std::nullopt;
}

absl::StatusOr<Stage> Stage::Find(const PrimFunc& func, Path path, size_t scope,
                                  std::string_view verb) {
  Stage stage{std::move(path), scope, verb};
  const std::span<const Stmt> inside = std::span(stage.path).subspan(scope);
  const std::optional<ReductionNest> nest = ReductionOf(func, stage.path.back());
  const std::vector<Var> reducing = nest ? nest->reduction_loops() : std::vector<Var>();
  if (nest && nest->path().size() > stage.path.size() - std::max(scope, NestStart(stage.path)))
    return stage.Refuse("it shares a reduction loop with other code");
  const auto is_spatial = [&](const BlockAxis& axis) { return !MentionsAny(axis.value, reducing); };
  std::vector<Expr> axes;
  for (const BlockAxis& axis : stage.block().axes) {
    if (is_spatial(axis)) axes.push_back(axis.var);
  }
  Analyzer analyzer(func);
  AssumeOutside(std::span(stage.path).first(scope + 1), analyzer);
  const std::optional<Access> site = SiteOf(func, inside, axes);
  const std::optional<Image> points =
      site ? ImageOf(site->indices, site->loops, site->conditions, analyzer) : std::nullopt;
  if (!points) return stage.Refuse("the points at which it runs cannot be worked out");
  stage.points = *points;

  std::vector<const For*> loops = LoopsOn(inside);
  std::erase_if(loops,
                [&](const For* loop) { return !absl::c_linear_search(reducing, loop->var); });
  stage.core = InsideLoops(loops, Edit<Block>(stage.path.back(), [&](Block& copy) {
                             auto coordinate = points->coordinates.begin();
                             const std::vector<Var> inner = VarsDefinedBy(inside.front());
                             for (BlockAxis& axis : copy.axes) {
                               if (!is_spatial(axis)) continue;
                               axis.value = coordinate->var;
                               if (MentionsAny(axis.domain.min + axis.domain.extent, inner))
                                 axis.domain = coordinate->range;
                               ++coordinate;
                             }
                             Expr predicate;
                             for (const Expr& part : Conjuncts(copy.predicate)) {
                               if (MentionsAny(part, reducing)) predicate = And(predicate, part);
                             }
                             copy.predicate = predicate;
                           }));
  if (points->is_one_to_one) stage.core = Substitute(stage.core, points->iteration);
  const std::vector<Var> own = VarsDefinedBy(stage.core);
  const std::vector<Var> inner = VarsDefinedBy(inside.front());
  for (const Var& var : VarsUsedBy(stage.core)) {
    if (var.type() != kHandle && absl::c_linear_search(inner, var) &&
        !absl::c_linear_search(own, var))
      return stage.Refuse(absl::StrCat("it uses '", var.name(), "' other than through its axes"));
  }
  TENON_TRY(CheckPointwise(stage, analyzer));
  return stage;
}

absl::flat_hash_set<Var> Stage::Inputs() const {
  Effects effects = EffectsOf(core);
  for (const Access& output : outputs) effects.reads.erase(output.data);
  return effects.reads;
}

Stmt Stage::OnlyStore() const {
  const auto* block = core.As<Block>();
  const auto* store = block != nullptr ? block->body.As<BufferStore>() : nullptr;
  if (store == nullptr || block->init || !block->allocations.empty()) return Stmt();
  VarMap axes;
  for (const BlockAxis& axis : block->axes) axes[axis.var] = axis.value;
  return Substitute(block->body, axes);
}

std::optional<Image> Stage::ElementsOf(const std::vector<Expr>& indices, Analyzer& analyzer) const {
  return ImageOf(indices, points.coordinates, {}, analyzer);
}

Stmt Stage::Over(const std::vector<Range>& box, bool keeps_unit_loops, Analyzer& analyzer) const {
  const Analyzer::Scope known(analyzer);
  std::vector<For> loops;
  std::vector<Expr> point;
  for (const Range& range : box) {
    point.push_back(range.min);
    if (!keeps_unit_loops && IsInt(range.extent, 1)) continue;
    const For& loop = loops.emplace_back(For{
        Var(absl::StrCat("ax", loops.size()), kInt64, path.back().span()), Index(0), range.extent});
    analyzer.AssumeLoop(loop.var, {loop.min, loop.extent});
    point.back() = range.min + loop.var;
  }
  Expr inside;
  for (const Expr& part : points.Holds(point)) {
    if (const Expr simple = Simplify(part, analyzer); !IsTrue(simple)) inside = And(inside, simple);
  }
  const Stmt placed = Substitute(core, points.At(point));
  const Stmt block = BlockIn(placed);
  const Stmt guarded = RewriteStmts(placed, [&](const Stmt& stmt) {
    return stmt != block ? stmt : Edit<Block>(stmt, [&](Block& copy) {
      copy.predicate = And(inside, copy.predicate);
    });
  });
  return InsideNewLoops(loops, guarded);
}

PrimFunc Stage::Remove(const PrimFunc& func) const {
  return ReplaceAt(func, std::span(path).first(NestStart(path) + 1), Seq({}));
}

absl::Status CheckRecomputable(const PrimFunc& func, const Stage& stage, const Stmt& region) {
  if (!stage.is_repeatable) return stage.Refuse("it reads what it writes");
  for (const Access& output : stage.outputs) {
    const Buffer& buffer = output.buffer;
    const auto refuse = [&](std::string_view problem) {
      return stage.Refuse(absl::StrCat("'", buffer->name, "' ", problem));
    };
    if (!IsPlainTemporary(func, buffer)) return refuse("is not a temporary");
    if (EffectsOf(stage.Remove(func).body).writes.contains(buffer->data))
      return refuse("has another writer");
    if (UsesOf(buffer, region).size() != UsesOf(buffer, func.body).size())
      return refuse("is also read elsewhere");
    if (!IsConfined(func, std::span(stage.path).first(stage.scope + 1), buffer))
      return refuse("may carry values from one iteration of an outer loop to another");
  }
  if (MayChangeInputs(func, stage, region))
    return stage.Refuse("what it reads is written before its last reader ends");
  return absl::OkStatus();
}

}  // namespace tenon
