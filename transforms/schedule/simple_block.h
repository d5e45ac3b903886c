#ifndef TENON_TRANSFORMS_SCHEDULE_SIMPLE_BLOCK_H_
#define TENON_TRANSFORMS_SCHEDULE_SIMPLE_BLOCK_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"
#include "tenon/transforms/schedule/loop_tree.h"

namespace tenon {

// A block whose body is one store, and whose initializer, if any, stores to the
// same element. Everything is given in terms of the loops around it.
struct SimpleBlock {
  static absl::StatusOr<SimpleBlock> Find(const PrimFunc& func, std::string_view name);

  const Block& block() const { return *path.back().As<Block>(); }
  absl::Status Refuse(std::string_view verb, std::string_view reason) const;

  // Where on the path the perfect nest directly around the block starts.
  size_t NestStart() const;
  // Whether that nest gives each axis a loop of its own over its whole domain,
  // and the store's indices are the spatial ones. It then writes all of a box, once.
  bool WritesWholeDomain() const;
  bool IndexMentions(const Var& loop) const;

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

// A fresh compact buffer, named after `like` and located there.
Buffer TemporaryLike(const Buffer& like, std::string_view suffix, DataType dtype,
                     std::vector<Expr> shape, std::string scope);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_SIMPLE_BLOCK_H_
