#ifndef TENON_CODEGEN_LLVM_EMIT_FUNCTION_H_
#define TENON_CODEGEN_LLVM_EMIT_FUNCTION_H_

#include <string>

#include "llvm/IR/Module.h"
#include "tenon/codegen/llvm/emit_expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon::llvm_backend {

// Adds the kernel's C entry point to `module`. `checks` is from EntryChecks.
llvm::Function* EmitKernel(const PrimFunc& func, const Stmt& checks, const std::string& symbol,
                           KernelState kernel, llvm::Module& module);

// Adds an internal function with an entry's signature, which reads only the `data` and
// `byte_offset` of its tensors. `definitions` is from EntryChecks, for a function that trusts its
// arguments.
llvm::Function* EmitCallee(const PrimFunc& func, const Stmt& definitions, KernelState kernel,
                           llvm::Module& module);

// Adds `int32_t symbol(TenonContext*, void* const* arguments)`, which calls
// `kernel` with the values that the arguments point to.
void EmitPackedEntry(llvm::Function* kernel, const std::string& symbol);

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_FUNCTION_H_
