#include "tenon/transforms/schedule/common/movable_block.h"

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

// Fills in the block's accesses, and checks that no two of its points write the same element.
absl::Status CheckPointwise(MovableBlock& movable, Analyzer& analyzer) {
  movable.accesses = FindAccesses(movable.core);
  const auto output_of = [&](const Access& access) {
    return absl::c_find_if(movable.outputs,
                           [&](const Access& output) { return output.data == access.data; });
  };
  for (const Access& access : movable.accesses) {
    if (access.is_write && output_of(access) == movable.outputs.end())
      movable.outputs.push_back(access);
  }
  if (movable.outputs.empty()) return movable.Refuse("it writes nothing");
  const Effects init = EffectsOf(movable.block().init ? movable.block().init : Seq({}));
  for (const Access& access : movable.accesses) {
    const auto output = output_of(access);
    if (output == movable.outputs.end()) continue;
    if (!access.buffer || access.buffer != output->buffer ||
        !StructurallyEqual(access.indices, output->indices))
      return movable.Refuse(
          absl::StrCat("it touches several elements of '", access.data.name(), "' at one point"));
    if (!access.is_write)
      movable.is_repeatable &= init.writes.contains(access.data) &&
                               !init.reads.contains(access.data) &&
                               !Contains<If>(movable.block().init);
  }
  for (const Access& output : movable.outputs) {
    const auto moves = [&](const Varying& loop) { return Mentions(output.indices, loop.var); };
    const std::optional<Image> elements = absl::c_any_of(output.loops, moves)
                                              ? std::nullopt
                                              : movable.ElementsOf(output.indices, analyzer);
    if (!elements || !elements->is_one_to_one)
      return movable.Refuse(absl::StrCat("its points are not known to write one element of '",
                                         output.buffer->name, "' each"));
  }
  return absl::OkStatus();
}

// Compares elements and not whole buffers, so that a step of a scan may write one row while the
// block reads another.
bool MayChangeInputs(const PrimFunc& func, const MovableBlock& movable, const Stmt& region) {
  const absl::flat_hash_set<Var> inputs = movable.Inputs();
  if (!Overlap(inputs, EffectsOf(region).writes)) return false;
  Analyzer analyzer = AnalyzerAt(func, std::span(movable.path).first(movable.scope + 1));
  const std::vector<Access> reads = FindAccesses(movable.path[movable.scope]);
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
  // The original block stands beside the probe, so that what it writes still counts as changing.
  Access site = probes.Locate(Seq({ReplaceAt({}, path, probed).body, path.back()})).front();
  const std::vector<Var> reducing = nest ? nest->reduction_loops() : std::vector<Var>();
  std::erase_if(site.loops,
                [&](const Varying& loop) { return absl::c_linear_search(reducing, loop.var); });
  return IsExactlyKnown(site) && !MayDependOn(site, reducing) ? std::optional(site) : std::nullopt;
}

absl::StatusOr<MovableBlock> MovableBlock::Find(const PrimFunc& func, Path path, size_t scope,
                                                std::string_view verb) {
  MovableBlock movable{std::move(path), scope, verb};
  const std::span<const Stmt> inside = std::span(movable.path).subspan(scope);
  const std::optional<ReductionNest> nest = ReductionOf(func, movable.path.back());
  const std::vector<Var> reducing = nest ? nest->reduction_loops() : std::vector<Var>();
  if (nest && nest->path().size() > movable.path.size() - std::max(scope, NestStart(movable.path)))
    return movable.Refuse("it shares a reduction loop with other code");
  const auto is_spatial = [&](const BlockAxis& axis) { return !MentionsAny(axis.value, reducing); };
  std::vector<Expr> axes;
  for (const BlockAxis& axis : movable.block().axes) {
    if (is_spatial(axis)) axes.push_back(axis.var);
  }
  Analyzer analyzer = AnalyzerAt(func, std::span(movable.path).first(scope + 1));
  const std::optional<Access> site = SiteOf(func, inside, axes);
  const std::optional<Image> points =
      site ? ImageOf(site->indices, site->loops, site->conditions, analyzer) : std::nullopt;
  if (!points) return movable.Refuse("the points at which it runs cannot be worked out");
  movable.points = *points;

  std::vector<const For*> loops = LoopsOn(inside);
  std::erase_if(loops,
                [&](const For* loop) { return !absl::c_linear_search(reducing, loop->var); });
  const std::vector<Var> inner = VarsDefinedBy(inside.front());
  const Stmt at_coordinates = Edit<Block>(movable.path.back(), [&](Block& copy) {
    auto coordinate = points->coordinates.begin();
    for (BlockAxis& axis : copy.axes) {
      if (!is_spatial(axis)) continue;
      axis.value = coordinate->var;
      if (MentionsAny(axis.domain.min + axis.domain.extent, inner)) axis.domain = coordinate->range;
      ++coordinate;
    }
    Expr predicate;
    for (const Expr& part : Conjuncts(copy.predicate)) {
      if (MentionsAny(part, reducing)) predicate = And(predicate, part);
    }
    copy.predicate = predicate;
  });
  movable.core = InsideLoops(loops, at_coordinates);
  if (points->is_one_to_one) movable.core = Substitute(movable.core, points->iteration);
  const std::vector<Var> own = VarsDefinedBy(movable.core);
  for (const Var& var : VarsUsedBy(movable.core)) {
    if (var.type() != kHandle && absl::c_linear_search(inner, var) &&
        !absl::c_linear_search(own, var))
      return movable.Refuse(absl::StrCat("it uses '", var.name(), "' other than through its axes"));
  }
  TENON_TRY(CheckPointwise(movable, analyzer));
  return movable;
}

absl::flat_hash_set<Var> MovableBlock::Inputs() const {
  Effects effects = EffectsOf(core);
  for (const Access& output : outputs) effects.reads.erase(output.data);
  return effects.reads;
}

Stmt MovableBlock::OnlyStore() const {
  const auto* block = core.As<Block>();
  const auto* store = block != nullptr ? block->body.As<BufferStore>() : nullptr;
  if (store == nullptr || block->init || !block->allocations.empty()) return Stmt();
  return Substitute(block->body, AxisValues(*block));
}

std::optional<Image> MovableBlock::ElementsOf(const std::vector<Expr>& indices,
                                              Analyzer& analyzer) const {
  return ImageOf(indices, points.coordinates, {}, analyzer);
}

Stmt MovableBlock::LoopsOver(const std::vector<Range>& box, bool keeps_unit_loops,
                             Analyzer& analyzer) const {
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
  const Stmt block = InnermostBody(placed);
  const Stmt guarded = RewriteStmts(placed, [&](const Stmt& stmt) {
    return stmt != block ? stmt : Edit<Block>(stmt, [&](Block& copy) {
      copy.predicate = And(inside, copy.predicate);
    });
  });
  return InsideNewLoops(loops, guarded);
}

PrimFunc MovableBlock::Remove(const PrimFunc& func) const {
  return ReplaceAt(func, std::span(path).first(NestStart(path) + 1), Seq({}));
}

absl::Status CheckRecomputable(const PrimFunc& func, const MovableBlock& movable,
                               const Stmt& region) {
  if (!movable.is_repeatable) return movable.Refuse("it reads what it writes");
  for (const Access& output : movable.outputs) {
    const Buffer& buffer = output.buffer;
    const auto refuse = [&](std::string_view problem) {
      return movable.Refuse(absl::StrCat("'", buffer->name, "' ", problem));
    };
    if (!IsPlainTemporary(func, buffer)) return refuse("is not a temporary");
    if (EffectsOf(movable.Remove(func).body).writes.contains(buffer->data))
      return refuse("has another writer");
    if (UsesOf(buffer, region).size() != UsesOf(buffer, func.body).size())
      return refuse("is also read elsewhere");
    if (!IsIterationLocal(func, std::span(movable.path).first(movable.scope + 1), buffer))
      return refuse("may carry values from one iteration of an outer loop to another");
  }
  if (MayChangeInputs(func, movable, region))
    return movable.Refuse("what it reads is written before its last reader ends");
  return absl::OkStatus();
}

}  // namespace tenon
