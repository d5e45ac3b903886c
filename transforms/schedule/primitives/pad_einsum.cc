#include "tenon/transforms/schedule/primitives/pad_einsum.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/infer_blocks.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {
namespace {

// Puts each copy in place of the first whole expression that equals its factor and is not yet
// replaced.
class FactorReplacer : public Rewriter {
 public:
  FactorReplacer(const std::vector<Expr>& factors, std::vector<Expr> copies)
      : factors_(factors), copies_(std::move(copies)) {}

  using Rewriter::Rewrite;
  Expr Rewrite(const Expr& expr) override {
    for (size_t n = 0; n < factors_.size(); ++n) {
      if (copies_[n] && StructurallyEqual(expr, factors_[n]))
        return std::exchange(copies_[n], Expr());
    }
    return RewriteChildren(expr);
  }

  bool HasReplacedAll() const {
    return absl::c_all_of(copies_, [](const Expr& copy) { return !copy; });
  }

 private:
  const std::vector<Expr>& factors_;
  std::vector<Expr> copies_;
};

class Padder {
 public:
  Padder(const PrimFunc& func, SimpleBlock block)
      : func_(func), block_(std::move(block)), analyzer_(func), loops_(block_.NestLoops()) {}

  absl::StatusOr<PrimFunc> Run(const std::vector<int64_t>& multiples) {
    const std::optional<Reduction> sum = MatchReduction(block_.store);
    const auto* init = block_.init.As<Constant>();
    const auto is_plain = [](const For* loop) {
      return IsInt(loop->min, 0) && loop->kind == LoopKind::kSerial;
    };
    // An initial value of -0 is refused, since adding the padding's zeros would turn it into 0.
    if (!sum || sum->op != BinaryOp::kAdd || AsBinary(sum->operand, BinaryOp::kAdd) ||
        !Contains<BufferLoad>(sum->operand) || !EffectsOf(sum->operand).writes.empty() ||
        init == nullptr || (init->value.ToDouble() == 0 && init->value.bits() != 0) ||
        !block_.WritesWholeDomain() || !absl::c_all_of(loops_, is_plain))
      return Refuse(
          "it must be a sum of products with a constant T.init, in loops of its own that are not "
          "split");
    TENON_TRY(ChooseExtents(multiples));

    // The update keeps its own form, since a T.fma does not round as a sum of a product does.
    const std::vector<Expr> factors = FactorsOf(sum->operand);
    std::vector<Expr> copies;
    copies.reserve(factors.size());
    for (const Expr& factor : factors) copies.push_back(TENON_TRY(PadInput(factor)));
    FactorReplacer replacer(factors, copies);
    const Expr value = replacer.Rewrite(block_.store.value);
    if (!replacer.HasReplacedAll())
      return Refuse("its factors must stand in its formula as they are");
    return Finish(value);
  }

 private:
  absl::Status Refuse(std::string_view reason) const { return block_.Refuse("pad", reason); }

  absl::Status ChooseExtents(const std::vector<int64_t>& multiples) {
    const std::vector<BlockAxis>& axes = block_.block().axes;
    if (multiples.size() != axes.size() || absl::c_any_of(multiples, [](int64_t multiple) {
          return multiple < 1 || multiple > INT32_MAX;
        }))
      return Refuse(
          absl::StrCat("it needs a positive multiple for each of its ", axes.size(), " axes"));
    for (size_t i = 0; i < axes.size(); ++i) {
      const Expr& extent = axes[i].domain.extent;
      const Expr padded = Simplify(CeilDiv(extent, multiples[i]) * multiples[i], analyzer_);
      old_[Var::From(axes[i].value)] = extent;
      new_[Var::From(axes[i].value)] =
          IsInt(Simplify(padded - extent, analyzer_), 0) ? extent : padded;
    }
    return absl::OkStatus();
  }

  bool IsPadded(const Expr& loop) const {
    return old_.at(Var::From(loop)) != new_.at(Var::From(loop));
  }

  Image Box(const std::vector<Expr>& loops, const VarMap& extents) const {
    Image box;
    for (const Expr& loop : loops)
      box.coordinates.push_back({Var("point", kInt64), {Index(0), extents.at(Var::From(loop))}});
    return box;
  }

  Buffer PaddedLike(const Buffer& buffer, DataType type, const std::vector<Expr>& loops) const {
    const auto padded_extent = [&](const Expr& loop) { return new_.at(Var::From(loop)); };
    return TemporaryLike(buffer, "pad", type, Map(loops, padded_extent), "global");
  }

  std::string NewName(const Buffer& buffer) const {
    return UnusedBlockName(func_.WithBody(Seq({func_.body, Seq(before_)})), buffer->name);
  }

  // A product is taken apart only if both sides move along each padded step, since an infinity
  // times the padding would be NaN.
  std::vector<Expr> FactorsOf(const Expr& term) const {
    if (const auto* cast = term.As<Cast>()) return FactorsOf(cast->value);
    const Binary* product = AsBinary(term, BinaryOp::kMul);
    const auto suits = [&](const Var& loop) {
      return !IsPadded(loop) || (Mentions(product->a, loop) && Mentions(product->b, loop));
    };
    if (product == nullptr || IsPure(product->a) || IsPure(product->b) ||
        !absl::c_all_of(block_.reduction_loops, suits))
      return {term};
    return Joined(FactorsOf(product->a), FactorsOf(product->b));
  }

  // The dimensions of a factor's copy. A load whose indices are loops keeps their order.
  std::vector<Expr> LoopsOf(const Expr& factor) const {
    std::vector<Expr> loops;
    for (const For* loop : loops_) {
      if (Mentions(factor, loop->var)) loops.push_back(loop->var);
    }
    const auto* load = factor.As<BufferLoad>();
    return load != nullptr && load->indices.size() == loops.size() &&
                   absl::c_is_permutation(load->indices, loops)
               ? load->indices
               : loops;
  }

  absl::StatusOr<Expr> PadInput(const Expr& factor) {
    Buffer source;
    ForEach<BufferLoad>(factor,
                        [&](const BufferLoad& load) { source = source ? source : load.buffer; });
    const std::vector<Expr> own = LoopsOf(factor);
    Expr is_read;
    for (const For* loop : loops_) {
      if (absl::c_linear_search(own, loop->var)) continue;
      if (IsPadded(loop->var) && absl::c_linear_search(block_.reduction_loops, loop->var))
        return Refuse(absl::StrCat("'", source->name, "' does not vary along the padded axis '",
                                   loop->var.name(), "'"));
      is_read = And(is_read, Lt(Index(0), loop->extent));
    }
    if (absl::c_none_of(own, [&](const Expr& loop) { return IsPadded(loop); })) return factor;
    const Buffer padded = PaddedLike(source, factor.type(), own);
    const Span& span = factor.span();
    const Stmt fill = BlockOverImage(
        NewName(padded), Box(own, new_), padded->shape, span, [&](const std::vector<Expr>& point) {
          Expr inside = is_read;
          VarMap at_point;
          for (size_t d = 0; d < point.size(); ++d) {
            at_point[Var::From(own[d])] = point[d];
            if (IsPadded(own[d])) inside = And(inside, Lt(point[d], old_.at(Var::From(own[d]))));
          }
          const Expr value = IfThenElse(Simplify(inside, analyzer_), Substitute(factor, at_point),
                                        IntConstant(factor.type(), 0));
          return StoreTo(padded, point, value, span);
        });
    before_.insert(before_.end(), {Stmt(Allocate{padded}, span), fill});
    return LoadFrom(padded, own, span);
  }

  PrimFunc Finish(const Expr& value) {
    const BufferStore& store = block_.store;
    const Span& span = block_.block().body.span();
    const std::vector<For> loops =
        Map(loops_, [&](const For* loop) { return For{loop->var, loop->min, new_.at(loop->var)}; });
    std::vector<const For*> around = LoopsOn(std::span(block_.path).first(NestStart(block_.path)));
    for (const For& loop : loops) around.push_back(&loop);
    Stmt nest = InsideNewLoops(
        loops, BlockOverLoops(block_.block().name, around, block_.reduction_loops,
                              StoreTo(store.buffer, store.indices, value, span),
                              StoreTo(store.buffer, store.indices, block_.init, span)));
    if (absl::c_any_of(store.indices, [&](const Expr& index) { return IsPadded(index); })) {
      const Buffer padded = PaddedLike(store.buffer, store.buffer->dtype, store.indices);
      const Stmt copy =
          BlockOverImage(NewName(padded), Box(store.indices, old_), padded->shape, span,
                         [&](const std::vector<Expr>& point) {
                           return StoreTo(store.buffer, point, LoadFrom(padded, point, span), span);
                         });
      nest =
          Seq({Stmt(Allocate{padded}, span), Substitute(nest, {}, {{store.buffer, padded}}), copy});
    }
    return ReplaceAt(func_, std::span(block_.path).first(NestStart(block_.path) + 1),
                     Seq({Seq(before_), nest}));
  }

  const PrimFunc& func_;
  SimpleBlock block_;
  Analyzer analyzer_;
  std::vector<const For*> loops_;
  VarMap old_;  // The extent of each loop, before the padding and after it.
  VarMap new_;
  std::vector<Stmt> before_;
};

}  // namespace

absl::StatusOr<PrimFunc> PadContraction(const PrimFunc& func, std::string_view name,
                                        const std::vector<int64_t>& multiples) {
  return Padder(func, TENON_TRY(SimpleBlock::Find(func, name))).Run(multiples);
}

}  // namespace tenon
