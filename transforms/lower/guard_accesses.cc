#include "tenon/transforms/lower/guard_accesses.h"

#include <utility>

#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/try.h"
#include "tenon/transforms/lower/lower_blocks.h"
#include "tenon/transforms/lower/lower_init.h"
#include "tenon/transforms/normalize/fix_layouts.h"

namespace tenon {
namespace {

Stmt WithChecks(const Stmt& stmt, const BoundsChecks& checks) {
  const Stmt before = Seq(checks.Before(stmt));
  Stmt inside = MapChildren(stmt, [&](const Stmt& child) { return WithChecks(child, checks); });
  if (IsNothing(before)) return inside;
  if (stmt.As<While>())
    inside = Edit<While>(inside, [&](While& copy) { copy.body = Seq({copy.body, before}); });
  return Seq({before, inside});
}

// Replaces each assertion that is inside or after a loop or a store by the loads of its condition.
Stmt WithoutLateAssertions(const Stmt& stmt, bool& has_started) {
  if (const auto* check = stmt.As<Assert>())
    return has_started ? Stmt(Evaluate{check->condition}, stmt.span()) : stmt;
  has_started |= stmt.As<For>() || stmt.As<While>() || stmt.As<BufferStore>();
  return MapChildren(stmt,
                     [&](const Stmt& child) { return WithoutLateAssertions(child, has_started); });
}

// Whether the proofs rest on a late assertion. A schedule may move a read ahead of that assertion,
// so such proofs must be done again afterwards.
bool NeedsLateAssertion(const PrimFunc& func, const BoundsChecks& checks) {
  bool has_started = false;
  const Stmt body = WithoutLateAssertions(func.body, has_started);
  if (body == func.body) return false;
  const absl::StatusOr<BoundsChecks> unaided = CheckBoundsOfBlocks(func.WithBody(body));
  return !unaided.ok() || !unaided->are_all_gathers ||
         unaided->in_place.empty() != checks.in_place.empty() ||
         !StructurallyEqual(Seq(unaided->at_entry), Seq(checks.at_entry));
}

}  // namespace

absl::StatusOr<BoundsChecks> CheckBoundsOfBlocks(const PrimFunc& func) {
  return CheckBounds(FixLoadedLayouts(LowerBlocks(TENON_TRY(LowerInit(func)))));
}

absl::StatusOr<PrimFunc> CheckSizesAtEntry(const PrimFunc& func) {
  const BoundsChecks checks = TENON_TRY(CheckBoundsOfBlocks(func));
  PrimFunc checked = func.WithBody(Seq({Seq(checks.at_entry), func.body}));
  // A gather's index depends on data under any schedule, so only gathers need a second look.
  checked.directives.bounds = !checks.are_all_gathers || NeedsLateAssertion(func, checks)
                                  ? BoundsProof::kNone
                              : checks.in_place.empty() ? BoundsProof::kComplete
                                                        : BoundsProof::kAllButGathers;
  return checked;
}

absl::StatusOr<PrimFunc> GuardAccesses(const PrimFunc& func) {
  PrimFunc guarded = func;
  const BoundsProof proof = std::exchange(guarded.directives.bounds, BoundsProof::kNone);
  if (proof == BoundsProof::kComplete) return guarded;
  guarded = FixLoadedLayouts(guarded);
  const BoundsChecks checks = TENON_TRY(
      proof == BoundsProof::kAllButGathers ? CheckBoundsOfGathers(guarded) : CheckBounds(guarded));
  return guarded.WithBody(Seq({Seq(checks.at_entry), WithChecks(guarded.body, checks)}));
}

}  // namespace tenon
