#ifndef TENON_CODEGEN_LLVM_FREEZE_SUMS_H_
#define TENON_CODEGEN_LLVM_FREEZE_SUMS_H_

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Function.h"

namespace tenon::llvm_backend {

// Puts a `freeze` after each long sum of integers or pointers, to save compile time. LLVM's loop
// strength reduction tries to regroup the terms of each address, in time that explodes with their
// number, and it takes a frozen value as one term.
void FreezeLongSums(llvm::Function& function, const llvm::LoopInfo& loops);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_FREEZE_SUMS_H_
