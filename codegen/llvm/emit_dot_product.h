#ifndef TENON_CODEGEN_LLVM_EMIT_DOT_PRODUCT_H_
#define TENON_CODEGEN_LLVM_EMIT_DOT_PRODUCT_H_

#include "absl/functional/function_ref.h"
#include "llvm/IR/IRBuilder.h"
#include "tenon/ir/dot_product.h"

namespace tenon::llvm_backend {

// One instruction for a dot product of bytes, or null if the CPU has none for these types. LLVM
// finds those of 16-bit integers by itself.
llvm::Value* EmitDotProduct(const DotProduct& dot, ByteProducts offered,
                            absl::FunctionRef<llvm::Value*(const Expr&)> emit,
                            llvm::IRBuilder<>& b);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_DOT_PRODUCT_H_
