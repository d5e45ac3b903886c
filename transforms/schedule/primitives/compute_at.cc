#include "tenon/transforms/schedule/primitives/compute_at.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/movable_block.h"
#include "tenon/transforms/schedule/common/scopes.h"

namespace tenon {
namespace {

constexpr std::string_view kVerb = "move";

// A range for each coordinate of a block, which is its whole range until Add narrows it.
class PointBox {
 public:
  PointBox(const MovableBlock& movable, Analyzer& analyzer)
      : movable_(movable), analyzer_(analyzer) {}

  // Adds the points that access the elements in `box`. `elements` is the image of that access over
  // some of the coordinates.
  void Add(const Image& elements, const std::vector<Extremes>& box) {
    std::vector<Varying> wanted = elements.coordinates;
    for (size_t d = 0; d < box.size(); ++d) {
      const auto& [low, high] = box[d];
      if (low && high && IsPure(low + high))
        wanted[d].range = {low, Simplify(high - low + 1, analyzer_)};
    }
    for (const auto& [coordinate, value] : elements.iteration) {
      const Extremes more = Relax(value, wanted, {}, analyzer_);
      const auto [known, is_new] = extremes_.try_emplace(coordinate, more);
      if (!is_new) known->second = Union(known->second, more, analyzer_);
    }
  }

  std::vector<Range> Ranges() const {
    std::vector<Range> ranges;
    for (const auto& [coordinate, whole] : movable_.points.coordinates) {
      const auto found = extremes_.find(coordinate);
      ranges.push_back(whole);
      if (found == extremes_.end() || !found->second.low || !found->second.high) continue;
      const auto& [low, high] = found->second;
      if (!analyzer_.Proves(And(Le(low, whole.min), Le(whole.min + whole.extent - 1, high))))
        ranges.back() = {low, Simplify(high - low + 1, analyzer_)};
    }
    return ranges;
  }

 private:
  const MovableBlock& movable_;
  Analyzer& analyzer_;
  absl::flat_hash_map<Var, Extremes> extremes_;
};

// The path to a loop's body.
absl::StatusOr<Path> PathInto(const PrimFunc& func, const Var& loop) {
  Path path = TENON_TRY(PathToLoop(func, loop));
  path.push_back(Stmt(path.back().As<For>()->body));
  return path;
}

// What one iteration reads. For shared memory, that is what all the workgroup's threads read.
std::vector<Access> TileReads(const Buffer& buffer, const Path& into) {
  std::vector<Varying> threads;
  for (const For* loop : LoopsOn(std::span(into).first(into.size() - 1))) {
    if (WantsShared(buffer) && AxisOf(*loop) && !IsBoundTo(ThreadLevel::kWorkgroup, *loop))
      threads.push_back({loop->var, {loop->min, loop->extent}});
  }
  std::vector<Access> reads = UsesOf(buffer, into.back());
  for (Access& read : reads) {
    // Without the consumers' guards, a tile's size stays constant.
    read.conditions.clear();
    read.loops.insert(read.loops.begin(), threads.begin(), threads.end());
  }
  return reads;
}

// The statements of the deepest sequence that holds both a block and a loop, and the positions of
// those two among them.
struct Siblings {
  static Siblings Of(const Path& block, const Path& into) {
    size_t common = absl::c_mismatch(block, into).first - block.begin();
    if (common == into.size() && !into.back().As<Sequence>()) --common;
    Siblings siblings{common};
    if (common >= block.size()) return siblings;
    siblings.stmts = block[common - 1].As<Sequence>() ? StatementsOf(block[common - 1])
                                                      : std::vector{block[common]};
    siblings.block = absl::c_find(siblings.stmts, block[common]) - siblings.stmts.begin();
    siblings.holds_block = absl::c_linear_search(block, into.back());
    siblings.loop = siblings.holds_block || common == into.size()
                        ? siblings.stmts.size()
                        : absl::c_find(siblings.stmts, into[common]) - siblings.stmts.begin();
    return siblings;
  }

  bool HasLoop() const { return loop < stmts.size(); }
  Stmt From(size_t first, size_t end) const {
    return Seq({stmts.begin() + first, stmts.begin() + end});
  }

  size_t depth;
  std::vector<Stmt> stmts;
  size_t block = 0;
  size_t loop = 0;
  bool holds_block = false;  // The block is inside the loop, whose body is `stmts`.
};

// Checks that the consumer may move ahead of all the code between the loop and its old place. What
// the loop's body itself writes is left to CheckMovedConsumer.
absl::Status CheckNothingInBetween(const PrimFunc& func, const MovableBlock& consumer,
                                   const Siblings& siblings, const Path& into) {
  const Effects passed = EffectsOf(siblings.From(siblings.loop, siblings.block));
  for (const Access& output : consumer.outputs) {
    if (passed.reads.contains(output.data) || passed.writes.contains(output.data))
      return consumer.Refuse(
          absl::StrCat("code that it would pass uses '", output.buffer->name, "'"));
  }
  std::vector<Stmt> later = {siblings.From(siblings.loop + 1, siblings.block)};
  for (size_t i = siblings.depth; i + 1 < into.size(); ++i) {
    if (const auto* sequence = into[i].As<Sequence>())
      later.push_back(Seq({absl::c_find(sequence->stmts, into[i + 1]) + 1, sequence->stmts.end()}));
  }
  if (Overlap(consumer.Inputs(), EffectsOf(Seq(later)).writes))
    return consumer.Refuse("what it reads is written after the loop");
  for (const Access& read : consumer.accesses) {
    if (read.buffer && passed.writes.contains(read.data) &&
        InitEscapes(func, into.back(), read.buffer))
      return consumer.Refuse(
          absl::StrCat("the loop is inside the reduction that gives '", read.buffer->name, "'"));
  }
  return absl::OkStatus();
}

// Checks that in its new place the consumer runs each of its points once, and after all that it
// needs.
absl::Status CheckMovedConsumer(const PrimFunc& moved, const MovableBlock& before, const Var& loop,
                                const Var& outermost) {
  const Path path = TENON_TRY(PathToBlock(moved, before.block().name));
  const size_t scope = TENON_TRY(PathToLoop(moved, outermost)).size() - 1;
  for (size_t i = scope; i < TENON_TRY(PathToLoop(moved, loop)).size(); ++i) {
    if (!path[i].As<For>()) continue;
    Analyzer analyzer = AnalyzerAt(moved, std::span(path).first(i + 1));
    for (const Var& data : VarsUsedBy(before.core)) {
      const auto dependence =
          data.type() == kHandle ? FindDependence(path[i], path[i].As<For>()->var, analyzer, {data})
                                 : std::nullopt;
      if (dependence)
        return before.Refuse(absl::StrCat("in the loop over '", path[i].As<For>()->var.name(),
                                          "', ", dependence->Describe()));
    }
  }

  const MovableBlock after = TENON_TRY(MovableBlock::Find(moved, path, scope, kVerb));
  Analyzer analyzer = AnalyzerAt(moved, std::span(path).first(scope + 1));
  if (after.points.coordinates.size() != before.points.coordinates.size() ||
      !Includes(after.points, before.points, analyzer))
    return before.Refuse("the loop is not known to produce all that it reads");
  return absl::OkStatus();
}

// The consumer's points whose inputs one iteration writes.
absl::StatusOr<std::vector<Range>> ReadyPoints(const MovableBlock& consumer, const Stmt& body,
                                               bool heeds_guards, Analyzer& analyzer) {
  for (const Access& read : consumer.accesses) {
    std::vector<Access> writes = read.buffer ? UsesOf(read.buffer, body) : std::vector<Access>();
    std::erase_if(writes,
                  [&](const Access& use) { return !use.is_write || use.buffer != read.buffer; });
    if (writes.empty()) continue;
    for (Access& write : writes) {
      if (!heeds_guards) write.conditions.clear();
    }
    // The dimensions that the spatial axes alone pick.
    const std::vector<Extremes> written = BoundingBox(writes, analyzer);
    std::vector<Expr> indices;
    std::vector<Extremes> box;
    for (size_t d = 0; d < written.size(); ++d) {
      if (absl::c_any_of(read.loops,
                         [&](const Varying& loop) { return Mentions(read.indices[d], loop.var); }))
        continue;
      indices.push_back(read.indices[d]);
      Extremes& ready = box.emplace_back(written[d]);
      // An upsampling reads each element at several neighbouring points.
      const Binary* quotient = AsBinary(read.indices[d], BinaryOp::kFloorDiv);
      const auto shares_its_loops = [&](const Expr& index) {
        return index != read.indices[d] && MentionsAny(index, VarsOf(quotient->a));
      };
      if (quotient == nullptr || AsInt(quotient->b) <= 0 || !ready.low || !ready.high ||
          absl::c_any_of(read.indices, shares_its_loops))
        continue;
      ready = {ready.low * quotient->b, (ready.high + 1) * quotient->b - 1};
      indices.back() = quotient->a;
    }
    std::vector<Varying> coordinates = consumer.points.coordinates;
    std::erase_if(coordinates,
                  [&](const Varying& coordinate) { return !Mentions(indices, coordinate.var); });
    const std::optional<Image> elements = ImageOf(indices, coordinates, {}, analyzer);
    if (!elements || !elements->is_one_to_one) continue;
    PointBox points(consumer, analyzer);
    points.Add(*elements, box);
    return points.Ranges();
  }
  return consumer.Refuse("it has no read of what the loop writes that tells its points apart");
}

}  // namespace

absl::StatusOr<PrimFunc> MoveProducer(const PrimFunc& func, std::string_view name, const Var& loop,
                                      bool keeps_unit_loops) {
  const Path block = TENON_TRY(PathToBlock(func, name));
  const Path target = TENON_TRY(PathInto(func, loop));
  const Siblings siblings = Siblings::Of(block, target);
  if (siblings.holds_block ? NestStart(block) < siblings.depth
                           : !siblings.HasLoop() || siblings.loop <= siblings.block)
    return RefuseBlock(kVerb, block.back(), "the loop does not come after it");
  const MovableBlock producer = TENON_TRY(MovableBlock::Find(func, block, siblings.depth, kVerb));
  const auto reads_it = [&](const Stmt& stmt) {
    return Overlap(EffectsOf(stmt).reads, EffectsOf(producer.core).writes);
  };
  const size_t end = siblings.holds_block
                         ? siblings.stmts.rend() - std::find_if(siblings.stmts.rbegin(),
                                                                siblings.stmts.rend(), reads_it)
                         : siblings.loop + 1;
  TENON_TRY(CheckRecomputable(func, producer,
                              siblings.From(siblings.block, std::max(end, siblings.block + 1))));

  PrimFunc rest = producer.Remove(func);
  for (const Access& output : producer.outputs) rest = WithoutAllocation(rest, output.buffer);
  const Path into = TENON_TRY(PathInto(rest, loop));
  Analyzer analyzer = AnalyzerAt(rest, into);
  PointBox needed(producer, analyzer);
  std::vector<Stmt> added;
  for (const Access& output : producer.outputs) {
    const Buffer& buffer = output.buffer;
    const std::vector<Access> reads = TileReads(buffer, into);
    if (reads.size() != UsesOf(buffer, rest.body).size() || !reads_it(into.back()))
      return producer.Refuse(
          absl::StrCat("every other use of '", buffer->name, "' must be a read inside the loop"));
    if (InitEscapes(rest, into.back(), buffer))
      return producer.Refuse("a T.init that reads it runs outside the loop");
    const std::optional<Image> elements = producer.ElementsOf(output.indices, analyzer);
    if (!elements) return producer.Refuse("its elements cannot be worked out in the loop");
    if (!reads.empty()) needed.Add(*elements, BoundingBox(reads, analyzer));
    added.emplace_back(Allocate{buffer}, buffer->span);
  }
  added.push_back(producer.LoopsOver(needed.Ranges(), keeps_unit_loops, analyzer));
  std::vector<Stmt> body = StatementsOf(into.back());
  body.insert(absl::c_find_if(body, reads_it), Seq(added));
  return ReplaceAt(rest, into, Seq(body));
}

absl::StatusOr<PrimFunc> MoveConsumer(const PrimFunc& func, std::string_view name, const Var& loop,
                                      bool keeps_unit_loops) {
  const Path block = TENON_TRY(PathToBlock(func, name));
  const Path target = TENON_TRY(PathInto(func, loop));
  const Siblings siblings = Siblings::Of(block, target);
  if (!siblings.HasLoop() || siblings.loop >= siblings.block ||
      NestStart(block) != siblings.depth || !target[siblings.depth].As<For>())
    return RefuseBlock(kVerb, block.back(),
                       "the loop must be in a nest that stands before its own");
  const MovableBlock consumer = TENON_TRY(MovableBlock::Find(func, block, siblings.depth, kVerb));
  if (!consumer.is_repeatable && !consumer.points.is_one_to_one)
    return consumer.Refuse("it updates an element more than once");
  TENON_TRY(CheckNothingInBetween(func, consumer, siblings, target));

  const PrimFunc rest = consumer.Remove(func);
  const Path into = TENON_TRY(PathInto(rest, loop));
  Analyzer analyzer = AnalyzerAt(rest, into);
  absl::Status refusal;
  // Ignoring the producer's guards gives a tile of constant size, which is best. After a nested
  // split such a tile may overlap the next, so the second attempt heeds the guards.
  for (const bool heeds_guards : {false, true}) {
    const std::vector<Range> box =
        TENON_TRY(ReadyPoints(consumer, into.back(), heeds_guards, analyzer));
    PrimFunc moved = ReplaceAt(
        rest, into, Seq({into.back(), consumer.LoopsOver(box, keeps_unit_loops, analyzer)}));
    const absl::Status status =
        CheckMovedConsumer(moved, consumer, loop, target[siblings.depth].As<For>()->var);
    if (status.ok()) return moved;
    refusal.Update(status);
  }
  return refusal;
}

}  // namespace tenon
