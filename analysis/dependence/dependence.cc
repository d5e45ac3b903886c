#include "tenon/analysis/dependence/dependence.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/arith/example.h"
#include "tenon/analysis/arith/relax.h"
#include "tenon/analysis/dependence/enumeration.h"
#include "tenon/analysis/dependence/witness.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/script/printer.h"
#include "tenon/ir/visit.h"
#include "tenon/support/check.h"

namespace tenon {
namespace {

// A failed search spends its whole budget, so this trades an example in the error for compile time.
constexpr int kMaxFruitlessSearches = 2;
// Algebra is skipped for any further pairs of accesses, which trades proofs for compile time.
constexpr size_t kMaxPairs = 4096;

// A loop over a * b that is used as `v // b` and `v % b` is two loops. Division
// by a symbolic b is beyond affine reasoning, so this takes the fusion apart.
// Returns the variables that together stand for `var`.
std::vector<Var> Unfuse(const Var& var, const Range& range, std::vector<Access>& accesses,
                        const Analyzer& analyzer, bool is_range_known = true) {
  const Binary* product = AsBinary(range.extent, BinaryOp::kMul);
  if (product == nullptr || !IsInt(range.min, 0)) return {var};
  const Var outer("outer", var.type());
  const Var inner("inner", var.type());
  // Both factors of a nonempty loop may be negative, and then the ranges are not known.
  const bool is_positive = is_range_known && analyzer.BoundsOf(product->b).low >= 0;
  const Varying parts_of_loop[] = {{outer, is_positive ? Range{range.min, product->a} : Range()},
                                   {inner, is_positive ? Range{range.min, product->b} : Range()}};
  std::vector<Access> rewritten = accesses;
  bool only_in_parts = true;
  const auto replace = [&](const Binary& e, const Expr& expr) -> Expr {
    if (e.a != var || !StructurallyEqual(e.b, product->b)) return expr;
    return e.op == BinaryOp::kFloorDiv ? outer : e.op == BinaryOp::kFloorMod ? inner : expr;
  };
  for (Access& access : rewritten) {
    RewriteAccess(access, [&](const Expr& expr) { return RewriteEach<Binary>(expr, replace); });
    only_in_parts &= !Mentions(access.indices, var) && !Mentions(access.offset, var);
    const auto loop = absl::c_find_if(access.loops, [&](const Varying& v) { return v.var == var; });
    if (loop != access.loops.end()) access.loops.insert(loop, {parts_of_loop[0], parts_of_loop[1]});
  }
  if (!only_in_parts) return {var};
  accesses = std::move(rewritten);
  std::vector<Var> parts = Unfuse(outer, {range.min, product->a}, accesses, analyzer, is_positive);
  parts.push_back(inner);
  return parts;
}

// Tries the efforts after algebra, up to `effort`, and returns the dependence if it survives them.
std::optional<Dependence> AfterFurtherEffort(const Access& first, const Access& second,
                                             const RunPair& runs, Analyzer& analyzer,
                                             Effort effort) {
  if (effort >= Effort::kEnumeration &&
      !(MayOverlapInSomeIteration(first, second, runs, analyzer) &&
        MayOverlapByEnumeration(first, second, runs)))
    return std::nullopt;
  Witness witness;
  // The search knows no order of the two runs.
  if (effort == Effort::kExample && !runs.later)
    witness = FindWitness(first, second, {runs.one_differs.begin(), runs.one_differs.end()},
                          runs.same, analyzer);
  if (witness.outcome == Example::kNone) return std::nullopt;
  return Dependence{first.is_write ? Conflict{first, second} : Conflict{second, first},
                    witness.description};
}

}  // namespace

std::optional<Dependence> FindDependence(const Access& first, const Access& second,
                                         const RunPair& runs, Analyzer& analyzer, Effort effort) {
  if (!MayOverlapByAlgebra(first, second, runs, analyzer)) return std::nullopt;
  return AfterFurtherEffort(first, second, runs, analyzer, effort);
}

std::optional<Dependence> FindDependence(Access first, Access second, Analyzer& analyzer) {
  // Wraps both in a loop that neither mentions, so that any two runs differ in its variable.
  const Varying turn = {Var("turn", kInt64), {Index(0), Index(2)}};
  for (Access* access : {&first, &second}) access->loops.insert(access->loops.begin(), turn);
  return FindDependence(first, second, {.one_differs = {turn.var}}, analyzer);
}

void ForEachDependence(const Stmt& loop, const Var& carrier, Analyzer& analyzer,
                       const DependenceOptions& options,
                       absl::FunctionRef<bool(const Dependence&)> visit) {
  const auto& [only_data, effort] = options;
  std::vector<Access> accesses = FindAccesses(loop);
  absl::flat_hash_set<Var> written;
  for (const Access& access : accesses) {
    if (access.is_write && (!only_data || access.data == only_data)) written.insert(access.data);
  }
  std::erase_if(accesses, [&](const Access& access) { return !written.contains(access.data); });
  const std::vector<Access> as_written = accesses;
  std::vector<Var> carriers;
  ForEach<For>(loop, [&](const For& inner) {
    if (inner.var == carrier)
      carriers = Unfuse(carrier, {inner.min, inner.extent}, accesses, analyzer);
  });
  TENON_CHECK(!carriers.empty());

  size_t pairs = 0;
  for (const Access& write : accesses) {
    for (const Access& other : accesses) {
      if (!write.is_write || write.data != other.data || (other.is_write && &other < &write))
        continue;
      if (++pairs <= kMaxPairs &&
          !MayOverlapByAlgebra(write, other, {.one_differs = carriers}, analyzer))
        continue;
      const std::optional<Dependence> found = AfterFurtherEffort(
          as_written[&write - accesses.data()], as_written[&other - accesses.data()],
          {.one_differs = {carrier}}, analyzer, effort);
      if (found && !visit(*found)) return;
    }
  }
}

std::optional<Dependence> FindDependence(const Stmt& loop, const Var& carrier, Analyzer& analyzer,
                                         const DependenceOptions& options) {
  std::optional<Dependence> best;
  int searches = 0;
  ForEachDependence(loop, carrier, analyzer, options, [&](const Dependence& found) {
    if (!best || !found.example.empty()) best = found;
    return options.effort == Effort::kExample && found.example.empty() &&
           ++searches < kMaxFruitlessSearches;
  });
  return best;
}

std::string Dependence::Describe() const {
  const auto name = [](const Access& access) {
    if (!access.buffer)
      return access.offset ? absl::StrCat(access.data.name(), "[", ToScript(access.offset), "]")
                           : access.data.name();
    return ToScript(LoadFrom(access.buffer, access.indices));
  };
  return absl::StrCat("the write of ", name(conflict.write), " may meet another iteration's ",
                      conflict.other.is_write ? "write" : "read", " of ", name(conflict.other),
                      example.empty() ? "" : ": ", example);
}

}  // namespace tenon
