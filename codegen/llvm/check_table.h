#ifndef TENON_CODEGEN_LLVM_CHECK_TABLE_H_
#define TENON_CODEGEN_LLVM_CHECK_TABLE_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "llvm/IR/IRBuilder.h"
#include "tenon/codegen/llvm/emit_context.h"
#include "tenon/codegen/llvm/emit_expr.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/function.h"
#include "tenon/ir/stmt.h"

namespace tenon::llvm_backend {

// Runs the entry checks of a kernel that has many arguments, with code that does not grow with
// them.
//
// Statements that differ only in their variables, numbers and messages are one function, and each
// is a row of a table that a loop goes through. Variables live in a frame in memory, from which the
// kernel loads each pointer just where it is used, since LLVM takes quadratic time over values that
// stay live through a long function.
class CheckTable {
 public:
  // Emits `stmt` where `builder` is, as all the rest of a function that returns a status. A failed
  // assertion reports `format`. `bind` comes before the statement, and `finish` after it.
  struct Step {
    llvm::IRBuilder<>& builder;
    ContextCalls calls;
    const Stmt& stmt;
    llvm::Value* format;
    absl::FunctionRef<void(ExprEmitter&)> bind;
    absl::FunctionRef<void(ExprEmitter&)> finish;
  };

  // The frame has room for the function's parameters and for what `checks` defines.
  CheckTable(llvm::IRBuilder<>& builder, ExprEmitter& exprs, ContextCalls calls,
             const PrimFunc& func, const Stmt& checks);

  // Adds a row, or returns false if the statement cannot be one.
  bool Add(const Stmt& stmt, absl::FunctionRef<void(const Step&)> emit);
  // Runs the rows that were added since the last call, and hands `require` the status of each.
  void Run(absl::FunctionRef<void(llvm::Value*)> require);

  // Puts a bound variable's value in the frame.
  void Save(const Var& var);
  // Loads from the frame the pointers, or the numbers, that `stmt` uses, and binds their variables.
  // Returns how many it loaded.
  enum class Kind : uint8_t { kPointers, kNumbers };
  int Load(Kind kind, const Stmt& stmt);

 private:
  struct Shape {
    PrimFunc closed;
    llvm::Function* function;
  };

  llvm::IRBuilder<>& b_;
  ExprEmitter& exprs_;
  ContextCalls calls_;
  absl::flat_hash_map<Var, int64_t> slots_;
  llvm::Value* frame_;
  absl::flat_hash_map<size_t, std::vector<Shape>> shapes_;  // By their hashes.
  std::vector<llvm::Constant*> rows_;
  std::vector<uint64_t> operands_;  // For each row, some slots and then some numbers.
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_CHECK_TABLE_H_
