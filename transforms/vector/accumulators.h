#ifndef TENON_TRANSFORMS_VECTOR_ACCUMULATORS_H_
#define TENON_TRANSFORMS_VECTOR_ACCUMULATORS_H_

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// An element that a loop only reduces into.
struct Accumulator {
  Access write;
  BinaryOp op;
  DataType type;
  std::vector<Stmt> updates;
};

// A store that chooses between updates of its element, as branches round those updates.
Stmt AsBranches(const Stmt& stmt);

std::vector<Accumulator> AccumulatorsOf(const Stmt& loop, const std::vector<Access>& accesses,
                                        bool strict_fp);

// The loop with each update of an accumulator replaced.
Stmt WithUpdates(const Stmt& stmt, const std::vector<Accumulator>& accumulators,
                 absl::FunctionRef<Stmt(size_t n, const Expr& operand, const Span&)> replace);

// Adds the lanes' results to the accumulator. If no iteration has updated it, it is not touched.
Stmt Combination(const Accumulator& accumulator, const Buffer& partial, const For& loop);

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_ACCUMULATORS_H_
