#ifndef TENON_ANALYSIS_REDUCTION_H_
#define TENON_ANALYSIS_REDUCTION_H_

#include <optional>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A store of the form `A[i] = op(A[i], operand)`, where op is associative and
// commutative and the operand does not read A. Floats count as associative.
struct Reduction {
  BinaryOp op;
  Expr operand;
};

// Also finds the accumulator deeper in a chain, as in `A[i] + x + y`.
std::optional<Reduction> MatchReduction(const BufferStore& store);

// Whether all that `loop` does is one such update, so that its iterations may go
// in any order. Under `strict_fp` no float update is one.
bool IsReorderableReduction(const Stmt& loop, bool strict_fp);
// Whether in addition every iteration updates the same element.
bool ReducesToOneElement(const Stmt& loop, bool strict_fp);

// The value that `op` combines with any other to no effect.
Expr IdentityOf(BinaryOp op, DataType type);

}  // namespace tenon

#endif  // TENON_ANALYSIS_REDUCTION_H_
