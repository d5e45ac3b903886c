#include "tenon/transforms/schedule/primitives/shift_factor.h"

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/infer_blocks.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"

namespace tenon {

absl::StatusOr<WithBlocks> AddToFactor(const PrimFunc& func, std::string_view name,
                                       const Buffer& buffer, int64_t amount) {
  constexpr std::string_view kVerb = "shift a factor of";
  const SimpleBlock block = TENON_TRY(SimpleBlock::Find(func, name));
  const DataType type = block.store.value.type();
  const std::optional<ProductTerm> product = MatchSumOfProducts(block.store);
  if (!product || !type.is_integer() || type.is_vector() || !block.init)
    return block.Refuse(kVerb, "it must be an integer sum of products, with a T.init");
  const auto reads_buffer = [&](const Expr& factor) {
    return EffectsOf(factor).reads.contains(buffer->data);
  };
  if (!reads_buffer(product->a) && !reads_buffer(product->b))
    return block.Refuse(kVerb, absl::StrCat("neither factor reads '", buffer->name, "'"));
  const auto [shifted, other] = reads_buffer(product->a) ? std::pair(product->a, product->b)
                                                         : std::pair(product->b, product->a);
  const size_t start = NestStart(block.path);
  const std::vector<const For*> nest = block.NestLoops();
  const auto is_plain = [](const For* loop) {
    return loop->kind == LoopKind::kSerial && IsInt(loop->min, 0);
  };
  const auto is_in_nest = [&](const Var& var) {
    return absl::c_any_of(nest, [&](const For* loop) { return loop->var == var; });
  };
  if (!block.WritesWholeDomain() || !IsTrue(block.block().predicate) ||
      !absl::c_all_of(nest, is_plain) || !absl::c_all_of(block.reduction_loops, is_in_nest) ||
      !EffectsOf(other).writes.empty())
    return block.Refuse(kVerb, "it must still have a plain loop for each axis");

  std::vector<const For*> loops;
  std::vector<Expr> shape;
  std::vector<Expr> indices;
  Expr is_needed;
  for (const For* loop : nest) {
    if (absl::c_linear_search(block.reduction_loops, loop->var)) {
      loops.push_back(loop);
    } else if (Mentions(other, loop->var)) {
      loops.push_back(loop);
      shape.push_back(Max(loop->extent, Index(0)));
      indices.push_back(loop->var);
    } else {
      is_needed = And(is_needed, Lt(Index(0), loop->extent));
    }
  }
  const Span& span = block.block().body.span();
  const Buffer excess = TemporaryLike(block.store.buffer, "excess", type, shape, "global");
  const Expr extra = LoadFrom(excess, indices, span);
  const Expr shift = IntConstant(type, amount);
  const std::vector<const For*> around = LoopsOn(block.path);
  const std::string added = UnusedBlockName(func, excess->name);
  const Stmt before =
      InsideLoops(loops, BlockOverLoops(added, around, block.reduction_loops,
                                        StoreTo(excess, indices, extra + other, span),
                                        StoreTo(excess, indices, IntConstant(type, 0), span),
                                        IsTrue(is_needed) ? Expr() : is_needed));
  const auto& [result, point, value, mask] = block.store;
  const Stmt update = BlockOverLoops(
      std::string(name), around, block.reduction_loops,
      StoreTo(result, point, LoadFrom(result, point, span) + (shifted + shift) * other, span),
      StoreTo(result, point, block.init - extra * shift, span));
  return WithBlocks{
      ReplaceAt(func, std::span(block.path).first(start + 1),
                Seq({Stmt(Allocate{excess}, span), Clone(before), InsideLoops(nest, update)})),
      {added}};
}

}  // namespace tenon
