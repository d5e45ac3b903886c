#include "tenon/transforms/program/layouts.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/analysis/arith/affine_form.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {
namespace {

// Fewer channels leave most of a vector empty, so vectors along the rows of the map do better.
constexpr int64_t kLeastChannels = 12;

using Order = std::vector<size_t>;

template <class T>
std::vector<T> Permuted(const std::vector<T>& items, const Order& order) {
  return Map(order, [&](size_t n) { return items[n]; });
}

Order WithLast(size_t rank, size_t last) {
  Order order(rank);
  absl::c_iota(order, 0);
  std::rotate(order.begin() + last, order.begin() + last + 1, order.end());
  return order;
}

// A perfect nest that works out each element of one buffer.
struct Stage {
  static std::optional<Stage> Of(const Statement& statement) {
    if (statement.is_constant || statement.checks_data || statement.calls_c ||
        statement.writes.size() != 1 || statement.overwrites.size() != 1)
      return std::nullopt;
    Stage stage{.body = statement.stmt};
    std::vector<Var> vars;
    for (const For* loop; (loop = stage.body.As<For>()) != nullptr; stage.body = loop->body) {
      if (loop->kind != LoopKind::kSerial || !IsInt(loop->min, 0) || !IsPure(loop->extent) ||
          MentionsAny(loop->extent, vars))
        return std::nullopt;
      stage.loops.push_back(*loop);
      vars.push_back(loop->var);
    }
    stage.accesses = FindAccesses(statement.stmt);
    if (Contains<For>(stage.body) ||
        absl::c_any_of(stage.accesses, [](const Access& each) { return !each.buffer; }))
      return std::nullopt;
    // A block may list a buffer that it never touches.
    for (const Buffer& buffer : statement.buffers) {
      if (absl::c_none_of(stage.accesses,
                          [&](const Access& each) { return each.buffer == buffer; }))
        return std::nullopt;
    }
    stage.write =
        *absl::c_find_if(stage.accesses, [](const Access& each) { return each.is_write; });
    return stage;
  }

  // The dimension that follows `loop` step by step, if no other varies with it.
  static std::optional<size_t> DimensionAlong(const Access& access, const Var& loop) {
    const auto varies = [&](const Expr& index) { return Mentions(index, loop); };
    const auto index = absl::c_find_if(access.indices, varies);
    if (absl::c_count_if(access.indices, varies) != 1) return std::nullopt;
    const AffineForm form = Analyzer().WrappingFormOf(*index);
    const bool is_plain =
        form.valid() && absl::c_all_of(form.terms(), [&](const AffineForm::Term& term) {
          return term.atom == loop ? term.coefficient == 1 : !varies(term.atom);
        });
    return is_plain ? std::optional<size_t>(index - access.indices.begin()) : std::nullopt;
  }

  // The only loop that goes along a dimension, or null.
  Var LoopAlong(const Access& access, size_t dimension) const {
    const std::vector<For> along = Without(loops, [&](const For& loop) {
      return IsInt(loop.extent, 1) || !Mentions(access.indices[dimension], loop.var);
    });
    return along.size() == 1 && DimensionAlong(access, along[0].var) == dimension ? along[0].var
                                                                                  : Var();
  }

  bool IsSpatial(const Var& loop) const { return Mentions(write.indices, loop); }

  std::vector<For> loops;
  Stmt body;
  std::vector<Access> accesses;
  Access write;
  // For a product with weights: those, and the loops along the channels of its result and its
  // operand.
  std::optional<Access> weights;
  Var output;
  Var input;
};

class LayoutChooser {
 public:
  LayoutChooser(Dataflow& flow, bool packs_weights)
      : flow_(flow), packs_weights_(packs_weights), stages_(Map(flow.statements, Stage::Of)) {
    for (const auto& [buffer, table] : flow.constants) constants_.insert(buffer);
    for (size_t n = 0; n < stages_.size(); ++n) {
      const Statement& statement = flow.statements[n];
      if (statement.is_constant)
        constants_.insert(statement.writes.begin(), statement.writes.end());
      for (const Buffer& buffer : statement.buffers) {
        users_[buffer].push_back(n);
        if (!stages_[n]) fixed_.insert(buffer);
      }
    }
  }

  void Run() {
    for (size_t n = 0; n < stages_.size(); ++n) {
      if (stages_[n] && flow_.statements[n].is_product) FindChannels(*stages_[n]);
    }
    for (; !pending_.empty(); pending_.pop_front()) Spread(pending_.front());
    std::vector<Statement> statements = std::exchange(flow_.statements, {});
    for (size_t n = 0; n < stages_.size(); ++n) {
      const Stmt stmt = stages_[n] ? Rewritten(*stages_[n], statements[n]) : Stmt();
      flow_.statements.push_back(stmt ? flow_.Describe(stmt) : std::move(statements[n]));
    }
  }

 private:
  void FindChannels(Stage& stage) {
    const std::vector<Access> reads = Without(
        stage.accesses, [&](const Access& each) { return each.buffer == stage.write.buffer; });
    if (reads.size() != 2 ||
        constants_.contains(reads[0].buffer) == constants_.contains(reads[1].buffer))
      return;
    const Access& weights = reads[constants_.contains(reads[0].buffer) ? 0 : 1];
    const Access& operand = reads[constants_.contains(reads[0].buffer) ? 1 : 0];
    // Where the weights have a batch too, the channels are the longest loop.
    int64_t outputs = 0;
    for (const For& loop : stage.loops) {
      const int64_t extent = AsInt(loop.extent).value_or(0);
      if (extent < 2 || !Mentions(weights.indices, loop.var)) continue;
      if (!stage.IsSpatial(loop.var)) {
        const std::optional<size_t> d = Stage::DimensionAlong(operand, loop.var);
        if (d && stage.LoopAlong(operand, *d) && extent >= kLeastChannels) stage.input = loop.var;
      } else if (extent >= outputs) {
        std::tie(outputs, stage.output) = std::pair(extent, loop.var);
      }
    }
    const bool is_depthwise = stage.output && Stage::DimensionAlong(operand, stage.output);
    const bool is_grouped = !is_depthwise && Mentions(operand.indices, stage.output);
    if (is_grouped) outputs = FindGroupChannels(stage, operand, outputs);
    if (outputs < kLeastChannels) {
      // Few results, or narrow groups of channels, keep vectors along the rows.
      stage.output = stage.input = Var();
      fixed_.insert({stage.write.buffer, operand.buffer});
      return;
    }
    stage.weights = weights;
    Mark(stage.write, stage.output);
    if (is_depthwise || stage.input) Mark(operand, is_depthwise ? stage.output : stage.input);
  }

  // Sets the stage's input to the loop along one group of the operand's channels. Returns how many
  // of the `outputs` each group has, or 0 if there is no such loop.
  static int64_t FindGroupChannels(Stage& stage, const Access& operand, int64_t outputs) {
    for (const For& loop : stage.loops) {
      const std::optional<size_t> d = Stage::DimensionAlong(operand, loop.var);
      if (!d || stage.IsSpatial(loop.var) || !Mentions(operand.indices[*d], stage.output)) continue;
      const int64_t inputs = AsInt(loop.extent).value_or(0);
      if (inputs < kLeastChannels) continue;
      stage.input = loop.var;
      return outputs /
             std::max<int64_t>(AsInt(operand.buffer->shape[*d]).value_or(kMaxSize) / inputs, 1);
    }
    return 0;
  }

  void Mark(const Access& access, const Var& loop) {
    const std::optional<size_t> d = Stage::DimensionAlong(access, loop);
    if (d && flow_.temporaries.contains(access.buffer) && !constants_.contains(access.buffer) &&
        !access.buffer->table && access.buffer->strides.empty() &&
        !fixed_.contains(access.buffer) && channels_.emplace(access.buffer, *d).second)
      pending_.push_back(access.buffer);
  }

  void Spread(const Buffer& buffer) {
    for (const size_t n : users_[buffer]) {
      if (!stages_[n] || flow_.statements[n].is_product) continue;
      const Stage& stage = *stages_[n];
      const Access& known = *absl::c_find_if(
          stage.accesses, [&](const Access& each) { return each.buffer == buffer; });
      const Var loop = stage.LoopAlong(known, channels_.at(buffer));
      for (const Access& other : loop ? stage.accesses : std::vector<Access>()) {
        const std::optional<size_t> d = Stage::DimensionAlong(other, loop);
        if (d && stage.LoopAlong(other, *d)) Mark(other, loop);
      }
    }
  }

  // Null if the buffer stays as it is.
  std::optional<Order> OrderFor(const Buffer& buffer) const {
    const auto found = channels_.find(buffer);
    if (found == channels_.end() || fixed_.contains(buffer) ||
        found->second + 1 == buffer->shape.size())
      return std::nullopt;
    return WithLast(buffer->shape.size(), found->second);
  }

  Buffer Moved(const Buffer& buffer, const Order& order) {
    Buffer& moved = moved_[buffer];
    if (!moved) {
      moved = Edit(buffer, [&](BufferNode& copy) { copy.shape = Permuted(copy.shape, order); });
      flow_.temporaries.erase(buffer);
      flow_.temporaries.insert(flow_.buffers[moved->data] = moved);
    }
    return moved;
  }

  // Adds a constant statement that copies the weights in the order of the loops.
  Stmt WithWeightsInOrder(const Stage& stage, const std::vector<For>& loops, const Stmt& body) {
    const Buffer& weights = stage.weights->buffer;
    const auto rank_of = [&](size_t d) {
      const Expr& index = stage.weights->indices[d];
      return Mentions(index, stage.output) ? std::ssize(loops) + 1
                                           : absl::c_find_if(loops, [&](const For& loop) {
                                               return Mentions(index, loop.var);
                                             }) - loops.begin();
    };
    Order order = WithLast(weights->shape.size(), weights->shape.size() - 1);
    absl::c_stable_sort(order, [&](size_t a, size_t b) { return rank_of(a) < rank_of(b); });
    if (absl::c_is_sorted(order)) return body;
    const Buffer copy =
        TemporaryLike(weights, "_moved", weights->dtype, Permuted(weights->shape, order), "global");
    flow_.temporaries.insert(flow_.buffers[copy->data] = copy);
    const auto element = [&](const std::vector<Expr>& indices) {
      std::vector<Expr> source(indices.size());
      for (size_t d = 0; d < order.size(); ++d) source[order[d]] = indices[d];
      return LoadFrom(weights, source);
    };
    flow_.statements
        .emplace_back(
            flow_.Describe(LoopsOver(copy, WholeRegion(copy).ranges, element, weights->span)))
        .is_constant = true;
    return Reindexed(body, weights, copy,
                     [&](const std::vector<Expr>& indices) { return Permuted(indices, order); });
  }

  // Null if nothing changes.
  Stmt Rewritten(const Stage& stage, const Statement& statement) {
    Stmt body = stage.body;
    for (const Buffer& buffer : statement.buffers) {
      if (const std::optional<Order> order = OrderFor(buffer))
        body =
            Reindexed(body, buffer, Moved(buffer, *order),
                      [&](const std::vector<Expr>& indices) { return Permuted(indices, *order); });
    }
    if (body == stage.body) return Stmt();

    // The loops follow the result's dimensions, and a sum's the operand's.
    std::vector<For> loops = stage.loops;
    const auto move_last = [&](const Var& var) {
      const auto is_alike = [&](const For& loop) {
        return stage.IsSpatial(loop.var) == stage.IsSpatial(var);
      };
      const auto own = absl::c_find_if(loops, [&](const For& loop) { return loop.var == var; });
      if (own != loops.end())
        std::rotate(own, own + 1, std::find_if(loops.rbegin(), loops.rend(), is_alike).base());
    };
    if (OrderFor(stage.write.buffer))
      move_last(stage.LoopAlong(stage.write, channels_.at(stage.write.buffer)));
    if (stage.input && IsReorderableReduction(stage.body, /*strict_fp=*/false))
      move_last(stage.input);
    if (stage.weights && OrderFor(stage.write.buffer) &&
        (!packs_weights_ || IsDepthwiseOrGrouped(stage)))
      body = WithWeightsInOrder(stage, loops, body);
    return InsideNewLoops(loops, body);
  }

  static bool IsDepthwiseOrGrouped(const Stage& stage) {
    return absl::c_all_of(stage.accesses,
                          [&](const Access& each) { return Mentions(each.indices, stage.output); });
  }

  Dataflow& flow_;
  bool packs_weights_;
  std::vector<std::optional<Stage>> stages_;  // One for each statement.
  absl::flat_hash_map<Buffer, std::vector<size_t>> users_;
  absl::flat_hash_set<Buffer> constants_;
  absl::flat_hash_set<Buffer> fixed_;  // Those that must keep their layout.
  absl::flat_hash_map<Buffer, size_t> channels_;
  std::deque<Buffer> pending_;
  BufferMap moved_;
};

}  // namespace

void ChooseLayouts(Dataflow& flow, bool packs_weights) { LayoutChooser(flow, packs_weights).Run(); }

}  // namespace tenon
