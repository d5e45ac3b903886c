#ifndef TENON_CODEGEN_LLVM_EMIT_CONTEXT_H_
#define TENON_CODEGEN_LLVM_EMIT_CONTEXT_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "llvm/IR/IRBuilder.h"
#include "tenon/ir/span.h"
#include "tenon/ir/stmt.h"

namespace tenon::llvm_backend {

llvm::FunctionType* TypeTaking(llvm::Type* result, const std::vector<llvm::Value*>& args,
                               bool variadic = false);

// The calls that a kernel makes through its TenonContext. They and the C library
// are all that it needs, so an object file links without the runtime.
class ContextCalls {
 public:
  // `context` is not null. `failed` points to an int32 that starts at 0.
  ContextCalls(llvm::IRBuilder<>& builder, llvm::Value* context, llvm::Value* failed)
      : b_(builder), context_(context), failed_(failed) {}

  // For a kernel's entry, whose `context` may be null.
  static ContextCalls ForEntry(llvm::IRBuilder<>& builder, llvm::Value* context);

  llvm::Value* context() const { return context_; }
  llvm::Value* failed() const { return failed_; }

  llvm::Value* ParallelFor(llvm::Function* task, llvm::Value* closure, llvm::Value* count,
                           int64_t work);
  llvm::Value* Allocate(llvm::Value* bytes);
  void Release(llvm::Value* memory);
  // An empty name is passed as null.
  void Mark(std::string_view name);
  // Sets the error text, unless another thread of this call has. Each "{}" in
  // `message` takes one of the int64 `values`.
  void Report(const Span& span, std::string_view message, std::vector<llvm::Value*> values);

 private:
  using Body = absl::FunctionRef<llvm::Value*(llvm::IRBuilder<>&, llvm::Function&)>;

  // A function of this module, built by `body` on first use.
  llvm::Function* Helper(const char* name, llvm::Type* result,
                         const std::vector<llvm::Value*>& args, Body body);
  // Calls the context's function at `offset`, or else a helper that does without it.
  llvm::Value* CallMember(size_t offset, const char* fallback, llvm::Type* result,
                          const std::vector<llvm::Value*>& args, Body body);

  llvm::IRBuilder<>& b_;
  llvm::Value* context_;
  llvm::Value* failed_;
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_CONTEXT_H_
