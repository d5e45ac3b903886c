#ifndef TENON_CODEGEN_LLVM_SMALL_TABLES_H_
#define TENON_CODEGEN_LLVM_SMALL_TABLES_H_

#include <cstdint>

#include "llvm/IR/IRBuilder.h"
#include "tenon/codegen/llvm/emit_arithmetic.h"

namespace tenon::llvm_backend {

// An array of `length` elements, and the lanes `base + offsets` of it.
struct Gather {
  llvm::Value* data;
  int64_t length;
  llvm::Type* element;
  llvm::MDNode* tag;
  llvm::Value* base;     // An int64.
  llvm::Value* offsets;  // A vector of signed integers.
};

// Where the lanes can only be a few neighbouring elements, loads all of those, and permutes them
// in registers. A lane that is out of bounds gets any value. Null where a gather is as fast.
llvm::Value* LookUpInRegisters(llvm::IRBuilder<>& b, const Gather& gather,
                               const ArithmeticEmitter::Instructions& instructions);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_SMALL_TABLES_H_
