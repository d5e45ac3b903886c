#ifndef TENON_TRANSFORMS_SCHEDULE_PARTS_H_
#define TENON_TRANSFORMS_SCHEDULE_PARTS_H_

#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"

namespace tenon {

// The top level of a function: what it checks and allocates first, and what it then does.
struct Outline {
  explicit Outline(const PrimFunc& func);
  Stmt ToBody() const;

  std::vector<Stmt> checks;
  Stmt root;  // Null if no block holds the rest.
  std::vector<Buffer> temporaries;
  std::vector<Stmt> statements;
};

// Makes a function of each run of the outline's statements; `starts` says where each run after the
// first begins. A temporary that several parts use is an argument of each. Returns no parts if the
// statements have more in common than buffers, as they do with a let or a view among them.
std::vector<PrimFunc> CutIntoParts(const PrimFunc& func, const std::vector<size_t>& starts);

// `func`, with its statements replaced by those of its parts, however steps have changed them.
PrimFunc JoinParts(const PrimFunc& func, const std::vector<PrimFunc>& parts);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_SCHEDULE_PARTS_H_
