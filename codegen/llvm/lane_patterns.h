#ifndef TENON_CODEGEN_LLVM_LANE_PATTERNS_H_
#define TENON_CODEGEN_LLVM_LANE_PATTERNS_H_

#include <utility>

#include "llvm/IR/IRBuilder.h"
#include "tenon/ir/expr.h"

namespace tenon::llvm_backend {

// One lane of an index as a scalar. Null if that takes more than a load and an addition.
Expr LaneOf(const Expr& index, int lane);

// A vector index as a scalar, which may be zero, plus a vector.
std::pair<Expr, Expr> SplitOffLanes(const Expr& index);

// If `result` is a tree of shuffles that takes the `or` or the sum of all of an integer vector's
// lanes, this gives LLVM's reduction, for which it knows better instructions. Otherwise it gives
// `result`.
llvm::Value* AsReduction(llvm::IRBuilder<>& b, llvm::Value* result);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_LANE_PATTERNS_H_
