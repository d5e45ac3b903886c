#ifndef TENON_TRANSFORMS_PROGRAM_OUTLINE_H_
#define TENON_TRANSFORMS_PROGRAM_OUTLINE_H_

#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The top level of a function: what it checks and allocates first, and what it then does.
struct Outline {
  explicit Outline(const PrimFunc& func);

  // Whether the statements have only global buffers in common, and so can be in separate functions.
  // They have more if there is a let or a view among them, or an assertion that a proof may rest
  // on.
  bool CanBeCut() const;

  std::vector<Stmt> checks;  // These read no memory.
  std::vector<Buffer> temporaries;
  std::vector<Stmt> statements;
};

// The reverse: a body with these parts.
Stmt BodyWith(const std::vector<Stmt>& checks, const std::vector<Buffer>& temporaries,
              const std::vector<Stmt>& statements);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_PROGRAM_OUTLINE_H_
