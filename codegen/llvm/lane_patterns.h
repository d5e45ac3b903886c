#ifndef TENON_CODEGEN_LLVM_LANE_PATTERNS_H_
#define TENON_CODEGEN_LLVM_LANE_PATTERNS_H_

#include "llvm/IR/IRBuilder.h"
#include "tenon/ir/expr.h"

namespace tenon::llvm_backend {

// One lane of an index as a scalar. Null if that takes more than a load and an addition.
Expr LaneOf(const Expr& index, int lane);

// If `either` is a tree of shuffles that asks whether any lane of a vector is on, this gives one
// test for that, which LLVM does not find by itself. Otherwise it gives `either`.
llvm::Value* AsOneTest(llvm::IRBuilder<>& b, llvm::Value* either);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_LANE_PATTERNS_H_
