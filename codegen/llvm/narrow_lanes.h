#ifndef TENON_CODEGEN_LLVM_NARROW_LANES_H_
#define TENON_CODEGEN_LLVM_NARROW_LANES_H_

#include "llvm/IR/Function.h"

namespace tenon::llvm_backend {

// Does 32-bit vector arithmetic in 16 bits wherever the values' ranges allow, which doubles the
// lanes in a register. Code on bytes casts them to int32 first, and seldom needs that many bits.
//
//   (77 * zext(r) + 150 * zext(g) + 128) >> 8    in 16 bits, since it stays below 65536
//
// This works on LLVM's IR because accumulators are in registers by then.
void NarrowLanes(llvm::Function& function);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_NARROW_LANES_H_
