#ifndef TENON_CODEGEN_LLVM_RECIPROCALS_H_
#define TENON_CODEGEN_LLVM_RECIPROCALS_H_

#include "llvm/IR/Function.h"

namespace tenon::llvm_backend {

// Where a loop divides vectors by one number, multiplies them by its reciprocal instead, provided
// that this is a normal number. Only divisions that allow it change, and none whose quotient is
// compared or made whole before it is stored, since there a last place can become a whole step.
void MultiplyByReciprocals(llvm::Function& function);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_RECIPROCALS_H_
