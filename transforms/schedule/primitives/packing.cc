#include "tenon/transforms/schedule/primitives/packing.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/constants.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/analysis/reductions/init_hoisting.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/reduction_nest.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/support/try.h"
#include "tenon/transforms/normalize/infer_blocks.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

// Up to this bound on a loop's extent, a tile has a constant size at the cost of some unused
// elements. A larger bound comes from the range of a size's type, and would waste memory.
constexpr int64_t kMaxFixedExtent = 1 << 16;

// Whether the analyzer proves each read in `expr` to be inside its buffer.
bool ReadsInRange(const Expr& expr, Analyzer& analyzer) {
  return absl::c_all_of(FindAccesses(Stmt(Evaluate{expr})), [&](const Access& read) {
    const Analyzer::Scope scope(analyzer);
    for (const Expr& condition : read.conditions) analyzer.Assume(condition);
    bool is_inside = static_cast<bool>(read.buffer);
    for (size_t d = 0; d < read.indices.size() && is_inside; ++d) {
      is_inside = analyzer.Proves(Le(Index(0), read.indices[d])) &&
                  analyzer.Proves(Lt(read.indices[d], read.buffer->shape[d]));
    }
    return is_inside;
  });
}

// Every element of an argument has a value, which a temporary's may not.
bool ReadsOnlyArguments(const PrimFunc& func, const Expr& expr) {
  return !Contains<BufferLoad>(
      expr, [&](const BufferLoad& load) { return !IsArgument(func, load.buffer); });
}

bool ReadsOnlyConstants(const PrimFunc& func, const Expr& expr) {
  return !Contains<BufferLoad>(
      expr, [&](const BufferLoad& load) { return !IsConstantArgument(func, load.buffer); });
}

// Whether `stmt` is a sequence with no let and no view, whose names a copy could not use.
bool IsSequenceWithoutAliases(const Stmt& stmt) {
  const auto is_alias = [](const Stmt& s) { return s.As<LetStmt>() || s.As<DeclareView>(); };
  return stmt.As<Sequence>() && absl::c_none_of(StatementsOf(stmt), is_alias);
}

// The part of a simple block's nest that one iteration of the loop `at` runs. With a null `at`,
// that is all the loops around the block.
struct Tile {
  static absl::StatusOr<Tile> Find(const PrimFunc& func, std::string_view name, const Var& at) {
    Tile tile{TENON_TRY(SimpleBlock::Find(func, name))};
    const Path& path = tile.block.path;
    const auto loop = absl::c_find_if(
        path, [&](const Stmt& s) { return s.As<For>() && (!at || s.As<For>()->var == at); });
    if (loop == path.end())
      return tile.block.Refuse(
          "pack for", at ? absl::StrCat("it is not inside '", at.name(), "'") : "it is in no loop");
    tile.start = loop - path.begin() + (at ? 1 : 0);
    for (const Stmt& stmt : tile.inside()) {
      const auto* inner = stmt.As<For>();
      if (inner != nullptr) tile.vars.push_back(inner->var);
      if (inner != nullptr ? IsInt(inner->min, 0) && IsPure(inner->extent)
                           : stmt == path.back() || IsSequenceWithoutAliases(stmt))
        continue;
      return tile.block.Refuse("pack for",
                               "only loops from 0 may stand between it and the given loop");
    }
    return tile;
  }

  std::span<const Stmt> inside() const { return std::span(block.path).subspan(start); }
  std::span<const Stmt> path_to_body() const { return std::span(block.path).first(start + 1); }
  const For* Loop(const Var& var) const {
    const std::vector<const For*> loops = LoopsOn(block.path);
    return *absl::c_find_if(loops, [&](const For* loop) { return loop->var == var; });
  }

  // Adds to the tile the loops of `layout` that are outside it, so that a copy covers all their
  // iterations. Returns the statement throughout which the copied data must not change.
  absl::StatusOr<Stmt> Widen(const std::vector<Var>& layout) {
    size_t top = start;
    for (size_t n = start; n-- > 0;) {
      const auto* loop = block.path[n].As<For>();
      if (loop == nullptr || !absl::c_linear_search(layout, loop->var)) continue;
      top = n;
      vars.insert(vars.begin(), loop->var);
      if (!IsInt(loop->min, 0) || !AsInt(loop->extent))
        return block.Refuse("pack for", "a loop outside must have a constant extent");
    }
    for (const Stmt& stmt : std::span(block.path).subspan(top, start - top)) {
      const auto* loop = stmt.As<For>();
      if (loop != nullptr
              ? !IsPure(loop->min + loop->extent) || !VarsIn(loop->min + loop->extent).empty()
              : !IsSequenceWithoutAliases(stmt))
        return block.Refuse("pack for", "the loops outside must all run the given one alike");
    }
    return block.path[top];
  }

  // The tile's loops that `expr` mentions, outermost first.
  std::vector<Var> VarsIn(const Expr& expr) const {
    return Without(vars, [&](const Var& var) { return !Mentions(expr, var); });
  }

  bool UsesOnly(const Expr& expr, const std::vector<Var>& allowed) const {
    return absl::c_all_of(VarsIn(expr),
                          [&](const Var& var) { return absl::c_linear_search(allowed, var); });
  }

  // A buffer with a dimension for each of `dimensions`, as long as that loop can be.
  absl::StatusOr<Buffer> BufferOver(const PrimFunc& func, const std::vector<Var>& dimensions,
                                    const Buffer& like, DataType dtype) const {
    Analyzer analyzer = AnalyzerAt(func, block.path);
    std::vector<Expr> shape;
    std::vector<Var> earlier;
    for (const Var& var : dimensions) {
      const Expr& extent = Loop(var)->extent;
      const int64_t most = analyzer.BoundsOf(extent).high;
      if (!UsesOnly(extent, earlier) || (most > kMaxFixedExtent && !VarsIn(extent).empty())) {
        return block.Refuse(
            "pack for", absl::StrCat("the extent of '", var.name(), "' is not fixed in the tile"));
      }
      shape.push_back(most > kMaxFixedExtent ? extent : Index(std::max<int64_t>(most, 0)));
      earlier.push_back(var);
    }
    return TemporaryLike(like, "packed", dtype, shape,
                         LoopsOn(std::span(block.path).first(start)).empty() ? "global" : "local");
  }

  // A condition that holds if the block runs at all in the tile's loops other than `spatial`. Where
  // the condition fails the block touches nothing, so its copies must not either. May be null.
  Expr RunCondition(const PrimFunc& func, const std::vector<Var>& spatial) const {
    Analyzer analyzer = AnalyzerAt(func, path_to_body());
    std::vector<Expr> needed;
    VarMap first;
    for (const Var& var : vars) {
      if (absl::c_linear_search(spatial, var)) continue;
      first[var] = Index(0);
      needed.push_back(Lt(Index(0), Loop(var)->extent));
    }
    for (const Expr& part : Conjuncts(block.block().predicate)) {
      const Analyzer::Scope scope(analyzer);
      AssumeOutside(inside(), analyzer);
      analyzer.Assume(part);
      if (const Expr at_first = Substitute(part, first);
          at_first != part && analyzer.Proves(at_first))
        needed.push_back(at_first);
    }
    Expr runs;
    for (const Expr& part : needed) {
      if (VarsIn(part).empty() && !analyzer.Proves(part)) runs = And(runs, part);
    }
    return runs;
  }

  // Whether `operand` reads only inside arguments, even where the block would not have run.
  bool IsAlwaysSafe(const PrimFunc& func, const Expr& operand, const std::vector<Var>& dimensions,
                    const Expr& predicate) const {
    Analyzer analyzer = AnalyzerAt(func, path_to_body());
    for (const Var& var : dimensions) analyzer.AssumeLoop(var, {Index(0), Loop(var)->extent});
    if (predicate) analyzer.Assume(predicate);
    return ReadsOnlyArguments(func, operand) && ReadsInRange(operand, analyzer);
  }

  // For a guard that ties several of the tile's loops, as a triangle's does: a condition without
  // which it holds nowhere in the tile. May be null.
  Expr HoldsSomewhere(const PrimFunc& func, const Expr& guard) const {
    Analyzer analyzer = AnalyzerAt(func, path_to_body());
    const std::vector<Varying> loops = Map(
        VarsIn(guard), [&](const Var& var) { return Varying{var, {Index(0), Loop(var)->extent}}; });
    const std::optional<AffineForm> slack = AnalyzerAt(func, block.path).SlackOf(guard);
    const Expr most =
        slack && loops.size() > 1 ? Relax(slack->ToExpr(kInt64), loops, {}, analyzer).high : Expr();
    return most && VarsIn(most).empty() && !AnalyzerAt(func, block.path).Proves(Le(Index(0), most))
               ? Le(Index(0), most)
               : Expr();
  }

  // Fresh serial loops over `dimensions`, round a block that runs `store`.
  Stmt CopyNest(std::string name, const std::vector<Var>& dimensions, const BufferStore& store,
                const Expr& predicate) const {
    Stmt nest = BlockOverLoops(std::move(name), LoopsOn(block.path), {}, Stmt(store, span()),
                               Stmt(), predicate);
    for (const Var& var : std::views::reverse(dimensions))
      nest = Stmt(For{var, Index(0), Loop(var)->extent, nest}, span());
    return Clone(nest);
  }

  // The tile's body, with the block's store, initial value and predicate replaced.
  Stmt BodyWith(const BufferStore& store, const Expr& init, const Expr& predicate) const {
    const Stmt first = init ? StoreTo(store.buffer, store.indices, init, span()) : Stmt();
    const Stmt changed =
        BlockOverLoops(block.block().name, LoopsOn(block.path), block.reduction_loops,
                       Stmt(store, span()), first, predicate);
    return ReplaceAt({}, inside(), changed).body;
  }

  const Span& span() const { return block.block().body.span(); }

  SimpleBlock block;
  size_t start = 0;       // Where the tile's body is on the block's path.
  std::vector<Var> vars;  // Of the tile's loops, outermost first.
};

// Whether `expr` must be copied whole: a part that is evaluated only under a condition, or that
// uses a let, cannot move without it.
bool IsIndivisible(const Expr& expr) {
  const auto* binary = expr.As<Binary>();
  return expr.As<BufferLoad>() || expr.As<Let>() || AsCall(expr, Intrinsic::kIfThenElse) ||
         (binary && IsLogical(binary->op));
}

std::vector<Expr> PartsOf(const Expr& expr) {
  if (IsIndivisible(expr)) return {};
  if (const auto* e = expr.As<Binary>()) return {e->a, e->b};
  if (const auto* e = expr.As<Cast>()) return {e->value};
  if (const auto* e = expr.As<Select>()) return {e->condition, e->if_true, e->if_false};
  if (const auto* e = expr.As<Call>()) return e->args;
  return {};
}

// The largest expression round the first load of `buffer` that varies with no more
// loops than it. With a `layout`, the load must vary with just those loops.
Expr OperandAround(const PrimFunc& func, const Expr& expr, const Buffer& buffer,
                   const std::vector<Var>& layout, const Tile& tile, const Effects& tile_effects) {
  const Effects effects = EffectsOf(expr);
  if (!effects.reads.contains(buffer->data)) return Expr();
  const auto inside = [&](const Expr& part) {
    return OperandAround(func, part, buffer, layout, tile, tile_effects);
  };
  const bool is_stable = !Interfere(effects, tile_effects);
  if (IsIndivisible(expr)) {
    if (is_stable && (layout.empty() || absl::c_is_permutation(layout, tile.VarsIn(expr))))
      return expr;
    // A read that is in range whatever the condition may be copied without the condition.
    const Call* choice = AsCall(expr, Intrinsic::kIfThenElse);
    const Expr operand = choice != nullptr ? inside(choice->args[1]) : Expr();
    return operand && tile.IsAlwaysSafe(func, operand, tile.VarsIn(operand), Expr()) ? operand
                                                                                     : Expr();
  }
  for (const Expr& part : PartsOf(expr)) {
    const Expr operand = inside(part);
    if (!operand) continue;
    // A copy of constants alone is made once, and one with other data in it in every call.
    const bool grows = operand == part && is_stable && tile.VarsIn(expr) == tile.VarsIn(part) &&
                       ReadsOnlyConstants(func, expr) == ReadsOnlyConstants(func, part);
    return grows ? expr : operand;
  }
  return Expr();
}

// The same value in a narrower type, or null if that might not hold it.
Expr Narrowed(const Expr& value, DataType type) {
  if (type.is_vector() || value.type().is_vector()) return Expr();
  if (type.is_integer() && value.type().is_integer())
    return Analyzer().BoundsOf(value).FitsIn(type) ? CastTo(type, value) : Expr();
  if (value.type() == type) return value;
  if (!type.is_float() || !value.type().is_float() || value.type().bits <= type.bits) return Expr();
  if (const auto* cast = value.As<Cast>()) return Narrowed(cast->value, type);
  if (const auto* number = value.As<Constant>())
    return number->value.bits() == 0 ? IntConstant(type, 0) : Expr();
  const Call* choice = AsCall(value, Intrinsic::kIfThenElse);
  if (choice == nullptr) return Expr();
  const auto arm = [&](const Expr& each) { return Narrowed(each, type); };
  return arm(choice->args[1]) && arm(choice->args[2])
             ? IfThenElse(choice->args[0], arm(choice->args[1]), arm(choice->args[2]))
             : Expr();
}

// Makes each load safe in the padding, with as few of the guards as will do.
class LoadGuarder : public Rewriter {
 public:
  LoadGuarder(const PrimFunc& func, const Tile& tile, std::vector<Expr> guards, Buffer padded)
      : func_(func),
        tile_(tile),
        analyzer_(func),
        guards_(std::move(guards)),
        padded_(std::move(padded)) {
    if (!guards_.empty()) AssumeOutside(tile.block.path, analyzer_);
  }

  void Assume(const Expr& condition) { analyzer_.Assume(condition); }

  using Rewriter::Rewrite;
  Expr Rewrite(const Expr& expr) override {
    const auto* load = expr.As<BufferLoad>();
    if (IsPure(expr) || (load != nullptr && load->buffer == padded_)) return expr;
    if (!IsIndivisible(expr) && !expr.As<FlatLoad>()) return RewriteChildren(expr);
    Expr own;
    Expr others;
    Expr narrow;  // Those of its own guards that vary with no more loops than the load.
    for (const Expr& guard : guards_) {
      // Two that share only a loop outside the tile are still independent within it.
      const bool is_own =
          MentionsAny(guard, tile_.VarsIn(guard).empty() ? VarsOf(expr) : tile_.VarsIn(expr));
      (is_own ? own : others) = And(is_own ? own : others, guard);
      if (is_own && tile_.UsesOnly(guard, tile_.VarsIn(expr))) narrow = And(narrow, guard);
    }
    const Expr zero = IntConstant(expr.type(), 0);
    // A guard that ties the load to further loops, as a triangle's does, would prevent packing it.
    if (Conjuncts(narrow).size() < Conjuncts(own).size() && ReadsOnlyArguments(func_, expr) &&
        ReadsInRange(IfThenElse(narrow, expr, zero), analyzer_))
      return IfThenElse(narrow, expr, zero);
    Expr guarded = IfThenElse(own, expr, zero);
    return !others || RepeatsRealLoad(guarded, others) || ReadsInRange(guarded, analyzer_)
               ? guarded
               : IfThenElse(And(own, others), expr, zero);
  }

 private:
  // Whether `guard` holds in the first iteration of the loops that do not move `load`.
  bool RepeatsRealLoad(const Expr& load, const Expr& guard) const {
    VarMap first;
    for (const Var& var : tile_.vars) {
      if (!tile_.VarsIn(tile_.Loop(var)->extent).empty()) return false;
      if (!Mentions(load, var)) first[var] = Index(0);
    }
    return analyzer_.Proves(Substitute(guard, first));
  }

  const PrimFunc& func_;
  const Tile& tile_;
  Analyzer analyzer_;
  std::vector<Expr> guards_;
  Buffer padded_;
};

// For a reduction that starts outside the tile, the condition that an earlier iteration has already
// updated the tile's elements. Null if the reduction starts inside.
absl::StatusOr<Expr> ResumeCondition(const PrimFunc& func, const Tile& tile) {
  const SimpleBlock& block = tile.block;
  std::vector<Var> outer = block.reduction_loops;
  std::erase_if(outer, [&](const Var& var) { return absl::c_linear_search(tile.vars, var); });
  if (outer.empty()) return Expr();
  const ReductionNest nest = *ReductionOf(func, block.path.back());
  const size_t start = block.path.size() - nest.path().size();
  Analyzer analyzer = AnalyzerAt(func, std::span(block.path).first(start + 1));
  // Every element must be visited in the first iteration, and by nothing else in between.
  bool has_first =
      start >= NestStart(block.path) && !nest.has_shared_loops() && CanHoistInit(nest, analyzer);
  Expr resumes;
  for (const For* loop : LoopsOn(nest.path())) {
    if (absl::c_linear_search(outer, loop->var)) {
      has_first &= IsPure(loop->min + loop->extent) && analyzer.Proves(Lt(Index(0), loop->extent));
      const Expr is_later = Lt(loop->min, loop->var);
      resumes = resumes ? Or(resumes, is_later) : is_later;
    } else if (!absl::c_linear_search(block.reduction_loops, loop->var)) {
      has_first &= !MentionsAny(loop->min + loop->extent, outer);
    }
  }
  for (const Expr& part : Conjuncts(block.block().predicate)) {
    const auto reduces = [&](const Var& var) {
      return absl::c_linear_search(block.reduction_loops, var);
    };
    has_first &= !MentionsAny(part, outer) || absl::c_any_of(tile.VarsIn(part), reduces);
  }
  if (!has_first || MentionsAny(block.init, block.reduction_loops))
    return block.Refuse("pack the write of", "its T.init is outside the loop; decompose it first");
  return resumes;
}

absl::Status CheckAccumulates(const PrimFunc& func, const Tile& tile,
                              const std::vector<Var>& spatial) {
  const SimpleBlock& block = tile.block;
  const auto refuse = [&](std::string_view reason) {
    return block.Refuse("pack the write of", reason);
  };
  if (tile.start < NestStart(block.path)) return refuse("it is not alone in the loop");
  for (const Access& access : FindAccesses(block.path[tile.start])) {
    const bool same = access.buffer == block.store.buffer &&
                      StructurallyEqual(access.indices, block.store.indices);
    if (access.data == block.store.buffer->data && !same)
      return refuse("it reads other elements of what it writes");
  }
  if (EffectsOf(block.init).reads.contains(block.store.buffer->data))
    return refuse("its T.init reads what it writes");
  if (!IsPure(block.block().predicate)) return refuse("its predicate reads memory");
  Analyzer analyzer = AnalyzerAt(func, tile.path_to_body());
  for (const Var& loop : spatial) {
    if (const auto dependence = FindDependence(block.path[tile.start], loop, analyzer))
      return refuse(dependence->Describe());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<WithBlocks> PackRead(const PrimFunc& func, std::string_view name,
                                    const Buffer& buffer, const Var& at,
                                    const std::vector<Var>& layout, std::optional<DataType> dtype) {
  Tile tile = TENON_TRY(Tile::Find(func, name, at));
  const Stmt scope = TENON_TRY(tile.Widen(layout));
  const SimpleBlock& block = tile.block;
  const auto refuse = [&](std::string_view reason) {
    return block.Refuse("pack a read of", reason);
  };
  Expr operand = OperandAround(func, block.store.value, buffer, layout, tile, EffectsOf(scope));
  if (!operand)
    return refuse(absl::StrCat("it has no read of '", buffer->name,
                               "' that the loop leaves unchanged and that fits the layout"));
  // Arithmetic whose result would not fit the type stays in the block.
  while (dtype && !Narrowed(operand, *dtype) && !PartsOf(operand).empty()) {
    const std::vector<Expr> parts = PartsOf(operand);
    operand = *absl::c_find_if(
        parts, [&](const Expr& part) { return EffectsOf(part).reads.contains(buffer->data); });
  }
  const std::vector<Var> dimensions = layout.empty() ? tile.VarsIn(operand) : layout;

  // The copy may read only what the block would have.
  Expr predicate;
  bool is_tied = false;
  for (const Expr& part : Conjuncts(block.block().predicate)) {
    if (tile.UsesOnly(part, dimensions) && IsPure(part)) {
      predicate = And(predicate, part);
    } else {
      is_tied |= MentionsAny(part, VarsOf(operand));
    }
  }
  if (is_tied && !tile.IsAlwaysSafe(func, operand, dimensions, predicate))
    return refuse("its predicate ties the read to other loops");
  if (at || !tile.IsAlwaysSafe(func, operand, dimensions, predicate)) {
    for (const Var& var : tile.vars) {
      const Expr& extent = tile.Loop(var)->extent;
      if (!absl::c_linear_search(dimensions, var) && tile.UsesOnly(extent, dimensions))
        predicate = And(predicate, Lt(Index(0), extent));
    }
  }
  const Expr held = dtype ? Narrowed(operand, *dtype) : operand;
  if (!held)
    return refuse(absl::StrCat("its values are not known to fit ", dtype.value_or(kVoid).name()));
  const Buffer packed = TENON_TRY(tile.BufferOver(func, dimensions, buffer, held.type()));
  const std::vector<Expr> indices(dimensions.begin(), dimensions.end());
  BufferStore store = block.store;
  store.value = RewriteExprs(store.value, [&](const Expr& expr) {
    return StructurallyEqual(expr, operand) ? CastTo(operand.type(), LoadFrom(packed, indices))
                                            : expr;
  });
  const std::string copy = UnusedBlockName(func, packed->name);
  const Stmt body = Seq({Stmt(Allocate{packed}, tile.span()),
                         tile.CopyNest(copy, dimensions, {packed, indices, held},
                                       IsTrue(predicate) ? Expr() : predicate),
                         tile.BodyWith(store, block.init, block.block().predicate)});
  return WithBlocks{ReplaceAt(func, tile.path_to_body(), body), {copy}};
}

absl::StatusOr<WithBlocks> PackWrite(const PrimFunc& func, std::string_view name, const Var& at,
                                     bool pad, bool strict_fp) {
  if (!at) return ErrorAt(func.span, "a write is packed at a loop");
  const Tile tile = TENON_TRY(Tile::Find(func, name, at));
  const SimpleBlock& block = tile.block;
  std::vector<Var> spatial = tile.vars;
  std::erase_if(spatial, [&](const Var& var) { return !block.IndexMentions(var); });
  TENON_TRY(CheckAccumulates(func, tile, spatial));
  const Expr resumes = TENON_TRY(ResumeCondition(func, tile));

  Expr inside;  // Holds where an element of the tile is not padding.
  Expr predicate;
  for (const Expr& part : Conjuncts(block.block().predicate)) {
    const bool is_spatial = tile.UsesOnly(part, spatial);
    if (!is_spatial && MentionsAny(part, spatial))
      return block.Refuse("pack the write of", "its predicate mixes both kinds of loop");
    if (is_spatial) inside = And(inside, part);
    predicate = And(predicate, is_spatial && pad ? tile.HoldsSomewhere(func, part) : part);
  }
  const Buffer& target = block.store.buffer;
  const bool loads = !block.init && EffectsOf(block.store.value).reads.contains(target->data);
  if (!block.init && !loads && spatial != tile.vars)
    return block.Refuse("pack the write of", "it overwrites its elements");
  const std::optional<SumUpdate> sum =
      strict_fp || spatial == tile.vars ? std::nullopt : SumUpdate::Match(block.store);
  const Buffer packed =
      TENON_TRY(tile.BufferOver(func, spatial, target, sum ? sum->type : target->dtype));
  const std::vector<Expr> indices(spatial.begin(), spatial.end());
  const Expr accumulator = LoadFrom(packed, indices, tile.span());
  LoadGuarder guarder(func, tile, pad ? Conjuncts(inside) : std::vector<Expr>(), packed);
  const Expr init = block.init ? CastTo(packed->dtype, guarder.Rewrite(block.init)) : Expr();
  guarder.Assume(predicate);
  const auto in_tile = [&](const BufferLoad& load, const Expr& expr) {
    return load.buffer == target ? accumulator : expr;
  };
  const Expr value = guarder.Rewrite(sum ? absl::c_accumulate(sum->terms, accumulator)
                                         : RewriteEach<BufferLoad>(block.store.value, in_tile));

  const Expr old = LoadFrom(target, block.store.indices, tile.span());
  const Expr runs = loads ? tile.RunCondition(func, spatial) : Expr();
  std::vector<Stmt> body = {Stmt(Allocate{packed}, tile.span())};
  std::vector<std::string> copies;
  const auto copy = [&](const char* suffix, const BufferStore& store, const Expr& condition) {
    copies.push_back(UnusedBlockName(func, packed->name + suffix));
    body.push_back(tile.CopyNest(copies.back(), spatial, store, condition));
  };
  // A float sum that starts outside sums each tile from zero and adds that to its result. Fewer
  // additions then round at the magnitude of the whole sum, and later passes still see that sum.
  const bool adds = sum && (resumes || loads);
  if (resumes && adds)
    copy("_init", {target, block.store.indices, block.init}, And(Negated(resumes), inside));
  if (resumes && !adds) copy("_init", {packed, indices, init}, pad ? Expr() : inside);
  if (adds) {
    copy("_load", {packed, indices, IdentityOf(BinaryOp::kAdd, packed->dtype)}, Expr());
  } else if (resumes || loads) {
    copy("_load", {packed, indices, IfThenElse(inside, old, IntConstant(old.type(), 0))},
         And(resumes, runs));
  }
  body.push_back(tile.BodyWith({packed, indices, value}, resumes ? Expr() : init, predicate));
  const Expr result =
      adds ? Accumulated(BinaryOp::kAdd, old, accumulator) : CastTo(old.type(), accumulator);
  copy("_store", {target, block.store.indices, result}, And(inside, runs));
  return WithBlocks{ReplaceAt(func, tile.path_to_body(), Seq(body)), copies};
}

}  // namespace tenon
