#ifndef TENON_TE_FORMULA_NEST_H_
#define TENON_TE_FORMULA_NEST_H_

#include <optional>
#include <string>
#include <vector>

#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/te/operation.h"

namespace tenon::te {

// A scan's loop over its steps, as the stages of its cell see it.
struct TimeLoop {
  Var loop;
  int dimension;
};

// The plain loops of a formula, round one block that stores to `targets`:
//
//   for i, k:
//     block B(spatial i, reduce k):
//       init: B(i) = 0
//       B(i) = B(i) + A(i, k)
//
// There is a loop for each axis, in order, except the one that `time_loop` stands for. `predicate`
// is in terms of the spatial axes, and may be null.
Stmt NestOf(const Formula& formula, const std::vector<ProducerRef>& targets, std::string block,
            const Expr& predicate = Expr(),
            const std::optional<TimeLoop>& time_loop = std::nullopt);

}  // namespace tenon::te

#endif  // TENON_TE_FORMULA_NEST_H_
