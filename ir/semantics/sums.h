#ifndef TENON_IR_SEMANTICS_SUMS_H_
#define TENON_IR_SEMANTICS_SUMS_H_

#include <optional>
#include <vector>

#include "tenon/ir/data_type.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// The type that a sum into `stored` accumulates in: float32 for a 16-bit float, and else its own.
DataType AccumulatorType(DataType stored);

// A store that adds floats to the element that it writes, or subtracts them from it:
//
//   S[i] = S[i] + x - a * b
//   S[i] = T.fma(a, b, S[i])
//   S[i] = x + S[i] if c else S[i]
//
// A loop that repeats such a store is a sum, which the interpreter and the compiler both compute
// more accurately than it is written.
struct SumUpdate {
  // The terms may read other elements of the buffer.
  static std::optional<SumUpdate> Match(const BufferStore& store);

  // What the sum accumulates in, which is at least float32 and as wide as any of its additions.
  DataType type;
  // Of that type, in order, and negated where they are subtracted. A product stays a product, with
  // its factors widened.
  std::vector<Expr> terms;
};

}  // namespace tenon

#endif  // TENON_IR_SEMANTICS_SUMS_H_
