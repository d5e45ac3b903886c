#ifndef TENON_IR_CALLS_H_
#define TENON_IR_CALLS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/span.h"

namespace tenon {

// The calls that reach outside an expression: to C, to another function, and to other threads.

// A call of kCallExtern, kCallFunction or kOpaque, whose first argument is the name.
Expr NamedCall(Intrinsic callee, DataType type, std::string name, std::vector<Expr> args,
               const Span& span);
const std::string& NameOf(const Call& call);

// Stands for all the memory of its own that a C function may use, so that such calls keep their
// order.
const Var& OutsideWorld();

// A buffer as the argument of a call, and the address of its first element.
Expr WholeBuffer(const Buffer& buffer, const Span& span);
Expr AddressOf(const Buffer& buffer, const Span& span);
// The element that a kAddressOf or a kWholeBuffer points to, which is not read. Null for anything
// else.
const BufferLoad* PointeeOf(const Expr& expr);
// `pointer`, moved on by `count` elements of `element`.
Expr PointerAt(const Expr& pointer, const Expr& count, DataType element, const Span& span);

// Combines `values` over the threads that differ only in `threads`, and stores the result in each
// thread's `places`. A thread for which `condition` is false gives the identity.
struct AllReduce {
  std::span<const Expr> values;
  Expr condition;
  std::span<const Expr> places;  // Each an element, or a pointer to one.
  std::span<const Expr> threads;
};
std::optional<AllReduce> MatchAllReduce(const Expr& expr);

}  // namespace tenon

#endif  // TENON_IR_CALLS_H_
