#ifndef TENON_ANALYSIS_REDUCTIONS_REDUCTION_H_
#define TENON_ANALYSIS_REDUCTIONS_REDUCTION_H_

#include <optional>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// A store of the form `A[i] = op(A[i], operand)`, where the updates may go in any order and the
// operand does not read A. A float sum counts, and its operand has the type that it accumulates in.
// A float product does not, since another order could overflow.
struct Reduction {
  BinaryOp op;
  Expr operand;
};

// Also finds the accumulator deeper in a chain, as in `A[i] + x + y`.
std::optional<Reduction> MatchReduction(const BufferStore& store);

// The factors of a reduction of the form `A[i] += a * b`, in the type that it accumulates in.
struct ProductTerm {
  Expr a;
  Expr b;
};
std::optional<ProductTerm> MatchSumOfProducts(const BufferStore& store);

// `op(accumulator, operand)`, computed in the operand's type and rounded to the accumulator's.
Expr Accumulated(BinaryOp op, const Expr& accumulator, const Expr& operand);

// `stmt` with each update of a float product turned into that of a sum. A test that passes on the
// result but fails on `stmt` fails only because a product must keep its order.
Stmt WithProductsAsSums(const Stmt& stmt);

// Whether all that `loop` does is one Reduction, so that its iterations may go in any order. Under
// `strict_fp` no float update counts.
bool IsReorderableReduction(const Stmt& loop, bool strict_fp);
// Whether in addition every iteration updates the same element.
bool ReducesToOneElement(const Stmt& loop, bool strict_fp);

// The value that `op` combines with any other to no effect.
Expr IdentityOf(BinaryOp op, DataType type);

}  // namespace tenon

#endif  // TENON_ANALYSIS_REDUCTIONS_REDUCTION_H_
