#include "tenon/analysis/reductions/sum_loops.h"

#include <optional>
#include <ranges>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/semantics/sums.h"
#include "tenon/ir/threads.h"
#include "tenon/ir/visit.h"
#include "tenon/support/lists.h"

namespace tenon {
namespace {

bool IsUpdate(const Stmt& stmt) {
  return stmt.As<BufferStore>() && SumUpdate::Match(*stmt.As<BufferStore>());
}

bool LoadsAreInRange(const Expr& index, const Analyzer& analyzer) {
  bool are_in_range = true;
  ForEach<BufferLoad>(index, [&](const BufferLoad& load) {
    are_in_range &= !load.buffer->is_view;
    for (size_t d = 0; d < load.indices.size(); ++d) {
      const Expr& each = load.indices[d];
      are_in_range =
          are_in_range && each.type() == kInt64 &&
          analyzer.Proves(And(Le(Index(0), each), Lt(each, CastTo(kInt64, load.buffer->shape[d]))));
    }
  });
  return are_in_range;
}

// Whether `read` loads the element that its own statement goes on to update.
bool ReadsAccumulator(const Access& read, const std::vector<Access>& updates) {
  return absl::c_any_of(updates, [&](const Access& update) {
    if (update.statement != read.statement) return false;
    const BufferStore& store = *update.statement.As<BufferStore>();
    const std::vector<Expr> others = Joined(SumUpdate::Match(store)->terms, store.indices);
    return StructurallyEqual(update.indices, read.indices) ||
           absl::c_none_of(
               others, [&](const Expr& part) { return EffectsOf(part).reads.contains(read.data); });
  });
}

// Requires: `accesses` are all that the loop makes of one memory.
std::optional<LoopSum> SumAmong(const std::vector<Access>& accesses, const Stmt& loop,
                                Analyzer& analyzer) {
  const For* counted = loop.As<For>();
  LoopSum sum{accesses.front().buffer};
  for (const Access& access : accesses) {
    if (!access.buffer || access.buffer != sum.buffer || access.atomic) return std::nullopt;
    if (!access.is_write) continue;
    if (IsUpdate(access.statement)) {
      sum.updates.push_back(access);
      continue;
    }
    // A store restarts a sum only if a condition picks its iterations; else the buffer is scratch.
    const auto picks_iterations = [&](const Expr& condition) {
      return Mentions(condition, counted->var);
    };
    if (counted == nullptr || !access.statement.As<BufferStore>() ||
        absl::c_none_of(access.conditions, picks_iterations))
      return std::nullopt;
    sum.restarts.push_back(access.statement);
  }
  if (counted != nullptr && (IsInt(counted->extent, 1) ||
                             !FindDependence(loop, counted->var, analyzer, {sum.buffer->data})))
    return std::nullopt;
  for (const Access& read : accesses) {
    if (read.is_write || ReadsAccumulator(read, sum.updates)) continue;
    for (const Access& update : sum.updates) {
      const SummedElements elements(update, loop, SummedElements::Scatter::kWholeDimension,
                                    analyzer);
      if (FindDependence(elements.access(), read, analyzer)) return std::nullopt;
    }
  }
  return sum;
}

}  // namespace

std::vector<LoopSum> SumsIn(const Stmt& loop, Analyzer& analyzer) {
  const For* counted = loop.As<For>();
  if (counted != nullptr && (counted->kind == LoopKind::kParallel || AxisOf(*counted))) return {};
  std::vector<Var> candidates;
  ForEach<BufferStore>(loop, [&](const BufferStore& store, const Stmt& stmt) {
    if (IsUpdate(stmt) && !absl::c_linear_search(candidates, store.buffer->data))
      candidates.push_back(store.buffer->data);
  });
  if (candidates.empty()) return {};
  absl::flat_hash_map<Var, std::vector<Access>> accesses;
  for (Access& access : FindAccesses(loop)) accesses[access.data].push_back(std::move(access));
  std::vector<LoopSum> sums;
  for (const Var& data : candidates) {
    std::optional<LoopSum> sum =
        accesses.contains(data) ? SumAmong(accesses[data], loop, analyzer) : std::nullopt;
    if (sum) sums.push_back(*std::move(sum));
  }
  return sums;
}

bool StaysInPlace(const Access& update, const Stmt& loop) {
  std::vector<Var> moving;
  for (const Varying& each : update.loops) {
    // A variable with a null range stands for an index that could be anything.
    if (!each.range.min) moving.push_back(each.var);
  }
  if (const For* counted = loop.As<For>()) moving.push_back(counted->var);
  return !MentionsAny(update.indices, moving);
}

SummedElements::SummedElements(const Access& update, const Stmt& loop, Scatter scatter,
                               Analyzer& analyzer)
    : access_(update), is_exact_(update.conditions_are_complete) {
  absl::flat_hash_map<Var, const For*> statements;
  tenon::ForEach<For>(loop, [&](const For& each) { statements[each.var] = &each; });

  // A loop cannot be copied if its range is unknown, or depends on another such loop.
  std::vector<Var> unusable;
  if (loop.As<For>() && scatter == Scatter::kWholeDimension)
    unusable.push_back(loop.As<For>()->var);
  for (const Varying& each : update.loops) {
    if (!HasPureRange(each) || MentionsAny(each.range.min + each.range.extent, unusable))
      unusable.push_back(each.var);
  }

  // Thread-bound loops are always kept, so that a kernel's elements are visited by a kernel.
  std::vector<Var> kept;
  for (const Varying& each : update.loops) {
    if (statements.contains(each.var) && AxisOf(*statements[each.var])) kept.push_back(each.var);
  }
  std::vector<Varying> whole_dimensions;
  for (size_t d = 0; d < update.indices.size(); ++d) {
    Expr& index = access_.indices[d];
    const Analyzer::Scope scope(analyzer);
    for (const Varying& each : update.loops) {
      if (each.range.min && Mentions(index, each.var)) analyzer.AssumeLoop(each.var, each.range);
    }
    if (MentionsAny(index, unusable) || !LoadsAreInRange(index, analyzer)) {
      const Expr extent = CastTo(kInt64, update.buffer->shape[d]);
      index = whole_dimensions.emplace_back(Var("element", kInt64), Range{Index(0), extent}).var;
      scattered_elements_ = scattered_elements_ * extent;
    }
    absl::c_copy(VarsOf(index), std::back_inserter(kept));
  }

  std::vector<Var> dropped;
  access_.loops.clear();
  for (const Varying& each : std::views::reverse(update.loops)) {
    if (!absl::c_linear_search(kept, each.var)) {
      dropped.push_back(each.var);
      continue;
    }
    absl::c_copy(VarsOf(each.range.min + each.range.extent), std::back_inserter(kept));
    access_.loops.insert(access_.loops.begin(), each);
  }
  std::erase_if(access_.conditions,
                [&](const Expr& condition) { return MentionsAny(condition, dropped); });
  // The elements are visited in the order of memory, as far as that is simple to arrange.
  const bool ends_in_whole =
      !whole_dimensions.empty() && (access_.indices.back() == whole_dimensions.back().var ||
                                    absl::c_any_of(access_.loops, [&](const Varying& each) {
                                      return statements.contains(each.var) &&
                                             AxisOf(*statements[each.var]);
                                    }));
  access_.loops.insert(ends_in_whole ? access_.loops.end() : access_.loops.begin(),
                       whole_dimensions.begin(), whole_dimensions.end());
  access_.depth = access_.loops.size();

  const auto always_runs = [&](const Varying& each) {
    return !absl::c_linear_search(dropped, each.var) ||
           (each.range.min && analyzer.BoundsOf(each.range.extent).low > 0);
  };
  is_exact_ &= whole_dimensions.empty() && access_.conditions.size() == update.conditions.size() &&
               absl::c_all_of(update.loops, always_runs);
  for (const auto& [var, range] : access_.loops) {
    For& copy = loops_.emplace_back(statements.contains(var) ? *statements[var] : For{var});
    copy.min = range.min;
    copy.extent = range.extent;
    if (!AxisOf(copy))
      std::tie(copy.annotations, copy.directives) = std::pair(Annotations(), LoopDirectives());
    // The iterations of a replayed scatter may overlap, so they must run in order.
    if (!AxisOf(copy) && !StaysInPlace(update, loop)) copy.kind = LoopKind::kSerial;
  }
  const auto has_own_elements = [&](const For& each) {
    return statements.contains(each.var) && statements[each.var]->kind == LoopKind::kVectorized &&
           Analyzer().WrappingFormOf(access_.indices.back()).CoefficientOf(each.var) == 1 &&
           !Contains<Binary>(access_.indices.back(),
                             [](const Binary& part) { return part.op > BinaryOp::kMul; }) &&
           IsPure(access_.indices.back());
  };
  if (ends_in_whole || (!whole_dimensions.empty() && has_own_elements(loops_.back())))
    loops_.back().kind = LoopKind::kVectorized;
}

Stmt SummedElements::ForEach(absl::FunctionRef<Stmt(const std::vector<Expr>&)> leaf) const {
  Expr condition = absl::c_accumulate(access_.conditions, Expr(), And);
  // The proof of bounds covers only the elements that the update does touch.
  for (size_t d = 0; !is_exact_ && d < access_.indices.size(); ++d) {
    const Expr& index = access_.indices[d];
    condition = And(condition,
                    And(Le(Index(0), index), Lt(index, CastTo(kInt64, access_.buffer->shape[d]))));
  }
  Stmt nest = Guarded(condition, leaf(access_.indices));
  for (For loop : std::views::reverse(loops_)) {
    loop.body = nest;
    nest = Stmt(std::move(loop), access_.span);
  }
  return Clone(nest);
}

}  // namespace tenon
