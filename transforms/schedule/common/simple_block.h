#ifndef TENON_TRANSFORMS_SCHEDULE_COMMON_SIMPLE_BLOCK_H_
#define TENON_TRANSFORMS_SCHEDULE_COMMON_SIMPLE_BLOCK_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/arith/image.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/schedule/common/loop_tree.h"

namespace tenon {

// A block whose body is one store, and whose initializer, if any, stores to the
// same element. Everything is given in terms of the loops around it.
struct SimpleBlock {
  static absl::StatusOr<SimpleBlock> Find(const PrimFunc& func, std::string_view name);

  const Block& block() const { return *path.back().As<Block>(); }
  // The loops of the perfect nest directly around the block, outermost first.
  std::vector<const For*> NestLoops() const;
  absl::Status Refuse(std::string_view verb, std::string_view reason) const {
    return RefuseBlock(verb, path.back(), reason);
  }

  // Whether the nest gives each axis a loop of its own over its whole domain, and the store's
  // indices are the spatial loops. The block then writes each element of a box at just one point.
  bool WritesWholeDomain() const;
  bool IndexMentions(const Var& loop) const;
  // Whether the T.init reduces over the loop. With no T.init, whether the store's indices omit it.
  bool ReducesOver(const Var& loop) const;
  // The parts of the predicate that mention none of `loops`. May be null.
  Expr PredicateWithout(const std::vector<Var>& loops) const;

  Path path;
  BufferStore store;
  Expr init;  // The initial value, or null.
  // With an initializer, the loops that it reduces over.
  std::vector<Var> reduction_loops;
};

// A function after a step, and the blocks that the step made.
struct WithBlocks {
  PrimFunc func;
  std::vector<std::string> blocks;
};

// New loops round a block that runs `body` at each point of an image. Its axes have the domain
// `shape`.
Stmt BlockOverImage(std::string name, const Image& image, const std::vector<Expr>& shape,
                    const Span& span, absl::FunctionRef<Stmt(const std::vector<Expr>& point)> body);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_COMMON_SIMPLE_BLOCK_H_
