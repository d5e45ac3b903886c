#ifndef TENON_CODEGEN_LLVM_EMIT_AMX_H_
#define TENON_CODEGEN_LLVM_EMIT_AMX_H_

#include "absl/functional/function_ref.h"
#include "llvm/IR/IRBuilder.h"
#include "tenon/codegen/llvm/emit_expr.h"
#include "tenon/ir/stmt.h"

namespace tenon::llvm_backend {

// Emits one LLVM function's use of Intel's matrix unit.
class AmxEmitter {
 public:
  AmxEmitter(llvm::IRBuilder<>& builder, ExprEmitter& exprs) : b_(builder), exprs_(exprs) {}

  // `emit_plain` emits the statement that stands in where Linux denies the process the unit.
  // Requires: FitsAmx.
  void Emit(const MatrixProduct& product, absl::FunctionRef<void(const Stmt&)> emit_plain);
  // Call this before the function returns. Tiles in use make each context switch save 8 KiB more.
  void Release();

 private:
  struct Rows {
    llvm::Value* start;
    int64_t stride;  // In bytes.
  };

  llvm::Value* IsPermitted();
  void Configure();
  void Multiply(const MatrixProduct& product, llvm::Value* extent);
  void Step(const MatrixProduct& product, const Rows& a, const Rows& b);
  void LastStep(const MatrixProduct& product, const Rows& a, const Rows& b, llvm::Value* words);
  Rows RowsOf(const MatrixTile& matrix);
  llvm::Value* Row(const Rows& rows, llvm::Value* row);
  // Loads or stores the tile that is `down` and `across` tiles from the start.
  void Transfer(llvm::Intrinsic::ID how, int tile, const Rows& rows, int down, int across);

  llvm::IRBuilder<>& b_;
  ExprEmitter& exprs_;
  bool is_used_ = false;
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_AMX_H_
