

#include "tenon/transforms/schedule/compute_at.h"

#include <cstddef>
#include <span>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/reduction_nest.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/try.h"
#include "tenon/ir/visit.h"
#include "tenon/transforms/schedule/loop_tree.h"
#include "tenon/transforms/schedule/simple_block.h"

namespace tenon {
namespace {

constexpr std::string_view kVerb = "move";

// The producer's nest must come before the loop in one sequence, and nothing
// from there to the end of the loop may change what it reads.
absl::Status CheckOrder(const SimpleBlock& producer, const Path& loop) {
  const size_t start = producer.NestStart();
  const auto* sequence = start > 0 ? producer.path[start - 1].As<Sequence>() : nullptr;
  if (sequence == nullptr || loop.size() <= start || loop[start - 1] != producer.path[start - 1]) {
    return producer.Refuse(kVerb, "the loop is not in a later statement of the same sequence");
  }
  const auto from = absl::c_find(sequence->stmts, producer.path[start]);
  const auto to = absl::c_find(sequence->stmts, loop[start]);
  if (to <= from) return producer.Refuse(kVerb, "the loop does not come after it");
  if (Overlap(EffectsOf(producer.path.back()).reads, EffectsOf(Seq({from + 1, to + 1})).writes)) {
    return producer.Refuse(kVerb, "what it reads is written before the loop ends");
  }
  return absl::OkStatus();
}

// The producer over just `box`, guarded to stay inside its domain.
Stmt OverBox(const SimpleBlock& producer, const BufferRegion& box, Analyzer& analyzer) {
  const Analyzer::Scope scope(analyzer);
  std::vector<For> loops;
  VarMap values;
  Expr inside;
  for (const For* old : LoopsOn(std::span(producer.path).subspan(producer.NestStart()))) {
    For& loop = loops.emplace_back(
        For{Var(old->var.name(), kInt64, old->var.span()), old->min, old->extent});
    values[old->var] = loop.var;
    const size_t d =
        absl::c_find(producer.store.indices, old->var) - producer.store.indices.begin();
    if (d == box.ranges.size() || !IsPure(box.ranges[d].min + box.ranges[d].extent)) continue;
    loop.min = Index(0);
    loop.extent = box.ranges[d].extent;
    const Expr value = values[old->var] = box.ranges[d].min + loop.var;
    analyzer.AssumeLoop(loop.var, {loop.min, loop.extent});
    for (const Expr& bound : {Le(old->min, value), Lt(value, old->min + old->extent)}) {
      if (!analyzer.Proves(bound)) inside = And(inside, bound);
    }
  }
  std::vector<const For*> nest;
  nest.reserve(loops.size());
  for (const For& loop : loops) nest.push_back(&loop);
  return InsideLoops(nest, Edit<Block>(Substitute(producer.path.back(), values),
                                       [&](Block& copy) { copy.predicate = inside; }));
}

}  // namespace

absl::StatusOr<PrimFunc> MoveProducer(const PrimFunc& func, std::string_view name,
                                      const Var& loop) {
  const SimpleBlock producer = TENON_TRY(SimpleBlock::Find(func, name));
  const Buffer& buffer = producer.store.buffer;
  if (!producer.WritesWholeDomain()) return producer.Refuse(kVerb, "it does not simply fill a box");
  TENON_TRY(CheckOrder(producer, TENON_TRY(PathToLoop(func, loop))));
  const PrimFunc emptied =
      ReplaceAt(func, std::span(producer.path).first(producer.NestStart() + 1), Seq({}));
  const PrimFunc rest = WithoutAllocation(emptied, buffer);
  if (rest.body == emptied.body)
    return producer.Refuse(kVerb, absl::StrCat("'", buffer->name, "' is not a temporary"));

  const Path path = TENON_TRY(PathToLoop(rest, loop));
  const Stmt& body = path.back().As<For>()->body;
  std::vector<Access> reads = AccessesOf(buffer, body);
  const auto is_plain_read = [&](const Access& access) {
    return !access.is_write && access.buffer == buffer;
  };
  if (reads.empty() || reads.size() != AccessesOf(buffer, rest.body).size() ||
      !absl::c_all_of(reads, is_plain_read)) {
    return producer.Refuse(kVerb, absl::StrCat("every other use of '", buffer->name,
                                               "' must be a read inside the loop"));
  }
  for (const ReductionNest& nest : ReductionNest::FindAll(rest.body)) {
    if (absl::c_linear_search(nest.path(), path.back()) &&
        EffectsOf(nest.block().As<Block>()->init).reads.contains(buffer->data)) {
      return producer.Refuse(kVerb, "a T.init that reads it runs outside the loop");
    }
  }
  // Without the consumers' guards, a tile's size stays constant.
  for (Access& read : reads) read.conditions.clear();
  Analyzer analyzer(rest);
  AssumeOutside(path, analyzer);
  analyzer.Enter(path.back(), body);
  const Stmt nest =
      OverBox(producer, RegionOf(buffer, BoundingBox(reads, analyzer), analyzer), analyzer);
  return ReplaceAt(rest, path, Edit<For>(path.back(), [&](For& copy) {
                     copy.body = Seq({Stmt(Allocate{buffer}, buffer->span), nest, body});
                   }));
}

}  // namespace tenon
