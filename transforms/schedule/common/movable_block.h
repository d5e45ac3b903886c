#ifndef TENON_TRANSFORMS_SCHEDULE_COMMON_MOVABLE_BLOCK_H_
#define TENON_TRANSFORMS_SCHEDULE_COMMON_MOVABLE_BLOCK_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {

// Where the block at the end of `path` runs, as seen from the path's first statement: an access
// whose indices are `values`, which may use the block's axes. The loops that a T.init reduces over
// are left out. Null if that is not exactly known.
std::optional<Access> SiteOf(const PrimFunc& func, std::span<const Stmt> path,
                             const std::vector<Expr>& values);

// A block whose spatial points each compute elements of their own, so that they may run in any
// order and in any loops.
struct MovableBlock {
  // As seen from `path[scope]`: the loops outside that statement count as fixed.
  static absl::StatusOr<MovableBlock> Find(const PrimFunc& func, Path path, size_t scope,
                                           std::string_view verb);

  const Block& block() const { return *path.back().As<Block>(); }
  absl::Status Refuse(std::string_view reason) const {
    return RefuseBlock(verb, path.back(), reason);
  }

  // The memory that the block reads and does not write.
  absl::flat_hash_set<Var> Inputs() const;
  // For a block that is one store with no T.init, that store in terms of the coordinates. Else
  // null.
  Stmt OnlyStore() const;
  // The image of the indices of one of `accesses`, in terms of the coordinates.
  std::optional<Image> ElementsOf(const std::vector<Expr>& indices, Analyzer& analyzer) const;

  // New loops that run the block at those of its points that are in `box`, which has a range for
  // each coordinate.
  Stmt LoopsOver(const std::vector<Range>& box, bool keeps_unit_loops, Analyzer& analyzer) const;
  // `func` without the block and the loops that hold nothing else.
  PrimFunc Remove(const PrimFunc& func) const;

  Path path;
  size_t scope = 0;
  std::string_view verb;
  // The values of its spatial axes.
  Image points;
  // The reduction loops and the block, in terms of the coordinates of `points`.
  Stmt core;
  std::vector<Access> accesses;  // Those of `core`.
  std::vector<Access> outputs;   // One write of each buffer.
  // Whether running a point again changes nothing.
  bool is_repeatable = true;
};

// Checks that a block may compute any of its points again, anywhere in `region`. The region must
// hold the block and every reader of its results, which must be temporaries that only it writes.
absl::Status CheckRecomputable(const PrimFunc& func, const MovableBlock& movable,
                               const Stmt& region);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMMON_MOVABLE_BLOCK_H_
