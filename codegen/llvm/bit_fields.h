#ifndef TENON_CODEGEN_LLVM_BIT_FIELDS_H_
#define TENON_CODEGEN_LLVM_BIT_FIELDS_H_

#include "llvm/IR/Function.h"

namespace tenon::llvm_backend {

// Takes the fields that become floats out of bytes after widening those, and not before. The load
// then does the widening, once for all the fields, and x86 has no shift of bytes anyway.
//
//   float(bytes >> 4), float(bytes & 15)    =>    w = int32(bytes); float(w >> 4), float(w & 15)
void WidenBitFields(llvm::Function& function);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_BIT_FIELDS_H_
