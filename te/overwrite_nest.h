#ifndef TENON_TE_OVERWRITE_NEST_H_
#define TENON_TE_OVERWRITE_NEST_H_

#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/te/operation.h"

namespace tenon::te {

// The loops that put the new rows into `target`, which holds the base already:
//
//   for b, i, j: target(b, start(b) + i, j) = rows(b, i, j)
Stmt NestOf(const Overwriting& overwriting, const ProducerRef& target);

// What must run before those loops. It is null unless data decides whether the rows fit.
//
//   for b: assert 0 <= start(b) <= capacity - n
Stmt CheckOf(const Overwriting& overwriting);

}  // namespace tenon::te

#endif  // TENON_TE_OVERWRITE_NEST_H_
