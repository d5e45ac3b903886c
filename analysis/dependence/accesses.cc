#include "tenon/analysis/dependence/accesses.h"

#include <iterator>
#include <span>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/calls.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/match_buffer.h"
#include "tenon/ir/semantics/matrix_product.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Inlining a chain of lets can double an index at each step. One that grows by more than this
// counts as unknown, which trades precision for compile time.
constexpr int kMaxInlinedNodes = 200;

class AccessFinder : public Visitor {
 public:
  AccessFinder(const Stmt& root, InnerBlocks inner_blocks, bool skips_temporaries, Var only = Var())
      : inner_blocks_(inner_blocks),
        skips_temporaries_(skips_temporaries),
        only_(std::move(only)),
        changing_(EffectsOf(root).writes) {
    Visit(root);
  }

  std::vector<Access> Take() {
    if (only_) std::erase_if(accesses_, [&](const Access& access) { return access.data != only_; });
    return std::move(accesses_);
  }

 private:
  void Visit(const Expr& expr) override {
    if (const std::optional<Atomic> atomic = MatchAtomic(expr)) {
      for (const Expr& index : atomic->place->indices) Visit(index);
      Visit(atomic->operand);
      atomic_ = atomic->op;
      for (const bool is_write : {false, true})
        Record(atomic->place->buffer, atomic->place->indices, is_write, expr.span());
      return atomic_.reset();
    }
    if (const BufferLoad* element = PointeeOf(expr)) {
      for (const Expr& index : element->indices) Visit(index);
      for (const bool is_write : {false, true})
        RecordRegion(WholeRegion(element->buffer), is_write, expr.span());
      return;
    }
    if (const std::optional<AllReduce> reduction = MatchAllReduce(expr))
      return VisitAllReduce(*reduction);
    if (const auto* load = expr.As<BufferLoad>()) {
      Record(load->buffer, load->indices, false, expr.span());
    } else if (const auto* flat = expr.As<FlatLoad>()) {
      RecordPointer(flat->data, false, expr.span(), flat->index, flat->element);
      return Visit(flat->index);
    } else if (const Var var = Var::From(expr); var && var.type() == kHandle) {
      for (const bool is_write : {false, true}) RecordPointer(var, is_write, statement_.span());
    } else if (AsCall(expr, Intrinsic::kCallExtern)) {
      for (const bool is_write : {false, true})
        RecordPointer(OutsideWorld(), is_write, expr.span());
    } else if (const auto* let = expr.As<Let>()) {
      Bind(let->var, let->value);
    } else if (const Call* lazy = AsCall(expr, Intrinsic::kIfThenElse)) {
      return VisitBranches(lazy->args[0], lazy->args[1], lazy->args[2]);
    } else if (const auto* both = expr.As<Binary>();
               both && IsLogical(both->op) && expr.type() == kBool) {
      return VisitBranches(both->op == BinaryOp::kAnd ? both->a : Negated(both->a), both->b,
                           Expr());
    }
    VisitChildren(expr);
  }

  void Visit(const Stmt& stmt) override {
    statement_ = stmt;
    if (const auto* flat = stmt.As<FlatStore>()) {
      Visit(flat->value);
      Visit(flat->index);
      RecordPointer(flat->data, true, stmt.span(), flat->index, flat->element);
    } else if (const auto* branch = stmt.As<If>()) {
      VisitBranches(branch->condition, branch->then_body, branch->else_body);
    } else if (const auto* loop = stmt.As<For>()) {
      if (loops_.empty() && CanSkip(stmt)) return;
      Visit(loop->min);
      Visit(loop->extent);
      const Range range{Expand(loop->min), Expand(loop->extent)};
      loops_.push_back({loop->var, range.min && range.extent ? range : Range()});
      Visit(loop->body);
      loops_.pop_back();
    } else if (const auto* block = stmt.As<Block>()) {
      VisitBlock(*block, stmt.span());
    } else if (const auto* attribute = stmt.As<Attribute>()) {
      Visit(attribute->body);
    } else if (const auto* sequence = stmt.As<Sequence>()) {
      VisitSequence(sequence->stmts);
    } else if (stmt.As<MatrixProduct>()) {
      Visit(AsLoops(stmt));
    } else if (stmt.As<While>()) {
      ++unknown_conditions_;
      VisitChildren(stmt);
      --unknown_conditions_;
    } else {
      VisitChildren(stmt);
      if (const auto* let = stmt.As<LetStmt>()) Bind(let->var, let->value);
      if (const auto* store = stmt.As<BufferStore>())
        Record(store->buffer, store->indices, true, stmt.span());
    }
  }

  // Whether a nest never uses `only_`. Most nests of a long function do not, so this saves time.
  bool CanSkip(const Stmt& nest) const {
    return only_ && matches_.empty() && !absl::c_linear_search(VarsUsedBy(nest), only_);
  }

  void VisitAllReduce(const AllReduce& reduction) {
    for (const Expr& value : reduction.values) Visit(value);
    Visit(reduction.condition);
    for (const Expr& place : reduction.places) {
      const auto* element = place.As<BufferLoad>();
      element != nullptr ? Record(element->buffer, element->indices, true, place.span())
                         : Visit(place);
    }
  }

  // Nothing runs after an assertion that fails.
  void VisitSequence(std::span<const Stmt> stmts) {
    Under(Expr(), [&] {
      for (const Stmt& stmt : stmts) {
        Visit(stmt);
        if (const auto* check = stmt.As<Assert>()) Assume(check->condition);
      }
    });
  }

  using Visitor::Define;
  void Define(const Buffer& buffer) override {
    // The buffer's own name means nothing outside, so a view counts as its bare pointer.
    if (buffer->is_view || skips_temporaries_) inner_buffers_.insert(buffer);
    if (!buffer->is_view && skips_temporaries_) inner_memory_.insert(buffer->data);
    for (const Expr& extent : buffer->shape) Visit(extent);
  }

  template <class Body>
  void VisitBranches(const Expr& condition, const Body& if_true, const Body& if_false) {
    if (condition) Visit(condition);
    Under(condition, [&] { Visit(if_true); });
    if (if_false) Under(Negated(condition), [&] { Visit(if_false); });
  }

  void Assume(const Expr& condition) {
    for (const Expr& part : Conjuncts(condition)) {
      const Expr expanded = Expand(part);
      if (expanded && IsPure(expanded)) {
        absl::c_copy(Conjuncts(expanded), std::back_inserter(conditions_));
      } else {
        ++unknown_conditions_;
      }
    }
  }

  // Calls `visit` while `condition` holds, and then forgets all that was assumed meanwhile.
  void Under(const Expr& condition, absl::FunctionRef<void()> visit) {
    const size_t size = conditions_.size();
    const int unknown = unknown_conditions_;
    Assume(condition);
    visit();
    conditions_.resize(size);
    unknown_conditions_ = unknown;
  }

  void VisitBlock(const Block& block, const Span& span) {
    if (block.predicate) Visit(block.predicate);
    for (const BlockAxis& axis : block.axes) {
      Visit(axis.value);
      Bind(axis.var, CastTo(axis.var.type(), axis.value));
    }
    for (const Buffer& buffer : block.allocations) Define(buffer);
    for (const MatchBuffer& match : block.matches) {
      for (const Range& range : match.source.ranges) Visit(range.min);
      for (const auto& [size, value] : MatchedSizes(match)) Bind(size, value);
      matches_[match.buffer->data] = &match;
    }
    if (inner_blocks_ == InnerBlocks::kTrustRegions && block.reads && block.writes) {
      return Under(block.predicate, [&] {
        for (const BufferRegion& region : *block.reads) RecordRegion(region, false, span);
        for (const BufferRegion& region : *block.writes) RecordRegion(region, true, span);
      });
    }
    Under(block.predicate, [&] { Visit(Seq({block.init, block.body})); });
  }

  void Bind(const Var& var, const Expr& value) { values_[var] = Expand(value); }

  // `expr` in terms of the loops, or null if that is too large or reads memory that changes.
  Expr Expand(const Expr& expr) const {
    bool known = true;
    const Expr expanded = RewriteExprs(expr, [&](const Expr& part) {
      const auto* load = part.As<BufferLoad>();
      known = known && !part.As<FlatLoad>() && !part.As<Let>() &&
              (!part.As<Call>() || IsPure(part.As<Call>()->callee)) &&
              (load == nullptr ||
               !(changing_.contains(load->buffer->data) || inner_buffers_.contains(load->buffer) ||
                 matches_.contains(load->buffer->data)));
      const auto found = values_.find(Var::From(part));
      if (found == values_.end()) return part;
      known = known && found->second;
      return found->second ? found->second : part;
    });
    return known &&
                   (expanded == expr || CountNodes(expanded) <= CountNodes(expr) + kMaxInlinedNodes)
               ? expanded
               : Expr();
  }

  void RecordRegion(const BufferRegion& region, bool is_write, const Span& span) {
    const size_t size = loops_.size();
    std::vector<Expr> indices;
    for (const Range& range : region.ranges) {
      indices.push_back(range.min);
      if (IsInt(range.extent, 1)) continue;
      const Var step("step", range.min.type());
      const Expr extent = Expand(range.extent);
      loops_.push_back({step, extent ? Range{IntConstant(step.type(), 0), extent} : Range()});
      indices.back() = range.min + step;
    }
    Record(region.buffer, indices, is_write, span);
    loops_.resize(size);
  }

  void Record(const Buffer& buffer, const std::vector<Expr>& indices, bool is_write,
              const Span& span) {
    if (inner_buffers_.contains(buffer))
      return RecordPointer(buffer->data, is_write, span, OffsetOf(buffer, indices), buffer->dtype);
    if (const auto match = matches_.find(buffer->data); match != matches_.end()) {
      return Record(match->second->source.buffer, SourceIndices(*match->second, indices), is_write,
                    span);
    }
    Access access = Here(buffer->data, is_write, span);
    access.buffer = buffer;
    for (const Expr& index : indices)
      access.indices.push_back(OneLane(Expand(index), index.type().element(), access.loops));
    accesses_.push_back(std::move(access));
  }

  // A scalar for any lane of `index`, which may be null.
  static Expr OneLane(const Expr& index, DataType type, std::vector<Varying>& loops) {
    if (index && !index.type().is_vector()) return index;
    if (const auto* same = index.As<Broadcast>()) return same->value;
    if (const Binary* sum = AsBinary(index, BinaryOp::kAdd)) {
      const Expr a = OneLane(sum->a, type, loops);
      return a + OneLane(sum->b, type, loops);
    }

    const Var lane("lane", type);
    const auto* ramp = index.As<Ramp>();
    loops.push_back(
        {lane, ramp ? Range{IntConstant(type, 0), IntConstant(type, ramp->lanes)} : Range()});
    return ramp != nullptr ? ramp->base + lane * ramp->stride : Expr(lane);
  }

  Access Here(const Var& data, bool is_write, const Span& span) const {
    const auto* store = statement_.As<BufferStore>();
    return {
        .data = data,
        .is_write = is_write,
        .loops = loops_,
        .conditions = conditions_,
        .span = span,
        .depth = loops_.size(),
        .conditions_are_complete = unknown_conditions_ == 0 && (store == nullptr || !store->mask),
        .statement = statement_,
        .atomic = atomic_};
  }

  void RecordPointer(const Var& data, bool is_write, const Span& span, const Expr& offset = Expr(),
                     DataType unit = kVoid) {
    if (const auto match = matches_.find(data); match != matches_.end()) {
      return RecordPointer(match->second->source.buffer->data, is_write, span);
    }
    if (inner_memory_.contains(data)) return;
    Access& access = accesses_.emplace_back(Here(data, is_write, span));
    if (offset) access.offset = OneLane(Expand(offset), offset.type().element(), access.loops);
    access.unit = unit;
  }

  InnerBlocks inner_blocks_;
  bool skips_temporaries_;
  Var only_;  // If set, the one memory of interest.
  int unknown_conditions_ = 0;
  absl::flat_hash_set<Var> changing_;
  absl::flat_hash_set<Var> inner_memory_;
  absl::flat_hash_set<Buffer> inner_buffers_;
  absl::flat_hash_map<Var, const MatchBuffer*> matches_;
  VarMap values_;
  std::vector<Varying> loops_;
  std::vector<Expr> conditions_;
  Stmt statement_;
  std::optional<BinaryOp> atomic_;
  std::vector<Access> accesses_;
};

}  // namespace

void RewriteAccess(Access& access, absl::FunctionRef<Expr(const Expr&)> rewrite) {
  for (Expr& index : access.indices) index = rewrite(index);
  if (access.offset) access.offset = rewrite(access.offset);
  for (Expr& condition : access.conditions) condition = rewrite(condition);
  for (auto& [var, range] : access.loops) {
    if (range.min) range = {rewrite(range.min), rewrite(range.extent)};
  }
}

std::vector<Access> FindAccesses(const Stmt& root, InnerBlocks inner_blocks) {
  return AccessFinder(root, inner_blocks, /*skips_temporaries=*/true).Take();
}

std::vector<Access> FindAllAccesses(const Stmt& root) {
  return AccessFinder(root, InnerBlocks::kLookInside, /*skips_temporaries=*/false).Take();
}

std::vector<Access> AccessesOf(const Buffer& buffer, const Stmt& root) {
  return AccessFinder(root, InnerBlocks::kLookInside, /*skips_temporaries=*/true, buffer->data)
      .Take();
}

std::vector<Access> UsesOf(const Buffer& buffer, const Stmt& root) {
  return AccessFinder(root, InnerBlocks::kLookInside, /*skips_temporaries=*/false, buffer->data)
      .Take();
}

std::vector<Extremes> BoundingBox(const std::vector<Access>& accesses, Analyzer& analyzer) {
  std::vector<Extremes> box;
  for (const Access& access : accesses) {
    for (size_t d = 0; d < access.indices.size(); ++d) {
      const Extremes extremes = Relax(access.indices[d], access.loops, access.conditions, analyzer);
      if (d == box.size()) {
        box.push_back(extremes);
      } else {
        box[d] = Union(box[d], extremes, analyzer);
      }
    }
  }
  return box;
}

BufferRegion RegionOf(const Buffer& buffer, const std::vector<Extremes>& box, Analyzer& analyzer) {
  BufferRegion region = WholeRegion(buffer);
  for (size_t d = 0; d < box.size(); ++d) {
    const auto& [low, high] = box[d];
    if (!low || !high) continue;
    const DataType type = low.type() == high.type() ? low.type() : kInt64;
    const Expr extent = Simplify(CastTo(type, high) - CastTo(type, low) + 1, analyzer);
    // Conditions can rule an access out altogether.
    const Expr zero = IntConstant(type, 0);
    region.ranges[d] =
        AsInt(extent).value_or(1) > 0 ? Range{CastTo(type, low), extent} : Range{zero, zero};
  }
  return region;
}

}  // namespace tenon
