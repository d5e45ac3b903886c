#ifndef TENON_TRANSFORMS_VECTOR_SCATTERS_H_
#define TENON_TRANSFORMS_VECTOR_SCATTERS_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenon/ir/effects.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/rewrite.h"
#include "tenon/ir/stmt.h"
#include "tenon/support/lists.h"

namespace tenon {

// Takes the scatters out of a loop's body, so that the rest can be vectorized. The lanes only note
// what they would store, and a serial loop then stores it in the original order:
//
//   if c: H[f(A[i])] += w      =>     Flag[lane] = 0
//                                     if c: At[lane] = f(A[i]); Value[lane] = w; Flag[lane] = 1
//                                     ...
//                                     for lane: if Flag[lane]: H[At[lane]] += Value[lane]
class Scatters {
 public:
  // The stores in `loop` that have an index from memory, to memory that it uses for nothing else.
  explicit Scatters(const Stmt& loop);

  bool empty() const { return stores_.empty(); }
  // `stmt` with just the reads of those stores' operands, for a test of dependence.
  Stmt Without(const Stmt& stmt) const;

  // One strip. `vectorize` gets the body for a lane, in which the scatters are notes.
  Stmt Strip(const Stmt& body, int64_t width, const Var& lane, const Expr& count,
             absl::FunctionRef<Stmt(const Stmt&)> vectorize) const;

 private:
  std::vector<Stmt> stores_;
  std::vector<bool> are_conditional_;
  Effects effects_;
  VarMap aliases_;  // The lets that only give a variable another name, as a block's axes do.
};

}  // namespace tenon

#endif  // TENON_TRANSFORMS_VECTOR_SCATTERS_H_
