#include "tenon/transforms/schedule/composite_steps.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {

absl::StatusOr<std::string> CacheAt(Schedule& schedule, const std::string& block,
                                    const Buffer& buffer, Direction direction,
                                    const std::string& scope, const Var& loop) {
  const bool reads = direction == Direction::kRead;
  std::string copy = TENON_TRY(reads ? schedule.CacheRead(block, buffer, scope, {block})
                                     : schedule.CacheWrite(block, buffer, scope));
  TENON_TRY(reads ? schedule.ComputeAt(copy, loop) : schedule.ReverseComputeAt(copy, loop));
  return copy;
}

absl::StatusOr<std::string> CacheReindexed(Schedule& schedule, const std::string& block,
                                           const Buffer& buffer, const std::string& scope,
                                           const std::vector<Var>& from,
                                           const std::vector<Expr>& to) {
  const Stmt before = TENON_TRY(PathToBlock(schedule.func(), block)).back();
  const std::vector<BlockAxis>& axes = before.As<Block>()->axes;
  if (from.size() != axes.size())
    return RefuseBlock("reindex", before,
                       absl::StrCat("the map must take ", axes.size(), " indices"));
  const bool writes = EffectsOf(before).writes.contains(buffer->data);
  std::string copy = TENON_TRY(schedule.Reindex(block, buffer));
  const Buffer cache =
      TENON_TRY(schedule.BufferOf(copy, writes ? Direction::kRead : Direction::kWrite, 0));

  // The cache has a dimension for each axis that the access uses.
  const std::vector<Access> uses =
      UsesOf(buffer, Seq({before.As<Block>()->init, before.As<Block>()->body}));
  std::vector<Var> dimensions;
  for (size_t n = 0; n < axes.size(); ++n) {
    if (Mentions(uses[0].indices, axes[n].var)) dimensions.push_back(from[n]);
  }
  TENON_TRY(schedule.TransformLayout(block, cache, dimensions, to));
  TENON_TRY(schedule.SetScope(block, cache, scope));
  return copy;
}

absl::Status FuseReductionEpilogue(Schedule& schedule, const std::string& reduction,
                                   const std::string& epilogue) {
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(schedule.func(), reduction));
  const std::vector<Var> loops = TENON_TRY(schedule.LoopsOf(reduction));
  const auto first =
      absl::c_find_if(loops, [&](const Var& loop) { return block.ReducesOver(loop); });
  if (first == loops.begin() || first == loops.end())
    return block.Refuse("fuse an epilogue into", "it must reduce inside a spatial loop");
  return schedule.ReverseComputeAt(epilogue, first[-1]);
}

}  // namespace tenon
