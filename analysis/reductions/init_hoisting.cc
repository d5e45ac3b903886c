#include "tenon/analysis/reductions/init_hoisting.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/analysis/dependence/dependence.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/equality.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/ir/visit.h"

namespace tenon {
namespace {

// Whether every step of the reduction visits the same spatial points, with the same initial values.
bool IsRectangular(const ReductionNest& nest) {
  bool rectangular = !nest.has_shared_loops();
  for (const Stmt& stmt : nest.path()) {
    const auto* loop = stmt.As<For>();
    const bool is_spatial =
        loop != nullptr && !absl::c_linear_search(nest.reduction_loops(), loop->var);
    rectangular = rectangular && !stmt.As<While>() &&
                  !(is_spatial && nest.DependsOnReduction(loop->min + loop->extent));
  }
  ForEach<Variable>(nest.block().As<Block>()->init, [&](const Variable& /*node*/, const Expr& var) {
    rectangular = rectangular && !nest.DependsOnReduction(var);
  });
  return rectangular;
}

// Whether one run of the block touches only one element of each buffer that it writes.
bool AccumulatesInPlace(const Stmt& block) {
  const std::vector<Access> own = FindAccesses(block);
  for (const Access& write : own) {
    for (const Access& other : own) {
      if (!write.is_write || write.data != other.data) continue;
      if (!other.buffer || other.buffer != write.buffer ||
          !StructurallyEqual(other.indices, write.indices))
        return false;
    }
  }
  return true;
}

}  // namespace

bool InitDependsOnRepeatedLoop(const ReductionNest& nest, Analyzer& analyzer) {
  const Block& block = *nest.block().As<Block>();
  const std::vector<Var> used = VarsUsedBy(block.init);
  return absl::c_any_of(nest.path(), [&](const Stmt& stmt) {
    const auto* loop = stmt.As<For>();
    return loop != nullptr && absl::c_linear_search(used, loop->var) &&
           !absl::c_linear_search(nest.reduction_loops(), loop->var) &&
           FindDependence(nest.ForEachSpatialPoint(StoreAtSpatialPoint(block.axes)), loop->var,
                          analyzer);
  });
}

bool CanHoistInit(const ReductionNest& nest, Analyzer& analyzer) {
  const Stmt early = nest.ForEachSpatialPoint(nest.block().As<Block>()->init);
  const Stmt others = RewriteStmts(
      nest.outermost(), [&](const Stmt& stmt) { return stmt == nest.block() ? Seq({}) : stmt; });
  if (!IsRectangular(nest) || InitDependsOnRepeatedLoop(nest, analyzer) ||
      Overlap(EffectsOf(nest.block().As<Block>()->predicate).reads,
              EffectsOf(nest.block()).writes) ||
      Interfere(EffectsOf(early), EffectsOf(others)))
    return false;
  // No two points may share an element.
  const Stmt& points = AccumulatesInPlace(nest.block()) ? early : nest.outermost();
  return absl::c_all_of(nest.path(), [&](const Stmt& stmt) {
    const auto* loop = stmt.As<For>();
    return loop == nullptr || absl::c_linear_search(nest.reduction_loops(), loop->var) ||
           (!FindDependence(early, loop->var, analyzer) &&
            (points == early || !FindDependence(points, loop->var, analyzer)));
  });
}

}  // namespace tenon
