#ifndef TENON_CODEGEN_LLVM_AVX2_H_
#define TENON_CODEGEN_LLVM_AVX2_H_

#include "llvm/IR/Function.h"

namespace tenon::llvm_backend {

// With AVX2, taking every other element of two registers is a cheap shuffle and then a costly swap
// of the result's middle quarters. This does the arithmetic on unswapped vectors, so a window with
// a stride of 2 swaps once for each result, and not for each load.
void PostponeSwaps(llvm::Function& function);

// Without AVX-512, a masked store is slow, and one of bytes is done lane by lane. This makes a
// shorter plain access of each whose mask is known to be on for just the first lanes.
void ShortenMaskedAccesses(llvm::Function& function);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_AVX2_H_
