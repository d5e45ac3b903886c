#include "tenon/transforms/schedule/primitives/inlining.h"

#include <cstddef>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/arith/simplifier.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/try.h"
#include "tenon/transforms/schedule/common/buffer_uses.h"
#include "tenon/transforms/schedule/common/loop_tree.h"
#include "tenon/transforms/schedule/common/movable_block.h"
#include "tenon/transforms/schedule/common/simple_block.h"

namespace tenon {
namespace {

constexpr std::string_view kVerb = "inline";

struct Definition {
  MovableBlock movable;
  BufferStore store;  // In terms of the movable's coordinates.
  Span span;
};

absl::StatusOr<Definition> FindFormula(const PrimFunc& func, const Path& path, size_t scope) {
  MovableBlock movable = TENON_TRY(MovableBlock::Find(func, path, scope, kVerb));
  const Stmt store = movable.OnlyStore();
  if (!store)
    return movable.Refuse(movable.block().init ? "it is a reduction" : "it is not a single store");
  if (!HasOnlyScalarUses(movable.outputs[0].buffer, store))
    return movable.Refuse("it stores a vector");
  return Definition{std::move(movable), *store.As<BufferStore>(), store.span()};
}

// A block that reduces over no loop, as rfactor can leave one, as a single store. Otherwise null.
Stmt WithInitFolded(const PrimFunc& func, std::string_view name) {
  const absl::StatusOr<SimpleBlock> simple = SimpleBlock::Find(func, name);
  if (!simple.ok() || !simple->init || !simple->reduction_loops.empty() || !IsPure(simple->init))
    return Stmt();
  const BufferStore& init = *simple->block().init.As<BufferStore>();
  const Stmt store =
      RewriteEach<BufferLoad>(simple->block().body, [&](const BufferLoad& load, const Expr& expr) {
        return load.buffer == init.buffer && StructurallyEqual(load.indices, init.indices)
                   ? init.value
                   : expr;
      });
  if (EffectsOf(store).reads.contains(init.buffer->data)) return Stmt();
  return Edit<Block>(simple->path.back(), [&](Block& copy) {
    copy.init = Stmt();
    copy.body = store;
    copy.reads = copy.writes = std::nullopt;
  });
}

// The producer's block, with its store replaced by the consumer's for the point that reads it.
absl::StatusOr<Stmt> Merged(const Definition& producer, const Definition& consumer,
                            Analyzer& analyzer) {
  const Buffer& buffer = producer.store.buffer;
  const std::vector<Access> reads = UsesOf(buffer, consumer.movable.core);
  const auto is_same = [&](const Access& read) {
    return StructurallyEqual(read.indices, reads[0].indices);
  };
  const Image& points = consumer.movable.points;
  const std::optional<Image> elements =
      absl::c_all_of(reads, is_same) && absl::c_any_of(reads, IsUnconditional) &&
              reads[0].loops.empty()
          ? ImageOf(reads[0].indices, points.coordinates, points.conditions, analyzer)
          : std::nullopt;
  if (!elements || !elements->is_one_to_one)
    return consumer.movable.Refuse(absl::StrCat("each of its points must read an element of '",
                                                buffer->name, "' of its own, and no other"));

  const Block& block = producer.movable.block();
  const BufferStore& old = *block.body.As<BufferStore>();
  VarMap point;
  for (const auto& [coordinate, value] : elements->iteration)
    point[coordinate] = Substitute(value, elements->At(old.indices));
  const Stmt store = RewriteEach<BufferLoad>(Substitute(Stmt(consumer.store, consumer.span), point),
                                             [&](const BufferLoad& load, const Expr& expr) {
                                               return load.buffer == buffer ? old.value : expr;
                                             });
  const VarMap axes = AxisValues(block);
  const Analyzer::Scope scope(analyzer);
  AssumeOutside(std::span(producer.movable.path).subspan(producer.movable.scope), analyzer);
  analyzer.Assume(block.predicate);
  return Edit<Block>(producer.movable.path.back(), [&](Block& copy) {
    for (const Expr& part : elements->Holds(old.indices)) {
      if (const Expr needed = Simplify(Substitute(part, axes), analyzer); !IsTrue(needed))
        copy.predicate = And(copy.predicate, needed);
    }
    copy.body = store;
    copy.reads = copy.writes = std::nullopt;
  });
}

absl::StatusOr<PrimFunc> InlineInto(const PrimFunc& func, const Path& from, const Path& into) {
  const size_t scope = absl::c_mismatch(from, into).first - from.begin();
  const auto* sequence = from[scope - 1].As<Sequence>();
  if (sequence == nullptr || NestStart(from) != scope)
    return RefuseBlock(kVerb, from.back(), "its nest must stand beside its producer's");
  const Definition consumer = TENON_TRY(FindFormula(func, from, scope));
  const Definition producer = TENON_TRY(FindFormula(func, into, scope));
  const auto first = absl::c_find(sequence->stmts, into[scope]);
  const auto last = absl::c_find(sequence->stmts, from[scope]);
  const Buffer& buffer = producer.store.buffer;
  const MovableBlock& movable = consumer.movable;
  if (first > last || !IsPlainTemporary(func, buffer) || !HasOnlyScalarUses(buffer, func.body) ||
      !producer.movable.is_repeatable ||
      UsesOf(buffer, func.body).size() != UsesOf(buffer, from.back()).size() + 1 ||
      !IsIterationLocal(func, std::span(from).first(scope + 1), buffer))
    return movable.Refuse(
        absl::StrCat("'", buffer->name, "' must be a temporary that only it reads"));
  if (!movable.is_repeatable &&
      !(movable.points.is_one_to_one && producer.movable.points.is_one_to_one))
    return movable.Refuse("an update would not run exactly once");
  Effects own = EffectsOf(movable.core);
  own.reads.erase(buffer->data);
  if (Interfere(own, EffectsOf(Seq({first, last}))))
    return movable.Refuse("code that it would pass touches what it does");

  Analyzer analyzer = AnalyzerAt(func, std::span(from).first(scope + 1));
  const Stmt merged = TENON_TRY(Merged(producer, consumer, analyzer));
  const PrimFunc rest = movable.Remove(func);
  return WithoutAllocation(
      ReplaceAt(rest, TENON_TRY(PathToBlock(rest, producer.movable.block().name)), merged), buffer);
}

}  // namespace

absl::StatusOr<PrimFunc> InlineProducer(const PrimFunc& func, std::string_view name) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  const auto* store = path.back().As<Block>()->body.As<BufferStore>();
  if (store == nullptr) return RefuseBlock(kVerb, path.back(), "it is not a single store");
  const Buffer& buffer = store->buffer;
  if (!IsPlainTemporary(func, buffer))
    return RefuseBlock(kVerb, path.back(), absl::StrCat("'", buffer->name, "' is not a temporary"));
  if (const Stmt plain = WithInitFolded(func, name))
    return InlineProducer(ReplaceAt(func, path, plain), name);
  const size_t uses = UsesOf(buffer, func.body).size();
  size_t scope = NestStart(path);
  while (scope > 1 && UsesOf(buffer, path[scope - 1]).size() != uses) --scope;
  const auto* sequence = scope > 0 ? path[scope - 1].As<Sequence>() : nullptr;
  if (sequence == nullptr || !HasOnlyScalarUses(buffer, func.body))
    return RefuseBlock(kVerb, path.back(),
                       "its readers must come after it, and read single elements");
  const Definition formula = TENON_TRY(FindFormula(func, path, scope));
  const auto first = absl::c_find(sequence->stmts, path[scope]);
  auto end = sequence->stmts.end();
  while (end - 1 != first && UsesOf(buffer, end[-1]).empty()) --end;
  TENON_TRY(CheckRecomputable(func, formula.movable, Seq({first, end})));

  Analyzer analyzer = AnalyzerAt(func, std::span(path).first(scope + 1));
  const Image elements = *formula.movable.ElementsOf(formula.store.indices, analyzer);
  const Expr value = Substitute(formula.store.value, elements.iteration);
  const PrimFunc rest = WithoutAllocation(formula.movable.Remove(func), buffer);
  const Stmt inlined =
      RewriteEach<BufferLoad>(rest.body, [&](const BufferLoad& load, const Expr& expr) {
        return load.buffer == buffer ? Substitute(value, elements.At(load.indices)) : expr;
      });
  return rest.WithBody(WithoutStaleRegions(rest.body, inlined));
}

absl::StatusOr<PrimFunc> InlineConsumer(const PrimFunc& func, std::string_view name) {
  const Path path = TENON_TRY(PathToBlock(func, name));
  const std::vector<std::string> producers = ProducersOrConsumers(path, Direction::kRead);
  if (producers.empty()) return RefuseBlock(kVerb, path.back(), "it has no producer");
  absl::Status refusal;
  for (const std::string& producer : std::views::reverse(producers)) {
    absl::StatusOr<PrimFunc> inlined =
        InlineInto(func, path, TENON_TRY(PathToBlock(func, producer)));
    if (inlined.ok()) return inlined;
    refusal.Update(inlined.status());
  }
  return refusal;
}

}  // namespace tenon
