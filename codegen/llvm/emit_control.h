#ifndef TENON_CODEGEN_LLVM_EMIT_CONTROL_H_
#define TENON_CODEGEN_LLVM_EMIT_CONTROL_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "llvm/IR/IRBuilder.h"

namespace tenon::llvm_backend {

// Adds a function to `module`, and moves `b` to its entry block.
llvm::Function* BeginFunction(
    llvm::IRBuilder<>& b, llvm::FunctionType* type, const llvm::Twine& name, llvm::Module& module,
    llvm::Function::LinkageTypes linkage = llvm::Function::InternalLinkage);

// At the end of the function that `b` is in.
llvm::BasicBlock* NewBlock(llvm::IRBuilder<>& b, const char* name);

void EmitIf(
    llvm::IRBuilder<>& b, llvm::Value* condition, absl::FunctionRef<void()> then,
    absl::FunctionRef<void()> otherwise = [] {});

// `min` and `extent` are int64, as is the counter that `body` gets.
void EmitLoop(llvm::IRBuilder<>& b, llvm::Value* min, llvm::Value* extent, std::string_view name,
              absl::FunctionRef<void(llvm::Value*)> body);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_CONTROL_H_
