#ifndef TENON_CODEGEN_LLVM_AVX512_H_
#define TENON_CODEGEN_LLVM_AVX512_H_

#include "llvm/IR/Function.h"

namespace tenon::llvm_backend {

// Uses two abilities of AVX-512 that LLVM does not find by itself:
//
// - Arithmetic with constants on a 4-bit value, as in dequantization, is one look-up in a register.
// - A vector of an odd length is stored under a mask, and not in pieces.
void UseAvx512(llvm::Function& function);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_AVX512_H_
