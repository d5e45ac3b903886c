#include "tenon/transforms/schedule/primitives/online_softmax.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/infer_blocks.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {
namespace {

constexpr std::string_view kVerb = "take online";

Expr WithoutWidening(const Expr& value) {
  const auto* cast = value.As<Cast>();
  return cast != nullptr && cast->value.type().is_float() &&
                 cast->value.type().bits < cast->type.bits
             ? cast->value
             : value;
}

// The load of `buffer` that is a factor of `term`, or null.
const BufferLoad* FactorFrom(const Buffer& buffer, const Expr& term) {
  if (const auto* cast = term.As<Cast>(); cast != nullptr && cast->type.is_float())
    return FactorFrom(buffer, cast->value);
  if (const Binary* product = AsBinary(term, BinaryOp::kMul)) {
    const BufferLoad* first = FactorFrom(buffer, product->a);
    return first != nullptr ? first : FactorFrom(buffer, product->b);
  }
  const auto* load = term.As<BufferLoad>();
  return load != nullptr && load->buffer == buffer ? load : nullptr;
}

// One of the softmax's blocks, with its perfect nest.
struct Part {
  const Stmt& nest() const { return block.path[NestStart(block.path)]; }
  const Stmt& sequence() const { return block.path[NestStart(block.path) - 1]; }
  // The store in terms of the block's axes, which do not change when a block is moved.
  const BufferStore& formula() const { return *block.block().body.As<BufferStore>(); }
  // The axes that index the store, as they are where `point` is stored. Null if one is no axis.
  std::optional<VarMap> AxesAt(const std::vector<Expr>& point) const {
    VarMap axes;
    for (size_t d = 0; d < point.size(); ++d) {
      const Var axis = Var::From(formula().indices[d]);
      if (!axis || !axes.emplace(axis, point[d]).second) return std::nullopt;
    }
    return axes;
  }

  SimpleBlock block;
  const For* along = nullptr;  // The loop along a row.
};

// A block that reduces over one loop, which is one of its axes.
absl::StatusOr<Part> ReductionPart(const PrimFunc& func, const std::string& name, BinaryOp op) {
  Part part{TENON_TRY(SimpleBlock::Find(func, name))};
  const std::optional<Reduction> reduction = MatchReduction(part.block.store);
  for (const For* loop : part.block.NestLoops()) {
    if (part.block.reduction_loops == std::vector{loop->var}) part.along = loop;
  }
  if (part.along == nullptr || !reduction || reduction->op != op || !part.block.init.As<Constant>())
    return part.block.Refuse(kVerb,
                             absl::StrCat("it must be a ", op == BinaryOp::kAdd ? "sum" : "maximum",
                                          " over one loop, from a constant"));
  return part;
}

class OnlineSoftmax {
 public:
  OnlineSoftmax(const PrimFunc& func, SimpleBlock exponentials, int64_t tile)
      : func_(func), exp_{std::move(exponentials)}, tile_(tile) {}

  absl::StatusOr<WithLoops> Run() {
    TENON_TRY(FindMaximum());
    for (const std::string& reader : ProducersOrConsumers(exp_.block.path, Direction::kWrite))
      TENON_TRY(AddSum(reader));
    TENON_TRY(CheckPlaces());

    std::vector<Stmt> before = {Initialize(max_)};
    const Buffer next = TemporaryFor(max_, "next", max_.block.store.buffer->dtype);
    const Buffer factor = TemporaryFor(max_, "factor", exp_.block.store.value.type());
    const std::vector<Expr>& row = max_.block.store.indices;
    const Expr old_max = LoadFrom(max_.block.store.buffer, row);
    body_.push_back(ReduceTile(max_, next, old_max));
    body_.push_back(ForEachResult(
        max_, factor->name,
        {factor, row,
         Expr(Call{
             factor->dtype, Intrinsic::kExp, {Finite(old_max) - Finite(LoadFrom(next, row))}})}));
    body_.push_back(
        ForEachResult(max_, NameOf(max_), {max_.block.store.buffer, row, LoadFrom(next, row)}));
    body_.push_back(ExponentialsOfTile());
    for (const auto& [sum, its_row] : sums_) {
      const auto& [total, point, value, mask] = sum.block.store;
      const Buffer part = TemporaryFor(sum, "part", total->dtype);
      before.push_back(Initialize(sum));
      body_.push_back(ReduceTile(sum, part, sum.block.init));
      body_.push_back(ForEachResult(
          sum, NameOf(sum),
          {total, point,
           LoadFrom(total, point) * LoadFrom(factor, its_row) + LoadFrom(part, point)}));
    }
    before.emplace_back(For{tiles_, Index(0), CeilDiv(max_.along->extent, tile_), Seq(body_)},
                        span());

    std::vector<Stmt> statements;
    size_t left = Parts().size();
    for (const Stmt& stmt : StatementsOf(exp_.sequence()))
      statements.push_back(!IsMoved(stmt) ? stmt : --left == 0 ? Seq(before) : Stmt());
    return WithLoops{ReplaceAt(func_, std::span(exp_.block.path).first(NestStart(exp_.block.path)),
                               Seq(statements)),
                     {tiles_}};
  }

 private:
  static const std::string& NameOf(const Part& part) { return part.block.block().name; }
  const Span& span() const { return exp_.block.block().body.span(); }

  std::vector<const Part*> Parts() const {
    std::vector<const Part*> parts = {&max_, &exp_};
    for (const auto& [sum, row] : sums_) parts.push_back(&sum);
    return parts;
  }
  bool IsMoved(const Stmt& stmt) const {
    return absl::c_any_of(Parts(), [&](const Part* part) { return part->nest() == stmt; });
  }

  absl::Status FindMaximum() {
    const Call* call = AsCall(exp_.formula().value, Intrinsic::kExp);
    const Binary* difference = call != nullptr ? AsBinary(call->args[0], BinaryOp::kSub) : nullptr;
    largest_ = difference != nullptr ? WithoutWidening(difference->b) : Expr();
    const auto* load = largest_ ? largest_.As<BufferLoad>() : nullptr;
    for (const std::string& producer : ProducersOrConsumers(exp_.block.path, Direction::kRead)) {
      const absl::StatusOr<SimpleBlock> block = SimpleBlock::Find(func_, producer);
      if (load == nullptr || !block.ok() || block->store.buffer != load->buffer) continue;
      max_ = TENON_TRY(ReductionPart(func_, producer, BinaryOp::kMax));
      // A maximum of anything else would not keep the exponentials from overflowing.
      std::optional<VarMap> axes = max_.AxesAt(load->indices);
      for (size_t d = 0; axes && d < exp_.formula().indices.size(); ++d) {
        for (const BlockAxis& axis : max_.block.block().axes) {
          if (axis.value == max_.along->var) (*axes)[axis.var] = exp_.formula().indices[d];
        }
        for (const For* loop : exp_.block.NestLoops()) {
          if (exp_.block.store.indices[d] == loop->var) exp_.along = loop;
        }
        along_ = d;
        if (exp_.along != nullptr && exp_.block.store.indices[d] == exp_.along->var &&
            !MentionsAny(largest_, VarsOf(exp_.formula().indices[d])) &&
            StructurallyEqual(Substitute(MatchReduction(max_.formula())->operand, *axes),
                              WithoutWidening(difference->a)))
          return absl::OkStatus();
      }
    }
    return exp_.block.Refuse(kVerb,
                             "it must be T.exp of a value less the maximum of that value's row");
  }

  // Whether the maximum's nest works out `row`, wherever the sum runs.
  bool HasMaximumOf(const Part& sum, const std::vector<Expr>& row) const {
    Analyzer analyzer = AnalyzerAt(func_, sum.block.path);
    analyzer.Assume(sum.block.block().predicate);
    const std::vector<Expr>& indices = max_.block.store.indices;
    VarMap iteration;
    Expr runs = max_.block.block().predicate;
    for (const For* loop : max_.block.NestLoops()) {
      if (loop == max_.along) continue;
      Expr value = loop->min;
      for (size_t d = 0; d < indices.size(); ++d) {
        if (Mentions(indices[d], loop->var))
          value = row[d] - Substitute(indices[d], {{loop->var, Index(0)}});
      }
      iteration[loop->var] = value;
      runs = And(runs, And(Le(loop->min, loop->var), Lt(loop->var, loop->min + loop->extent)));
    }
    for (size_t d = 0; d < indices.size(); ++d) runs = And(runs, Eq(indices[d], row[d]));
    return absl::c_all_of(Conjuncts(Substitute(runs, iteration)), [&](const Expr& part) {
      return analyzer.Proves(Simplify(part, analyzer));
    });
  }

  absl::Status AddSum(const std::string& name) {
    const Part sum = TENON_TRY(ReductionPart(func_, name, BinaryOp::kAdd));
    const Buffer& exponentials = exp_.block.store.buffer;
    const Expr term = MatchReduction(sum.block.store)->operand;
    const BufferLoad* factor = FactorFrom(exponentials, term);
    const std::optional<VarMap> axes =
        factor != nullptr ? exp_.AxesAt(factor->indices) : std::nullopt;
    if (!axes || factor->indices[along_] != sum.along->var ||
        Mentions(Substitute(largest_, *axes), sum.along->var) ||
        UsesOf(exponentials, sum.nest()).size() != 1 ||
        sum.block.store.buffer->dtype != exp_.block.store.value.type() ||
        sum.block.init.As<Constant>()->value.ToDouble() != 0)
      return sum.block.Refuse(
          kVerb, "it must add up, from zero and along the row, multiples of the exponentials");
    const std::vector<Expr> row = Substitute(largest_, *axes).As<BufferLoad>()->indices;
    if (!HasMaximumOf(sum, row))
      return sum.block.Refuse(
          kVerb, absl::StrCat("it may have a row that '", NameOf(max_), "' leaves out"));
    sums_.emplace_back(sum, row);
    return absl::OkStatus();
  }

  // All the parts move to the place of the last, and there each sees only running results.
  absl::Status CheckPlaces() const {
    const Buffer& exponentials = exp_.block.store.buffer;
    if (sums_.empty() || !IsPlainTemporary(func_, exponentials) ||
        UsesOf(exponentials, func_.body).size() != sums_.size() + 1)
      return exp_.block.Refuse(kVerb, "it must write a temporary that only sums read");
    for (const Part* part : Parts()) {
      if (part->sequence() != exp_.sequence() || !IsInt(part->along->min, 0) ||
          !StructurallyEqual(part->along->extent, max_.along->extent) ||
          Mentions(part->block.block().predicate, part->along->var) ||
          !IsPure(part->block.block().predicate) || !HasPlainLoops(*part))
        return part->block.Refuse(
            kVerb,
            "it must be beside the exponentials, in plain loops, one of them over a whole row");
      for (const Part* other : Parts()) {
        const size_t expected =
            (part == &exp_ && other == &max_) || (part != &max_ && other == &exp_);
        if (other != part && UsesOf(other->block.store.buffer, part->nest()).size() != expected)
          return part->block.Refuse(
              kVerb, absl::StrCat("it needs the whole result of '", NameOf(*other), "'"));
      }
    }
    std::vector<Stmt> moved;
    for (const Stmt& stmt : StatementsOf(exp_.sequence())) {
      if (IsMoved(stmt)) {
        moved.push_back(stmt);
      } else if (moved.size() < Parts().size() &&
                 Interfere(EffectsOf(stmt), EffectsOf(Seq(moved)))) {
        return exp_.block.Refuse(kVerb,
                                 "a statement before its last sum depends on it or its maximum");
      }
    }
    return absl::OkStatus();
  }

  static bool HasPlainLoops(const Part& part) {
    const std::vector<const For*> loops = part.block.NestLoops();
    return absl::c_all_of(loops, [&](const For* loop) {
      const Expr end = loop->min + loop->extent;
      return loop->kind == LoopKind::kSerial && IsPure(end) &&
             !MentionsAny(end, Map(loops, &For::var));
    });
  }

  // A row that starts with minus infinity would otherwise subtract that from itself.
  Expr Finite(const Expr& maximum) const {
    return CastTo(exp_.block.store.value.type(),
                  Max(maximum, Expr(Constant{Scalar::Lowest(maximum.type())})));
  }

  Buffer TemporaryFor(const Part& part, std::string_view role, DataType type) {
    const Buffer& like = part.block.store.buffer;
    const Buffer buffer = TemporaryLike(like, role, type, like->shape, "global");
    body_.emplace_back(Allocate{buffer}, span());
    return buffer;
  }

  // A block in fresh loops. They are the part's, with the row cut to a tile, or else without the
  // row.
  Stmt NewNest(const Part& part, const std::string& name, bool has_tile, const BufferStore& store,
               const Expr& init = Expr()) const {
    const For over_tiles{tiles_, Index(0), CeilDiv(part.along->extent, tile_)};
    For in_tile = *part.along;
    in_tile.extent = Index(tile_);
    std::vector<const For*> loops = part.block.NestLoops();
    has_tile ? absl::c_replace(loops, part.along, &std::as_const(in_tile))
             : void(std::erase(loops, part.along));
    const Expr position = tiles_ * tile_ + in_tile.var;
    const bool is_ragged = has_tile && AsInt(part.along->extent).value_or(1) % tile_ != 0;
    const Stmt block = BlockOverLoops(
        name == NameOf(part) ? name : UnusedBlockName(func_, name),
        Joined(Joined(LoopsOn(std::span(part.block.path).first(NestStart(part.block.path))),
                      {&over_tiles}),
               loops),
        init ? std::vector{in_tile.var} : std::vector<Var>(),
        Substitute(Stmt(store, span()), {{in_tile.var, position}}),
        init ? StoreTo(store.buffer, store.indices, init, span()) : Stmt(),
        And(part.block.PredicateWithout({}),
            is_ragged ? Lt(position, part.along->extent) : Expr()));
    return Clone(InsideLoops(loops, block));
  }

  Stmt ForEachResult(const Part& part, const std::string& name, const BufferStore& store) const {
    return NewNest(part, name, /*has_tile=*/false, store);
  }

  Stmt Initialize(const Part& part) const {
    const BufferStore& store = part.block.store;
    return ForEachResult(part, NameOf(part) + "_init",
                         {store.buffer, store.indices, part.block.init});
  }

  Stmt ReduceTile(const Part& part, const Buffer& result, const Expr& init) const {
    const std::vector<Expr>& point = part.block.store.indices;
    const auto [op, operand] = *MatchReduction(part.block.store);
    return NewNest(part, result->name, /*has_tile=*/true,
                   {result, point, Accumulated(op, LoadFrom(result, point), operand)}, init);
  }

  Stmt ExponentialsOfTile() const {
    BufferStore store = exp_.block.store;
    const Binary& difference = *store.value.As<Call>()->args[0].As<Binary>();
    store.value = Expr(Call{store.value.type(),
                            Intrinsic::kExp,
                            {difference.a - Finite(WithoutWidening(difference.b))}});
    return NewNest(exp_, NameOf(exp_), /*has_tile=*/true, store);
  }

  const PrimFunc& func_;
  Part max_;
  Part exp_;
  std::vector<std::pair<Part, std::vector<Expr>>> sums_;  // Each with the indices of its maximum.
  Expr largest_;      // The exponentials' load of the maximum, in terms of their axes.
  size_t along_ = 0;  // Their dimension along a row.
  int64_t tile_;
  const Var tiles_{"tile", kInt64};
  std::vector<Stmt> body_;
};

}  // namespace

absl::StatusOr<WithLoops> MakeSoftmaxOnline(const PrimFunc& func, std::string_view name,
                                            int64_t tile, bool strict_fp) {
  SimpleBlock block = TENON_TRY(SimpleBlock::Find(func, name));
  if (strict_fp) return block.Refuse(kVerb, "--strict-fp keeps every operation as it is written");
  if (tile < 2 || tile > kMaxSize)
    return block.Refuse(kVerb, "a tile must have at least 2 elements");
  return OnlineSoftmax(func, std::move(block), tile).Run();
}

}  // namespace tenon
