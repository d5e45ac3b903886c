#ifndef TENON_IR_SEMANTICS_REDUCTION_NEST_H_
#define TENON_IR_SEMANTICS_REDUCTION_NEST_H_

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The loops that one block with an initializer reduces over, and what stands
// between the outermost of them and the block.
class ReductionNest {
 public:
  // One for each block under `root` that has an initializer, in program order.
  static std::vector<ReductionNest> FindAll(const Stmt& root);

  const Stmt& block() const { return path_.back(); }
  // The outermost loop that feeds a reduction axis, or the block if none does.
  const Stmt& outermost() const { return path_.front(); }
  // The statements from outermost() down to block().
  const std::vector<Stmt>& path() const { return path_; }
  // The loops on the path that feed no spatial axis.
  const std::vector<Var>& reduction_loops() const { return reduction_loops_; }

  // The same reduction, with a path that starts at an enclosing statement. Null
  // if that is inside outermost(), or if a loop between them repeats the reduction.
  std::optional<ReductionNest> From(const Stmt& start) const;

  // Whether some loop feeds both a spatial and a reduction axis.
  bool has_shared_loops() const { return has_shared_loops_; }

  // Whether `expr` may vary within outermost(), and whether it depends on a reduction loop.
  bool VariesInside(const Expr& expr) const;
  bool DependsOnReduction(const Expr& expr) const;
  // The parts of `condition` that do not depend on a reduction loop. May be null.
  Expr SpatialPart(const Expr& condition) const;

  // A statement that can stand before outermost() and runs `leaf` at each
  // spatial point, inside a copy of the block. It defines the same variables as
  // the original; Clone() it to keep both.
  Stmt ForEachSpatialPoint(const Stmt& leaf) const;

 private:
  explicit ReductionNest(const std::vector<Stmt>& ancestors);

  std::vector<Var> LoopsFeeding(const Expr& expr) const;

  std::vector<Stmt> ancestors_;
  absl::flat_hash_set<Var> spatial_loops_;
  std::vector<Stmt> path_;
  std::vector<Var> reduction_loops_;
  bool has_shared_loops_ = false;
  absl::flat_hash_map<Var, std::vector<Var>> loops_feeding_;
};

// A store to a fresh buffer, indexed by the spatial axes. Two iterations have a dependence through
// it exactly if they share a spatial point.
Stmt StoreAtSpatialPoint(const std::vector<BlockAxis>& axes);

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_REDUCTION_NEST_H_
