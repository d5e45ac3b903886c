#include "tenon/transforms/schedule/cache_primitives.h"

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/block_access_region.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/infer_blocks.h"
#include "tenon/transforms/schedule/loop_tree.h"

namespace tenon {
namespace {

Stmt CopyNest(std::string name, const Buffer& to, const Buffer& from, const std::vector<Range>& box,
              const Span& span) {
  std::vector<For> loops;
  std::vector<Expr> indices;
  for (const Range& range : box) {
    loops.push_back({Var(absl::StrCat("ax", loops.size()), kInt64, span), range.min, range.extent});
    indices.push_back(loops.back().var);
  }
  std::vector<const For*> nest;
  nest.reserve(loops.size());
  for (const For& loop : loops) nest.push_back(&loop);
  const Stmt copy(BufferStore{to, indices, Expr(BufferLoad{from, indices}, span)}, span);
  return InsideLoops(nest, BlockOverLoops(std::move(name), nest, {}, copy));
}

// The statement path[start], with the block at the end of the path using `to` for `from`.
Stmt Redirected(const Path& path, size_t start, const Buffer& from, const Buffer& to) {
  const Stmt block = Substitute(path.back(), {}, {{from, to}});
  return ReplaceAt({}, std::span(path).subspan(start), block).body;
}

}  // namespace

absl::StatusOr<WithBlocks> AddReadCache(const PrimFunc& func, std::string_view name, int read_index,
                                        const std::string& scope) {
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(func, name));
  Analyzer analyzer(func);
  const std::vector<BufferRegion> reads = FindBlockAccessRegion(block.block(), analyzer).reads;
  if (read_index < 0 || read_index >= reads.size()) {
    return block.Refuse("cache a read of", absl::StrCat("it reads ", reads.size(), " buffer(s)"));
  }
  const Buffer& source = reads[read_index].buffer;
  const size_t start = block.NestStart();
  if (EffectsOf(block.path[start]).writes.contains(source->data)) {
    return block.Refuse("cache a read of", absl::StrCat("it also writes '", source->name, "'"));
  }
  std::vector<Access> accesses = FindAccesses(block.path[start]);
  std::erase_if(accesses, [&](const Access& access) { return access.buffer != source; });
  std::vector<Range> box = RegionOf(source, BoundingBox(accesses, analyzer), analyzer).ranges;
  for (size_t d = 0; d < box.size(); ++d) {
    const bool known = IsPure(box[d].min + box[d].extent);
    const Expr first = known ? Simplify(Max(box[d].min, Index(0)), analyzer) : Index(0);
    const Expr end = known ? Min(box[d].min + box[d].extent, source->shape[d]) : source->shape[d];
    box[d] = {first, Simplify(end - first, analyzer)};
  }
  const Buffer cache = TemporaryLike(source, scope, source->dtype, source->shape, scope);
  const std::string copy = UnusedBlockName(func, cache->name);
  const Span& span = block.path.back().span();
  const Stmt stmts = Seq({Stmt(Allocate{cache}, span), CopyNest(copy, cache, source, box, span),
                          Redirected(block.path, start, source, cache)});
  return WithBlocks{ReplaceAt(func, std::span(block.path).first(start + 1), stmts), {copy}};
}

absl::StatusOr<WithBlocks> AddWriteCache(const PrimFunc& func, std::string_view name,
                                         const std::string& scope) {
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(func, name));
  if (!block.WritesWholeDomain())
    return block.Refuse("cache the write of", "it does not simply fill a box");
  const size_t start = block.NestStart();
  const Buffer& target = block.store.buffer;
  const std::vector<const For*> loops = LoopsOn(block.path);
  std::vector<Range> box;
  for (const Expr& index : block.store.indices) {
    const For* loop = *absl::c_find_if(loops, [&](const For* l) { return l->var == index; });
    box.push_back({loop->min, loop->extent});
  }
  const Buffer cache = TemporaryLike(target, scope, target->dtype, target->shape, scope);
  const std::string copy = UnusedBlockName(func, cache->name);
  const Span& span = block.path.back().span();
  const Stmt stmts = Seq({Stmt(Allocate{cache}, span), Redirected(block.path, start, target, cache),
                          CopyNest(copy, target, cache, box, span)});
  return WithBlocks{ReplaceAt(func, std::span(block.path).first(start + 1), stmts), {copy}};
}

}  // namespace tenon
