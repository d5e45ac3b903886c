#ifndef TENON_CODEGEN_LLVM_EMIT_STREAM_H_
#define TENON_CODEGEN_LLVM_EMIT_STREAM_H_

#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "tenon/codegen/llvm/emit_expr.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/stmt.h"
#include "tenon/runtime/abi.h"

namespace tenon::llvm_backend {

// The calls that the host's part of a GPU program makes through its context's TenonStream.
class StreamCalls {
 public:
  // `require` is given a bool, and ends the call in failure unless it holds.
  StreamCalls(llvm::IRBuilder<>& builder, ExprEmitter& exprs, llvm::Value* context,
              std::span<const TenonShader* const> shaders,
              std::function<void(llvm::Value*)> require)
      : b_(builder),
        exprs_(exprs),
        context_(context),
        shaders_(shaders),
        require_(std::move(require)) {}

  llvm::Value* Stream();
  // Null on failure.
  llvm::Value* Allocate(llvm::Value* bytes);
  // The device's copy of `table`, whose bytes are at `address`. Null on failure.
  llvm::Value* CopyOf(const Table& table, llvm::Value* address);
  // Ends the call in failure if the stream is from a release that lacks what CopyOf calls.
  void RequireFormat();
  // Returns the status.
  llvm::Value* Finish();
  void Release(llvm::Value* buffer);
  // A dispatch, a download or a finish.
  llvm::Value* Emit(const Call& call);

 private:
  llvm::Value* CallMember(size_t offset, llvm::Type* result, std::vector<llvm::Value*> args);
  // Memory on the stack that holds `values`, with no padding.
  llvm::Value* Packed(const std::vector<llvm::Value*>& values);
  llvm::Value* Dispatch(const Call& call);
  llvm::Value* Download(const Call& call);
  llvm::Constant* Embed(const TenonShader& shader);

  llvm::IRBuilder<>& b_;
  ExprEmitter& exprs_;
  llvm::Value* context_;
  std::span<const TenonShader* const> shaders_;
  std::function<void(llvm::Value*)> require_;
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_STREAM_H_
