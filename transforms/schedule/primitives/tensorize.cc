#include "tenon/transforms/schedule/primitives/tensorize.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/reductions/init_hoisting.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/index_arithmetic.h"
#include "tenon/ir/semantics/match_buffer.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/infer_blocks.h"
#include "tenon/transforms/normalize/lower_match_buffers.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

constexpr std::string_view kVerb = "tensorize";

// The block that is all there is in a perfect nest, or null.
const Block* OnlyBlock(const Stmt& nest) { return InnermostBody(nest).As<Block>(); }

// A nest that runs a block's T.init at the spatial points of `loops`.
Stmt InitNest(const PrimFunc& func, const ReductionNest& nest, std::vector<const For*> loops) {
  std::erase_if(loops, [&](const For* loop) {
    return absl::c_linear_search(nest.reduction_loops(), loop->var);
  });
  const Stmt init = Edit<Block>(nest.block(), [&](Block& copy) {
    copy.name = UnusedBlockName(func, copy.name + "_init");
    std::erase_if(copy.axes,
                  [&](const BlockAxis& axis) { return nest.DependsOnReduction(axis.value); });
    copy.predicate = nest.SpatialPart(copy.predicate);
    copy.body = std::exchange(copy.init, Stmt());
    copy.reads = copy.writes = std::nullopt;
  });
  return Clone(InsideLoops(loops, init));
}

// A store in a nest of constant loops.
struct Pattern {
  // `start` is the position on the block's path at which the nest starts.
  static absl::StatusOr<Pattern> Of(const PrimFunc& func, const SimpleBlock& block, size_t start) {
    Pattern pattern;
    VarMap first;
    for (const Stmt& stmt : std::span(block.path).subspan(start, block.path.size() - 1 - start)) {
      const auto* loop = stmt.As<For>();
      if (loop == nullptr || !AsInt(loop->extent) || !IsInt(loop->min, 0))
        return block.Refuse(kVerb, "its loops must go from 0 to a constant");
      if (IsInt(loop->extent, 1)) first[loop->var] = loop->min;
      if (!IsInt(loop->extent, 1)) pattern.loops.push_back({loop->var, {loop->min, loop->extent}});
    }
    Analyzer analyzer = AnalyzerAt(func, block.path);
    if (!analyzer.Proves(block.block().predicate))
      return block.Refuse(kVerb, "it has a guard; split by a factor that divides, or pad first");
    pattern.store = Substitute(Stmt(block.store), first);
    pattern.init = Substitute(block.init, first);
    return pattern;
  }

  // The store's own element, and then each load.
  std::vector<BufferLoad> Accesses() const {
    std::vector<BufferLoad> accesses = {
        {store.As<BufferStore>()->buffer, store.As<BufferStore>()->indices}};
    ForEach<BufferLoad>(Seq({store, init ? Stmt(Evaluate{init}) : Stmt()}),
                        [&](const BufferLoad& load) { accesses.push_back(load); });
    return accesses;
  }

  // The stored and the initial value with their loads made opaque, to compare the arithmetic alone.
  std::vector<Expr> Shape(const VarMap& renamed) const {
    std::vector<Expr> shape = {store.As<BufferStore>()->value,
                               init ? init : Expr(StringConstant{"none"})};
    for (Expr& expr : shape) {
      expr = RewriteEach<BufferLoad>(
          Substitute(expr, renamed), [](const BufferLoad& load, const Expr& at) {
            return load.mask ? at : Expr(Call{at.type(), Intrinsic::kOpaque, {}});
          });
    }
    return shape;
  }

  std::vector<Varying> loops;
  Stmt store;
  Expr init;
};

absl::StatusOr<Pattern> DescribedBy(const PrimFunc& original) {
  const PrimFunc func = InferBlocks(original);
  Stmt nest = func.body;
  while (nest.As<Block>() && nest.As<Block>()->axes.empty() &&
         Contains<Block>(nest.As<Block>()->body))
    nest = nest.As<Block>()->body;
  if (OnlyBlock(nest) == nullptr)
    return ErrorAt(func.span, "an intrinsic's description must be one store in a perfect nest");
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(func, OnlyBlock(nest)->name));
  return Pattern::Of(func, block, NestStart(block.path));
}

// Where each of the description's buffers lies in the nest's.
absl::StatusOr<absl::flat_hash_map<Buffer, BufferRegion>> Match(const Pattern& described,
                                                                const Pattern& actual,
                                                                const SimpleBlock& block,
                                                                Analyzer& analyzer) {
  const auto same_extent = [](const Varying& a, const Varying& b) {
    return StructurallyEqual(a.range.extent, b.range.extent);
  };
  const auto extent = [](const Varying& loop) { return *AsInt(loop.range.extent); };
  if (!absl::c_equal(described.loops, actual.loops, same_extent))
    return block.Refuse(
        kVerb, absl::StrCat("its loops are (", absl::StrJoin(Map(actual.loops, extent), ", "),
                            "), and the description's (",
                            absl::StrJoin(Map(described.loops, extent), ", "), ")"));
  VarMap renamed;
  std::vector<Var> inner;
  for (size_t i = 0; i < actual.loops.size(); ++i)
    renamed[described.loops[i].var] = inner.emplace_back(actual.loops[i].var);
  const std::vector<BufferLoad> wanted = described.Accesses();
  const std::vector<BufferLoad> found = actual.Accesses();
  if (!StructurallyEqual(described.Shape(renamed), actual.Shape({})) ||
      wanted.size() != found.size())
    return block.Refuse(kVerb, "it does not compute what the description does");

  absl::flat_hash_map<Buffer, BufferRegion> regions;
  for (size_t i = 0; i < found.size(); ++i) {
    const Buffer& buffer = wanted[i].buffer;
    const auto refuse = [&] {
      return block.Refuse(kVerb, absl::StrCat("it does not use '", found[i].buffer->name,
                                              "' as the description uses '", buffer->name, "'"));
    };
    const std::optional<Image> used = ImageOf(wanted[i].indices, described.loops, {}, analyzer);
    Image whole;
    for (const Range& range : WholeRegion(buffer).ranges)
      whole.coordinates.push_back({Var("point", kInt64), range});
    if (!used || !Includes(*used, whole, analyzer))
      return ErrorAt(buffer->span,
                     absl::StrCat("the description must use all of '", buffer->name, "'"));
    if (found[i].indices.size() < wanted[i].indices.size() ||
        (found[i].buffer->data == found[0].buffer->data) != (buffer == wanted[0].buffer))
      return refuse();
    BufferRegion region{found[i].buffer};
    const size_t leading = found[i].indices.size() - wanted[i].indices.size();
    for (size_t d = 0; d < found[i].indices.size(); ++d) {
      const Expr start = Simplify(
          d < leading ? found[i].indices[d]
                      : found[i].indices[d] - Substitute(wanted[i].indices[d - leading], renamed),
          analyzer);
      if (MentionsAny(start, inner) || !IsPure(start)) return refuse();
      region.ranges.push_back({start, Index(1)});
    }
    const BufferRegion& known = regions.try_emplace(buffer, region).first->second;
    const auto same_start = [](const Range& a, const Range& b) {
      return StructurallyEqual(a.min, b.min);
    };
    if (known.buffer != region.buffer || !absl::c_equal(known.ranges, region.ranges, same_start))
      return refuse();
  }
  return regions;
}

}  // namespace

absl::StatusOr<WithBlocks> BlockizeLoop(const PrimFunc& func, const Var& loop) {
  const Path path = TENON_TRY(PathToLoop(func, loop));
  const auto refuse = [&](std::string_view reason) {
    return RefuseLoop("blockize", *path.back().As<For>(), reason);
  };
  const Block* inner = OnlyBlock(path.back());
  if (inner == nullptr) return refuse("it is not a perfect nest round one block");
  const Path block = TENON_TRY(PathToBlock(func, inner->name));
  const std::span<const Stmt> inside = std::span(block).subspan(path.size() - 1);
  const std::vector<const For*> outer =
      LoopsOn(WithinBlock(path).first(WithinBlock(path).size() - 1));
  const std::optional<ReductionNest> nest = ReductionOf(func, block.back());
  Stmt body = path.back();
  Stmt init;
  if (nest && nest->path().size() > inside.size()) {
    Analyzer analyzer(func);
    if (!absl::c_linear_search(WithinBlock(path), nest->outermost()) ||
        !CanHoistInit(*nest, analyzer))
      return refuse("its T.init cannot move to the new block");
    init = InitNest(func, *nest, LoopsOn(inside));
    body = ReplaceAt({}, inside, WithoutInit(block.back())).body;
  }
  const std::string name = UnusedBlockName(func, inner->name + "_o");
  return WithBlocks{
      ReplaceAt(func, path,
                BlockOverLoops(name, outer, nest ? nest->reduction_loops() : std::vector<Var>(),
                               body, init)),
      {name}};
}

absl::StatusOr<PrimFunc> TensorizeBlock(const PrimFunc& func, std::string_view name,
                                        const TensorIntrinsic& given, bool strict_fp) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  const Block* inner = OnlyBlock(path.back().As<Block>()->body);
  if (inner == nullptr)
    return RefuseBlock(kVerb, path.back(),
                       "it is not a perfect nest round one block; blockize first");
  const TensorIntrinsic intrinsic{LowerMatchBuffers(WidenIndexArithmetic(given.description)),
                                  LowerMatchBuffers(WidenIndexArithmetic(given.implementation))};
  TENON_TRY(CheckIntrinsic(intrinsic, strict_fp));
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(func, inner->name));
  if (const auto nest = ReductionOf(func, block.path.back());
      nest && nest->path().size() > block.path.size() - path.size())
    return block.Refuse(kVerb, "its T.init belongs to loops outside");
  Analyzer analyzer = AnalyzerAt(func, block.path);
  const auto regions =
      TENON_TRY(Match(TENON_TRY(DescribedBy(intrinsic.description)),
                      TENON_TRY(Pattern::Of(func, block, path.size())), block, analyzer));

  Stmt body = Clone(intrinsic.implementation.body);
  for (size_t p = 0; p < intrinsic.description.params.size(); ++p) {
    const auto region = regions.find(intrinsic.description.params[p].buffer);
    if (region == regions.end()) continue;
    const MatchBuffer match{intrinsic.implementation.params[p].buffer, region->second};
    body =
        Reindexed(body, match.buffer, match.source.buffer,
                  [&](const std::vector<Expr>& indices) { return SourceIndices(match, indices); });
  }
  int count = 0;
  body = RewriteEach<Block>(body, [&](const Block& /*block*/, const Stmt& stmt) {
    return Edit<Block>(stmt, [&](Block& copy) {
      copy.name = UnusedBlockName(func, absl::StrCat(name, "_part", count++));
      copy.reads = copy.writes = std::nullopt;
    });
  });
  return ReplaceAt(func, path, Edit<Block>(path.back(), [&](Block& copy) { copy.body = body; }));
}

}  // namespace tenon
