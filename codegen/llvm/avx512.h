#ifndef TENON_CODEGEN_LLVM_AVX512_H_
#define TENON_CODEGEN_LLVM_AVX512_H_

#include "llvm/IR/Function.h"
#include "llvm/IR/IRBuilder.h"

namespace tenon::llvm_backend {

// Uses two abilities of AVX-512 that LLVM does not find by itself:
//
// - Arithmetic with constants on a 4-bit value, as in dequantization, is one look-up in a register.
// - A vector of an odd length is stored under a mask, and not in pieces.
void UseAvx512(llvm::Function& function);

// significand * 2^exponent, or zero where `vanishes`. Requires: float32, in multiples of 16 lanes.
llvm::Value* ScaleOrZero(llvm::IRBuilder<>& b, llvm::Value* significand, llvm::Value* exponent,
                         llvm::Value* vanishes);

// `result`, or a NaN in each lane where `operand` has one. It takes one instruction and no mask.
// Requires: float32 vectors of a multiple of 16 lanes.
llvm::Value* UnlessNan(llvm::IRBuilder<>& b, llvm::Value* result, llvm::Value* operand);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_AVX512_H_
