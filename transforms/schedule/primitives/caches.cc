#include "tenon/transforms/schedule/primitives/caches.h"

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/probes.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/lower/lower_init.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/movable_block.h"

namespace tenon {
namespace {

// The outermost statement round a block, short of a further block, for which `allows` holds.
size_t Outermost(const Path& path, const Buffer& buffer,
                 absl::FunctionRef<bool(const Stmt&)> allows) {
  size_t start = path.size() - 1;
  while (start > 0 && !path[start - 1].As<Block>() && allows(path[start - 1]) &&
         !absl::c_linear_search(VarsDefinedBy(path[start - 1]), buffer->data))
    --start;
  while (path[start].As<Sequence>()) ++start;
  return start;
}

std::vector<Expr> SameIndices(const std::vector<Expr>& indices) { return indices; }

// A cache of `source` for the statement `block[start]`, its user, and what is known outside that.
class Cache {
 public:
  Cache(const PrimFunc& func, const Path& block, size_t start, Buffer source, std::string_view verb)
      : func_(func),
        block_(block),
        start_(start),
        source_(std::move(source)),
        verb_(verb),
        analyzer_(AnalyzerAt(func, outside())) {}

  absl::Status Refuse(std::string_view reason) const {
    return RefuseBlock(verb_, block_.back(), reason);
  }
  const Stmt& user() const { return block_[start_]; }
  std::span<const Stmt> outside() const { return std::span(block_).first(start_ + 1); }
  std::span<const Stmt> inside() const { return std::span(block_).subspan(start_); }
  Analyzer& analyzer() { return analyzer_; }

  absl::Status CheckUses(const std::vector<Access>& uses) const {
    if (uses.empty()) return Refuse(absl::StrCat("it does not touch '", source_->name, "'"));
    if (absl::c_any_of(uses,
                       [&](const Access& use) { return use.buffer != source_ || use.atomic; }))
      return Refuse(
          absl::StrCat("'", source_->name, "' is used through a view, a pointer or an atomic"));
    return InitEscapes(func_, user(), source_)
               ? Refuse("a T.init would run outside the cache's lifetime")
               : absl::OkStatus();
  }

  std::optional<Image> ImageOfAccess(const Access& access) {
    return IsExactlyKnown(access)
               ? ImageOf(access.indices, access.loops, access.conditions, analyzer_)
               : std::nullopt;
  }

  // A nest that copies `part` of the cache, whose point `p` stands for the source's `in_source(p)`.
  Stmt Copy(const std::string& name, const Buffer& cache, const Image& part, IndexMap in_source,
            Direction direction) const {
    const Span& span = block_.back().span();
    return BlockOverImage(name, part, cache->shape, span, [&](const std::vector<Expr>& point) {
      if (direction == Direction::kRead)
        return StoreTo(cache, point, LoadFrom(source_, in_source(point), span), span);
      return StoreTo(source_, in_source(point), LoadFrom(cache, point, span), span);
    });
  }

  // Puts `redirected` in the user's place, after a copy into the cache if `loads`, and before a
  // copy out of it if `stores`. The last copy is the block that the step returns.
  WithBlocks Install(const Buffer& cache, const Image& part, IndexMap in_source,
                     const Stmt& redirected, bool loads, bool stores) const {
    const std::string name = UnusedBlockName(func_, cache->name);
    const std::string load = stores ? UnusedBlockName(func_, name + "_load") : name;
    const Stmt stmts =
        Seq({Stmt(Allocate{cache}, user().span()),
             loads ? Copy(load, cache, part, in_source, Direction::kRead) : Stmt(), redirected,
             stores ? Copy(name, cache, part, in_source, Direction::kWrite) : Stmt()});
    return {ReplaceAt(func_, outside(), stmts), {name}};
  }

  // A box round the reads, inside the buffer.
  Image BoxAround(const std::vector<Access>& reads) {
    Image image;
    for (const Range& range : RegionOf(source_, BoundingBox(reads, analyzer_), analyzer_).ranges) {
      const Expr& size = source_->shape[image.coordinates.size()];
      const bool known = IsPure(range.min + range.extent);
      const Expr first = known ? Simplify(Max(range.min, Index(0)), analyzer_) : Index(0);
      const Expr end = known ? Min(range.min + range.extent, size) : size;
      image.coordinates.push_back(
          {Var("point", kInt64), {first, Simplify(end - first, analyzer_)}});
    }
    return image;
  }

  // A copy of a temporary must leave out the elements that were never written.
  std::optional<Image> WrittenPart(const std::vector<Access>& reads) {
    Image box = BoxAround(reads);
    for (size_t i = 0; i < start_; ++i) {
      const auto* sequence = block_[i].As<Sequence>();
      for (size_t s = 0; sequence != nullptr && sequence->stmts[s] != block_[i + 1]; ++s) {
        const absl::StatusOr<PrimFunc> earlier = LowerInit(func_.WithBody(sequence->stmts[s]));
        for (const Access& use :
             earlier.ok() ? UsesOf(source_, earlier->body) : std::vector<Access>()) {
          const std::optional<Image> image =
              use.is_write && use.buffer == source_ ? ImageOfAccess(use) : std::nullopt;
          if (image && Includes(*image, box, analyzer_)) return box;
        }
      }
    }
    const auto is_same = [&](const Access& read) {
      return StructurallyEqual(read.indices, reads[0].indices) &&
             read.statement == reads[0].statement &&
             StructurallyEqual(read.conditions, reads[0].conditions);
    };
    const bool in_init = block_.back().As<Block>()->init &&
                         EffectsOf(block_.back().As<Block>()->init).reads.contains(source_->data);
    return absl::c_all_of(reads, is_same) && !reads[0].is_write && !in_init
               ? ImageOfAccess(reads[0])
               : std::nullopt;
  }

 private:
  const PrimFunc& func_;
  const Path& block_;
  size_t start_;
  Buffer source_;
  std::string_view verb_;
  Analyzer analyzer_;
};

// How a block uses a buffer at one element for each point, in terms of its axes.
struct OneElement {
  std::vector<Expr> indices;
  bool is_written = false;
  bool needs_old_value = false;
};

absl::StatusOr<OneElement> FindOneElement(const PrimFunc& func, const Cache& cache,
                                          const Buffer& buffer) {
  const Stmt& stmt = cache.inside().back();
  const Block& block = *stmt.As<Block>();
  const std::vector<Access> uses = UsesOf(buffer, Seq({block.init, block.body}));
  TENON_TRY(cache.CheckUses(uses));
  OneElement element{uses[0].indices};
  element.is_written = absl::c_any_of(uses, [](const Access& use) { return use.is_write; });
  element.needs_old_value = !uses[0].is_write;
  const auto is_plain = [&](const Access& use) {
    return StructurallyEqual(use.indices, element.indices) && use.loops.empty();
  };
  if (!absl::c_all_of(uses, is_plain) || !IsUnconditional(uses[0]) ||
      UsesOf(buffer, stmt).size() != uses.size())
    return cache.Refuse(absl::StrCat("each of its points must touch one element of '", buffer->name,
                                     "', unconditionally"));
  const bool in_init = block.init && !UsesOf(buffer, block.init).empty();
  if (block.init && in_init != element.is_written)
    return cache.Refuse("its T.init and its update differ in what they touch");
  if (in_init && absl::c_any_of(element.indices, [&](const Expr& index) {
        return ReductionOf(func, stmt)->DependsOnReduction(index);
      }))
    return cache.Refuse("the element moves with the reduction");
  return element;
}

// The tuples that `values` take at the points where the block touches the element. A T.init that
// writes the element runs at the same spatial points.
std::optional<Image> ImageOfPoints(const PrimFunc& func, Cache& cache, const OneElement& element,
                                   const std::vector<Expr>& values) {
  Path inside(cache.inside().begin(), cache.inside().end());
  PrimFunc version = func;
  if (!element.is_written) {
    const std::string name = inside.back().As<Block>()->name;
    version = ReplaceAt(func, inside,
                        Edit<Block>(inside.back(), [](Block& copy) { copy.init = Stmt(); }));
    inside = *PathToBlock(version, name);
  }
  const std::optional<Access> site = SiteOf(version, inside, values);
  return site ? cache.ImageOfAccess(*site) : std::nullopt;
}

size_t OutermostWithNoOtherUse(const Path& path, const Buffer& buffer) {
  const size_t own = UsesOf(buffer, path.back()).size();
  return Outermost(path, buffer,
                   [&](const Stmt& stmt) { return UsesOf(buffer, stmt).size() == own; });
}

size_t OutermostWithNoWrite(const Path& path, const Buffer& buffer) {
  return Outermost(path, buffer, [&](const Stmt& stmt) {
    return !EffectsOf(stmt).writes.contains(buffer->data);
  });
}

}  // namespace

absl::StatusOr<WithBlocks> AddReadCache(const PrimFunc& func, std::string_view name,
                                        const Buffer& source, const std::string& scope,
                                        const std::vector<std::string>& consumers) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  Cache cache(func, path, OutermostWithNoWrite(path, source), source, "cache a read of");
  if (EffectsOf(cache.user()).writes.contains(source->data))
    return cache.Refuse(absl::StrCat("it also writes '", source->name, "'"));
  const std::vector<Access> reads = UsesOf(source, cache.user());
  TENON_TRY(cache.CheckUses(reads));
  const std::optional<Image> part =
      IsArgument(func, source) ? cache.BoxAround(reads) : cache.WrittenPart(reads);
  if (!part)
    return cache.Refuse(
        absl::StrCat("the part of '", source->name, "' that is written cannot be worked out"));
  const Buffer copy = TemporaryLike(source, scope, source->dtype, source->shape, scope);
  const Stmt redirected =
      consumers.empty()
          ? Substitute(cache.user(), {}, {{source, copy}})
          : RewriteEach<Block>(cache.user(), [&](const Block& block, const Stmt& stmt) {
              return absl::c_linear_search(consumers, block.name)
                         ? Substitute(stmt, {}, {{source, copy}})
                         : stmt;
            });
  return cache.Install(copy, *part, SameIndices, redirected, /*loads=*/true, /*stores=*/false);
}

absl::StatusOr<WithBlocks> AddWriteCache(const PrimFunc& func, std::string_view name,
                                         const Buffer& target, const std::string& scope) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  Cache cache(func, path, OutermostWithNoOtherUse(path, target), target, "cache the write of");
  const absl::StatusOr<OneElement> element = FindOneElement(func, cache, target);
  TENON_TRY(cache.CheckUses(UsesOf(target, cache.user())));
  const std::optional<Image> part =
      element.ok() ? ImageOfPoints(func, cache, *element, element->indices) : std::nullopt;
  if (part && element->is_written) {
    const Buffer copy = TemporaryLike(target, scope, target->dtype, target->shape, scope);
    return cache.Install(copy, *part, SameIndices, Substitute(cache.user(), {}, {{target, copy}}),
                         element->needs_old_value, /*stores=*/true);
  }

  // Where the written elements are not known exactly, a box round them is loaded first.
  absl::StatusOr<WithBlocks> boxed = AddInPlaceCache(func, name, target, scope);
  if (!boxed.ok())
    return element.ok() ? cache.Refuse("the elements that it writes cannot be worked out")
                        : element.status();
  boxed->blocks.erase(boxed->blocks.begin());
  return boxed;
}

absl::StatusOr<WithBlocks> AddInPlaceCache(const PrimFunc& func, std::string_view name,
                                           const Buffer& buffer, const std::string& scope) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  Cache cache(func, path, OutermostWithNoOtherUse(path, buffer), buffer, "cache in place");
  const std::vector<Access> uses = UsesOf(buffer, cache.user());
  TENON_TRY(cache.CheckUses(uses));
  if (!EffectsOf(cache.user()).writes.contains(buffer->data) ||
      !HasOnlyScalarUses(buffer, cache.user()))
    return cache.Refuse(absl::StrCat("it must write '", buffer->name, "', element by element"));
  const std::optional<Image> part =
      IsArgument(func, buffer) ? cache.BoxAround(uses) : cache.WrittenPart(uses);
  if (!part)
    return cache.Refuse(
        absl::StrCat("the part of '", buffer->name, "' that is written cannot be worked out"));

  const Buffer copy = TemporaryLike(buffer, scope, buffer->dtype, buffer->shape, scope);
  WithBlocks done =
      cache.Install(copy, *part, SameIndices, Substitute(cache.user(), {}, {{buffer, copy}}),
                    /*loads=*/true, /*stores=*/true);
  done.blocks.insert(done.blocks.begin(), UnusedBlockName(func, done.blocks[0] + "_load"));
  return done;
}

absl::StatusOr<WithBlocks> AddReindexCache(const PrimFunc& func, std::string_view name,
                                           const Buffer& buffer) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  const bool is_written = EffectsOf(path.back()).writes.contains(buffer->data);
  Cache cache(
      func, path,
      is_written ? OutermostWithNoOtherUse(path, buffer) : OutermostWithNoWrite(path, buffer),
      buffer, "reindex");
  const OneElement element = TENON_TRY(FindOneElement(func, cache, buffer));
  std::vector<Expr> axes;
  for (const BlockAxis& axis : path.back().As<Block>()->axes) {
    if (Mentions(element.indices, axis.var)) axes.push_back(axis.var);
  }
  const std::optional<Image> part = HasOnlyScalarUses(buffer, path.back())
                                        ? ImageOfPoints(func, cache, element, axes)
                                        : std::nullopt;
  if (!part) return cache.Refuse("the points at which it runs cannot be worked out");
  const auto in_source = [&](const std::vector<Expr>& point) {
    VarMap values;
    for (size_t d = 0; d < axes.size(); ++d) values[Var::From(axes[d])] = point[d];
    return Rewriter(values).RewriteAll(element.indices);
  };
  // One size serves every iteration of the loops outside, which may become threads.
  std::vector<Varying> outer;
  for (const For* loop : LoopsOn(cache.outside().first(cache.outside().size() - 1)))
    outer.push_back({loop->var, {loop->min, loop->extent}});
  Analyzer analyzer(func);
  std::vector<Expr> shape;
  for (const auto& [coordinate, range] : part->coordinates) {
    if (!cache.analyzer().Proves(Le(Index(0), range.min)))
      return cache.Refuse("an axis may be negative");
    const Expr most = Relax(range.min + range.extent, outer, {}, analyzer).high;
    if (!most) return cache.Refuse("an axis has no known end");
    shape.push_back(Simplify(most, analyzer));
  }
  const std::vector<Expr> indices = in_source(part->Point());
  const std::optional<Image> elements =
      is_written ? ImageOf(indices, part->coordinates, part->conditions, cache.analyzer())
                 : std::nullopt;
  if (is_written && !(elements && elements->is_one_to_one))
    return cache.Refuse("its points are not known to write distinct elements");
  if (absl::c_any_of(indices, [&](const Expr& index) {
        return Overlap(EffectsOf(index).reads, EffectsOf(cache.user()).writes);
      }))
    return cache.Refuse("its indices read memory that changes");
  const Buffer copy = TemporaryLike(buffer, "reindex", buffer->dtype, shape, "global");
  const Stmt block = Reindexed(path.back(), buffer, copy,
                               [&](const std::vector<Expr>& /*indices*/) { return axes; });
  return cache.Install(copy, *part, in_source, ReplaceAt({}, cache.inside(), block).body,
                       element.needs_old_value, is_written);
}

}  // namespace tenon
