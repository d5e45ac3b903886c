#ifndef TENON_TRANSFORMS_PROGRAM_ARENA_H_
#define TENON_TRANSFORMS_PROGRAM_ARENA_H_

#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/program.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// One block of memory for all the temporaries that pass between a program's kernels. It is a row of
// slots, and temporaries whose live ranges do not meet take turns in one. Each slot is as large as
// its largest user, which is worked out in each call if the sizes are symbolic.
struct Arena {
  struct Slot {
    std::vector<Buffer> users;
    Expr offset;
    Expr bytes;
  };

  explicit Arena(const Program& program);

  // These refuse sizes that are too large, and then define what the members below use.
  std::vector<Stmt> definitions;
  std::vector<Slot> slots;
  Expr bytes;
};

// Every device can bind a buffer at a multiple of this.
inline constexpr int kArenaAlignment = 256;

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_ARENA_H_
