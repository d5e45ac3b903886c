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

// Loads the member that starts `offset` bytes into a C struct.
llvm::Value* LoadField(llvm::IRBuilder<>& b, llvm::Type* type, llvm::Value* base, size_t offset);

// Adds a private, read-only global to the module that `b` is in.
llvm::GlobalVariable* AddConstant(llvm::IRBuilder<>& b, llvm::Constant* value, const char* name);

// Writes NameOfType of a DLTensor's type into `text`, which has room for kTypeNameBytes.
inline constexpr int kTypeNameBytes = 24;
void WriteTypeName(llvm::IRBuilder<>& caller, llvm::Value* tensor, llvm::Value* text);

// The calls that a kernel makes through its TenonContext. A kernel needs only these and the C
// library, so an object file links without the runtime.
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
                           llvm::Value* work);
  llvm::Value* Allocate(llvm::Value* bytes);
  void Release(llvm::Value* memory);
  // An empty name is passed as null.
  void Mark(std::string_view name);
  // Sets the error text, unless another thread of this call has.
  void Report(const Span& span, std::string_view message);
  // The same for an assertion, with one int64 or pointer to text for each of its values.
  void Report(llvm::Value* format, std::vector<llvm::Value*> values);
  llvm::Constant* FormatOf(const Assert& check, const Span& span);

 private:
  using Body = absl::FunctionRef<llvm::Value*(llvm::IRBuilder<>&, llvm::Function&)>;

  // Calls the context's function at `offset`, or else a helper that does without it.
  llvm::Value* CallMember(size_t offset, const char* fallback, llvm::Type* result,
                          const std::vector<llvm::Value*>& args, Body body);

  llvm::IRBuilder<>& b_;
  llvm::Value* context_;
  llvm::Value* failed_;
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_CONTEXT_H_
