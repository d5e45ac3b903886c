#include "tenon/transforms/memory/double_buffer.h"

#include <ranges>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/private_copies.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/try.h"
#include "tenon/transforms/memory/shrinker.h"

namespace tenon {
namespace {

absl::StatusOr<Stmt> Doubled(const Stmt& stmt, const Buffer& buffer, size_t position,
                             bool in_kernel) {
  const For& loop = *stmt.As<For>();
  const Buffer halves = RowsOf(buffer, {Index(2)}, buffer->scope);
  const auto in_half = [&](const Stmt& part, const Expr& iteration) {
    return IndexRows(part, buffer, halves, {FloorMod(iteration - loop.min, Index(2))});
  };
  std::vector<Stmt> body = StatementsOf(loop.body);
  const Stmt fill = std::exchange(body[position], Stmt());
  const Stmt fetch = TENON_TRY(in_half(fill, loop.var));
  std::erase_if(body, [&](const Stmt& part) {
    return part.As<Allocate>() && part.As<Allocate>()->buffer == buffer;
  });
  const Expr end = loop.min + loop.extent;
  // A GPU's compiler loses track of loads that only a branch waits for. So there the last iteration
  // fetches its own tile again, which nothing reads.
  const Stmt next =
      in_kernel && loop.kind == LoopKind::kSerial
          ? TENON_TRY(in_half(Clone(fill, {{loop.var, Min(loop.var + 1, end - 1)}}), loop.var + 1))
          : Guarded(Lt(loop.var + 1, end), Clone(fetch, {{loop.var, loop.var + 1}}));
  const Stmt rest = TENON_TRY(in_half(Seq(body), loop.var));
  // A thread would wait at its store for the load, so there the work comes first.
  const Stmt both = in_kernel ? Seq({rest, next}) : Seq({next, rest});
  return Seq({Stmt(Allocate{halves}, buffer->span),
              Guarded(Lt(Index(0), loop.extent), Clone(fetch, {{loop.var, loop.min}})),
              Edit<For>(stmt, [&](For& copy) { copy.body = both; })});
}

// Cuts `buffer` down to one iteration's tile. In a kernel, CompactKernelMemory has done that.
Stmt Shrunk(const Stmt& stmt, const Buffer& buffer, Analyzer& analyzer) {
  const Analyzer::Scope scope(analyzer);
  const Stmt& body = stmt.As<For>()->body;
  analyzer.Enter(stmt, body);
  std::vector<Access> uses = UsesOf(buffer, body);
  for (Access& use : uses) use.conditions.clear();
  Shrinker shrinker;
  shrinker.Plan(buffer, uses, analyzer);
  return shrinker.Apply(stmt);
}

Buffer AllocatedIn(const For& loop, const Var& data) {
  for (const Stmt& part : StatementsOf(loop.body)) {
    if (part.As<Allocate>() && part.As<Allocate>()->buffer->data == data)
      return part.As<Allocate>()->buffer;
  }
  return Buffer();
}

absl::StatusOr<Stmt> Visit(const Stmt& original, const Var& data, bool in_kernel,
                           Analyzer& analyzer) {
  const Buffer buffer = original.As<For>() ? AllocatedIn(*original.As<For>(), data) : Buffer();
  if (buffer && FindPrefetchableFill(*original.As<For>(), buffer)) {
    const Stmt stmt = in_kernel ? original : Shrunk(original, buffer, analyzer);
    const Buffer small = AllocatedIn(*stmt.As<For>(), data);
    if (const std::optional<size_t> fetch = FindPrefetchableFill(*stmt.As<For>(), small))
      return Doubled(stmt, small, *fetch, in_kernel);
  }
  absl::Status status;
  Stmt visited = MapChildren(original, analyzer, [&](const Stmt& child) {
    const absl::StatusOr<Stmt> result = Visit(child, data, in_kernel || AxisOf(original), analyzer);
    status.Update(result.status());
    return result.value_or(child);
  });
  TENON_TRY(status);
  return visited;
}

}  // namespace

std::optional<size_t> FindPrefetchableFill(const For& loop, const Buffer& buffer) {
  const std::vector<Stmt> body = StatementsOf(loop.body);
  const auto writes_it = [&](const Stmt& part) {
    return EffectsOf(part).writes.contains(buffer->data);
  };
  const auto first = absl::c_find_if(body, writes_it);
  const std::vector<Var> inner = VarsDefinedBy(loop.body);
  if ((loop.kind != LoopKind::kSerial && loop.kind != LoopKind::kUnrolled) ||
      !IsPure(loop.min + loop.extent) || AllocatedIn(loop, buffer->data) != buffer ||
      absl::c_count_if(body, writes_it) != 1 || Mentions(LengthOf(buffer), loop.var) ||
      MentionsAny(LengthOf(buffer), inner) || !IsPure(LengthOf(buffer)))
    return std::nullopt;
  const std::vector<Var> own = VarsDefinedBy(*first);
  const absl::flat_hash_set<Var> written = EffectsOf(loop.body).writes;
  const bool stands_alone = absl::c_all_of(VarsUsedBy(*first), [&](const Var& var) {
    return var == buffer->data || absl::c_linear_search(own, var) ||
           (!absl::c_linear_search(inner, var) && !written.contains(var));
  });
  return stands_alone ? std::optional<size_t>(first - body.begin()) : std::nullopt;
}

absl::StatusOr<PrimFunc> DoubleBuffers(const PrimFunc& func) {
  Analyzer analyzer(func);
  Stmt body = func.body;
  std::vector<Var> hinted;
  ForEach<Allocate>(body, [&](const Allocate& each) {
    if (each.buffer->is_double_buffered) hinted.push_back(each.buffer->data);
  });
  // Each pipeline is put in front of the earlier ones, so this keeps the order of the allocations.
  for (const Var& data : std::views::reverse(hinted))
    body = TENON_TRY(Visit(body, data, /*in_kernel=*/false, analyzer));
  return func.WithBody(body);
}

}  // namespace tenon
