#ifndef TENON_IR_BUILD_H_
#define TENON_IR_BUILD_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Short spellings for building IR. The operators fold constants and drop
// identities such as `x + 0`; construct a node directly to keep it as written.

Expr IntConstant(DataType type, int64_t value);
Expr FloatConstant(DataType type, double value);
Expr BoolConstant(bool value);
// An int64 constant, the type of all index arithmetic.
Expr Index(int64_t value);

// The value of an integer or bool constant that fits an int64.
std::optional<int64_t> AsInt(const Expr& expr);
bool IsInt(const Expr& expr, int64_t value);
// A null condition counts as true.
bool IsTrue(const Expr& condition);
bool IsFalse(const Expr& condition);
const Binary* AsBinary(const Expr& expr, BinaryOp op);
const Call* AsCall(const Expr& expr, Intrinsic callee);

// Casts to the element type of `type`, then broadcasts a scalar to its lanes.
Expr CastTo(DataType type, const Expr& value);
Expr BroadcastTo(int lanes, const Expr& value);

// Requires: operands of one type.
Expr Fold(BinaryOp op, const Expr& a, const Expr& b);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator+(const Expr& a, int64_t b);
Expr operator-(const Expr& a, int64_t b);
Expr operator*(const Expr& a, int64_t b);
Expr FloorDiv(const Expr& a, const Expr& b);
Expr FloorMod(const Expr& a, const Expr& b);
Expr CeilDiv(const Expr& a, int64_t b);
Expr Min(const Expr& a, const Expr& b);
Expr Max(const Expr& a, const Expr& b);
Expr Eq(const Expr& a, const Expr& b);
Expr Lt(const Expr& a, const Expr& b);
Expr Le(const Expr& a, const Expr& b);
// Compares a signed integer with an unsigned one, in either order, by their values.
// Requires: operands with the same number of lanes.
Expr CompareAcrossSigns(BinaryOp op, const Expr& a, const Expr& b);
// Either operand may be null.
Expr And(const Expr& a, const Expr& b);
Expr Or(const Expr& a, const Expr& b);
Expr Negated(const Expr& condition);
Expr IfThenElse(const Expr& condition, const Expr& if_true, const Expr& if_false);

// The operands of a chain of `and`s, without `likely` hints.
std::vector<Expr> Conjuncts(const Expr& condition);

Expr LoadFrom(const Buffer& buffer, std::vector<Expr> indices, const Span& span = {});
Stmt StoreTo(const Buffer& buffer, std::vector<Expr> indices, const Expr& value,
             const Span& span = {});
// `count` neighbouring elements of a flat buffer.
Expr LoadAdjacent(const Buffer& buffer, const Expr& first, int count);

// `body` under `condition`, which may be null or constant.
Stmt Guarded(const Expr& condition, const Stmt& body);

// `body` inside copies of `loops`, which keep their variables.
Stmt InsideLoops(const std::vector<const For*>& loops, Stmt body);

// The distance in elements between neighbours along each dimension, as int64.
std::vector<Expr> StridesOf(const Buffer& buffer);
// The offset in elements of `indices` from the buffer's data pointer, as int64.
Expr OffsetOf(const Buffer& buffer, const std::vector<Expr>& indices);
// How many elements lie between the data pointer and the buffer's end, worked out in `type`.
// Requires: an int64 layout.
Expr LengthOf(const Buffer& buffer, DataType type = kInt64);
BufferRegion WholeRegion(const Buffer& buffer);

}  // namespace tenon

#endif  // TENON_IR_BUILD_H_
