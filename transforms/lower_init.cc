#include "tenon/transforms/lower_init.h"

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "tenon/analysis/accesses.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/try.h"

namespace tenon {
namespace {

// Whether the first iteration of the reduction loops gets as far as the block's body.
Expr FirstIterationUpdates(const ReductionNest& nest) {
  Expr reached = BoolConstant(true);
  for (size_t i = 0; i < nest.path().size(); ++i) {
    const Stmt& stmt = nest.path()[i];
    if (const auto* loop = stmt.As<For>())
      reached = And(reached, Lt(IntConstant(loop->var.type(), 0), loop->extent));
    if (const auto* block = stmt.As<Block>()) reached = And(reached, block->predicate);
    if (const auto* branch = stmt.As<If>()) {
      reached = And(reached, nest.path()[i + 1] == branch->then_body ? branch->condition
                                                                     : Negated(branch->condition));
    }
  }
  return reached;
}

Expr IsFirstIteration(const ReductionNest& nest) {
  Expr first = nest.IsFirstStepOfSharedLoops();
  for (const Stmt& stmt : nest.path()) {
    const auto* loop = stmt.As<For>();
    if (loop != nullptr && absl::c_linear_search(nest.reduction_loops(), loop->var)) {
      first = And(first, Eq(loop->var, loop->min));
    }
  }
  return first;
}

absl::StatusOr<Stmt> LowerOnce(const Stmt& root) {
  absl::flat_hash_map<const For*, std::vector<Stmt>> before_loop;
  absl::flat_hash_map<const Block*, Expr> init_in_place_if;
  for (const ReductionNest& nest : ReductionNest::FindAll(root)) {
    TENON_TRY(CheckSpatialLoops(nest));
    const Block* block = nest.block().As<Block>();
    const auto* loop = nest.outermost().As<For>();
    const bool hoists = loop != nullptr && CanHoistInit(nest);
    init_in_place_if[block] = hoists ? BoolConstant(false) : IsFirstIteration(nest);
    if (loop == nullptr) continue;
    const Stmt early =
        hoists ? block->init : Guarded(Negated(FirstIterationUpdates(nest)), block->init);
    if (!IsNothing(early)) before_loop[loop].push_back(Clone(nest.ForEachSpatialPoint(early)));
  }
  const std::function<Stmt(const Stmt&)> visit = [&](const Stmt& original) {
    Stmt stmt = MapChildren(original, visit);
    if (const auto init = init_in_place_if.find(original.As<Block>());
        init != init_in_place_if.end()) {
      return Edit<Block>(stmt, [&](Block& copy) {
        copy.body = Seq({Guarded(init->second, std::exchange(copy.init, Stmt())), copy.body});
        copy.reads.reset();
      });
    }
    const auto early = before_loop.find(original.As<For>());
    return early == before_loop.end() ? stmt : Seq({Seq(early->second), stmt});
  };
  return visit(root);
}

}  // namespace

absl::Status CheckSpatialLoops(const ReductionNest& nest) {
  for (const Stmt& stmt : nest.path()) {
    const auto* loop = stmt.As<For>();
    const bool shifts =
        loop != nullptr && !absl::c_linear_search(nest.reduction_loops(), loop->var) &&
        (nest.DependsOnReduction(loop->min) || nest.DependsOnReduction(loop->extent));
    if (shifts || stmt.As<While>()) {
      return ErrorAt(stmt.span(),
                     absl::StrCat("cannot place the T.init of '", nest.block().As<Block>()->name,
                                  "': this loop's bounds change during the reduction"),
                     "move the reduction loops inside it, or initialize in a loop of its own");
    }
  }
  return absl::OkStatus();
}

bool CanHoistInit(const ReductionNest& nest) {
  const Effects init = EffectsOf(nest.ForEachSpatialPoint(nest.block().As<Block>()->init));
  const Effects others = EffectsOf(RewriteStmts(
      nest.outermost(), [&](const Stmt& stmt) { return stmt == nest.block() ? Seq({}) : stmt; }));
  // The block itself may only accumulate: another point's update must not see the initializer
  // early.
  const std::vector<Access> own = FindAccesses(nest.block());
  const bool in_place = absl::c_all_of(own, [&](const Access& a) {
    return absl::c_all_of(own, [&](const Access& write) {
      if (!write.is_write || write.data != a.data) return true;
      return a.buffer && a.buffer == write.buffer && StructurallyEqual(a.indices, write.indices);
    });
  });
  return in_place && !Interfere(init, others);
}

absl::StatusOr<PrimFunc> LowerInit(const PrimFunc& func) {
  // A copied initializer may hold reductions of its own.
  Stmt body = func.body;
  for (Stmt previous; body != previous;) {
    previous = body;
    body = TENON_TRY(LowerOnce(body));
  }
  return func.WithBody(body);
}

}  // namespace tenon
