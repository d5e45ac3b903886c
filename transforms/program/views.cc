#include "tenon/transforms/program/views.h"

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/polynomial.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

// A perfect nest of serial loops from 0 round one store, which is given in terms of the loops.
struct PlainNest {
  static std::optional<PlainNest> Of(const Stmt& stmt) {
    PlainNest nest;
    Stmt body = stmt;
    while (const auto* loop = body.As<For>()) {
      if (loop->kind != LoopKind::kSerial || !IsInt(loop->min, 0) || !IsPure(loop->extent) ||
          MentionsAny(loop->extent, nest.loops))
        return std::nullopt;
      nest.loops.push_back(loop->var);
      nest.extents.push_back(loop->extent);
      body = loop->body;
    }
    if (const auto* block = body.As<Block>()) {
      if (block->init || !IsTrue(block->predicate) || !block->allocations.empty() ||
          !block->body.As<BufferStore>())
        return std::nullopt;
      body = Substitute(block->body, AxisValues(*block));
    }
    const auto* store = body.As<BufferStore>();
    if (store == nullptr || store->mask || store->value.type().is_vector() ||
        !ArePure(store->indices))
      return std::nullopt;
    nest.store = *store;
    nest.span = body.span();
    return nest;
  }

  std::vector<Var> loops;
  std::vector<Expr> extents;
  BufferStore store;
  Span span;
};

bool Divides(const Expr& expr) {
  return Contains<Binary>(expr, [](const Binary& each) {
    return each.op == BinaryOp::kFloorDiv || each.op == BinaryOp::kFloorMod;
  });
}

Expr ProductOf(const std::vector<Expr>& extents) {
  return absl::c_accumulate(extents, Index(1), [](const Expr& a, const Expr& b) { return a * b; });
}

class ViewFinder {
 public:
  ViewFinder(Dataflow& flow, int alignment)
      : flow_(flow), alignment_(alignment), analyzer_(flow.NewAnalyzer()) {}

  void Run() {
    CountUses();
    for (Statement& statement : std::exchange(flow_.statements, {})) {
      const std::optional<PlainNest> nest =
          IsConcatenation(statement) ? PlainNest::Of(statement.stmt) : std::nullopt;
      if (!nest ||
          !SplitAtCondition(*nest, WholeRegion(nest->store.buffer).ranges, nest->store.value))
        flow_.statements.push_back(std::move(statement));
    }

    CountUses();
    size_t position = 0;
    for (Statement& statement : std::exchange(flow_.statements, {})) {
      if (!BecomesView(statement, position++)) flow_.statements.push_back(std::move(statement));
    }
    for (auto& [tensor, view] : flow_.views) {
      for (auto outer = flow_.views.find(view.base); outer != flow_.views.end();
           outer = flow_.views.find(view.base))
        view = {outer->second.base, view.offset + outer->second.offset};
    }
  }

 private:
  // The positions of the statements that use a buffer.
  struct Uses {
    std::vector<size_t> writers;
    std::vector<size_t> readers;
  };

  void CountUses() {
    uses_.clear();
    for (size_t n = 0; n < flow_.statements.size(); ++n) {
      const Statement& statement = flow_.statements[n];
      for (const Buffer& buffer : statement.buffers)
        (statement.Writes(buffer) ? uses_[buffer].writers : uses_[buffer].readers).push_back(n);
    }
  }

  bool IsConcatenation(const Statement& statement) {
    if (statement.is_constant || statement.is_reduction || statement.buffers.size() < 2 ||
        statement.overwrites.size() != 1)
      return false;
    const Uses& uses = uses_[statement.overwrites[0]];
    return uses.writers.size() == 1 && (uses.readers.empty() || uses.readers[0] > uses.writers[0]);
  }

  // Adds a statement for each side of `index < bound`, if that is what `value` tests in this part
  // of the result.
  bool SplitAtCondition(const PlainNest& nest, const std::vector<Range>& part, const Expr& value) {
    const Call* choice = AsCall(value, Intrinsic::kIfThenElse);
    const Binary* test = choice != nullptr ? AsBinary(choice->args[0], BinaryOp::kLt) : nullptr;
    if (test == nullptr || !IsPure(test->b) || MentionsAny(test->b, nest.loops) ||
        !Var::From(test->a))
      return false;
    const size_t d = absl::c_find(nest.store.indices, test->a) - nest.store.indices.begin();
    if (d == part.size() || !Contains<BufferLoad>(choice->args[1]) ||
        !Contains<BufferLoad>(choice->args[2]))
      return false;
    std::vector<Range> before = part;
    std::vector<Range> after = part;
    before[d].extent = Simplify(test->b - part[d].min, analyzer_);
    after[d] = {test->b, Simplify(part[d].min + part[d].extent - test->b, analyzer_)};
    if (!IsNotNegative(before[d].extent) || !IsNotNegative(after[d].extent)) return false;

    for (const auto& [side, formula] :
         {std::pair(before, choice->args[1]), {after, choice->args[2]}}) {
      if (SplitAtCondition(nest, side, formula)) continue;
      const auto element = [&](const std::vector<Expr>& indices) {
        VarMap loops;
        for (size_t n = 0; n < indices.size(); ++n) {
          if (const Var loop = Var::From(nest.store.indices[n])) loops[loop] = indices[n];
        }
        return Simplify(Substitute(formula, loops), analyzer_);
      };
      flow_.statements
          .emplace_back(flow_.Describe(LoopsOver(nest.store.buffer, side, element, nest.span)))
          .is_piece = true;
    }
    return true;
  }

  bool IsNotNegative(const Expr& expr) {
    return AsInt(expr) >= 0 || analyzer_.Proves(Le(Index(0), expr));
  }

  // Where the run starts, if the nest goes through neighbouring elements in order, and within
  // bounds.
  Expr StartOfRun(const PlainNest& nest, const Buffer& buffer, const std::vector<Expr>& indices) {
    if (!buffer->strides.empty() || buffer->elem_offset || buffer->table) return Expr();
    const Analyzer::Scope scope(analyzer_);
    Expr step = Index(0);
    VarMap first;
    VarMap single;
    for (size_t n = 0; n < nest.loops.size(); ++n) {
      step = step * nest.extents[n] + nest.loops[n];
      first[nest.loops[n]] = Index(0);
      if (IsInt(nest.extents[n], 1)) single[nest.loops[n]] = Index(0);
      analyzer_.AssumeLoop(nest.loops[n], {Index(0), nest.extents[n]});
    }
    const Expr offset = OffsetOf(buffer, indices);
    Expr start = Substitute(offset, first);
    if (AreSamePolynomial(start, Index(0))) start = Index(0);
    const Expr gap = Substitute(offset - start - step, single);
    if (!AreSamePolynomial(gap, Index(0)) && !(Divides(gap) && IsInt(Simplify(gap, analyzer_), 0)))
      return Expr();

    // The copy would be checked for bounds, and a view is not.
    const bool is_whole = IsWhole(nest, buffer, start);
    for (size_t d = 0; d < indices.size(); ++d) {
      const Binary* rest = AsBinary(indices[d], BinaryOp::kFloorMod);
      if (is_whole && (d == 0 ? Divides(indices[0])
                              : rest != nullptr && StructurallyEqual(rest->b, buffer->shape[d])))
        continue;
      // An index such as `i * n + j` is beyond the analyzer. A run over the whole buffer keeps it
      // in bounds.
      const bool is_fused = is_whole && !AsInt(buffer->shape[d]) && Contains<Binary>(indices[d]);
      if (!IsNotNegative(indices[d]) || !analyzer_.Proves(Lt(indices[d], buffer->shape[d]))) {
        if (!is_fused) return Expr();
      }
    }
    return start;
  }

  static bool IsWhole(const PlainNest& nest, const Buffer& buffer, const Expr& start) {
    return IsInt(start, 0) && AreSamePolynomial(ProductOf(nest.extents), ProductOf(buffer->shape));
  }

  bool BecomesView(const Statement& statement, size_t position) {
    if (statement.buffers.size() != 2 || statement.writes.size() != 1 || statement.is_reduction)
      return false;
    const std::optional<PlainNest> nest = PlainNest::Of(statement.stmt);
    const BufferLoad* load = nest ? nest->store.value.As<BufferLoad>() : nullptr;
    if (load == nullptr || load->mask || !ArePure(load->indices) ||
        load->buffer->dtype.is_vector() ||
        !absl::c_all_of(nest->extents, [&](const Expr& each) { return IsNotNegative(each); }))
      return false;
    const Buffer source = load->buffer;
    const Buffer target = nest->store.buffer;
    const Uses from = uses_[source];
    const Uses to = uses_[target];
    // Neither may change after the copy, and nothing may see the target before it.
    if (source == target || (!from.writers.empty() && from.writers.back() > position) ||
        (!to.readers.empty() && to.readers[0] < position) ||
        (to.writers.size() > 1 && !statement.is_piece))
      return false;

    const bool is_own = flow_.temporaries.contains(target) && !statement.is_piece;
    const bool is_fixed = statement.is_constant || flow_.constants.contains(source);
    if (is_own && !is_fixed && to.readers.size() == 1 && absl::c_none_of(load->indices, Divides))
      return false;
    const Expr read = StartOfRun(*nest, source, load->indices);
    const Expr written = read ? StartOfRun(*nest, target, nest->store.indices) : Expr();
    if (!written) return false;
    if (is_own) return IsWhole(*nest, target, written) && Place(target, source, read);
    return IsWhole(*nest, source, read) && flow_.temporaries.contains(source) &&
           !folded_.contains(source) && !flow_.views.contains(source) &&
           Place(source, target, written);
  }

  bool Place(const Buffer& tensor, const Buffer& base, const Expr& start) {
    const Expr offset = Simplify(start, analyzer_);
    if (!IsInt(Simplify(FloorMod(offset * base->dtype.bytes(), Index(alignment_)), analyzer_), 0))
      return false;
    flow_.views[tensor] = {base, offset};
    return true;
  }

  static absl::flat_hash_set<Buffer> FoldedIn(const Dataflow& flow) {
    absl::flat_hash_set<Buffer> folded;
    for (const Statement& statement : flow.statements) {
      if (statement.is_constant) folded.insert(statement.writes.begin(), statement.writes.end());
    }
    return folded;
  }

  Dataflow& flow_;
  int alignment_;
  Analyzer analyzer_;
  absl::flat_hash_set<Buffer> folded_ = FoldedIn(flow_);
  absl::flat_hash_map<Buffer, Uses> uses_;
};

}  // namespace

void ReplaceCopiesByViews(Dataflow& flow, int alignment) { ViewFinder(flow, alignment).Run(); }

}  // namespace tenon
