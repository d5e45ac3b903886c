#ifndef TENON_CODEGEN_LLVM_EMIT_DOT_PRODUCT_H_
#define TENON_CODEGEN_LLVM_EMIT_DOT_PRODUCT_H_

#include "absl/functional/function_ref.h"
#include "llvm/IR/IRBuilder.h"
#include "tenon/ir/dot_product.h"

namespace tenon::llvm_backend {

// One or two instructions for a dot product of bytes, or null if the CPU has none for these
// operands. LLVM finds those of 16-bit integers by itself.
llvm::Value* EmitDotProduct(const DotProduct& dot, ByteProducts offered,
                            absl::FunctionRef<llvm::Value*(const Expr&)> emit,
                            llvm::IRBuilder<>& b);

// Where dot products are done in pairs, adds up their 16-bit sums for as long as those cannot
// overflow, and widens once. With 4-bit codes that halves the multiplications.
void AddPairsBeforeWidening(llvm::Function& function);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_DOT_PRODUCT_H_
