#ifndef TENON_CODEGEN_LLVM_EMIT_EXPR_H_
#define TENON_CODEGEN_LLVM_EMIT_EXPR_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "llvm/IR/IRBuilder.h"
#include "tenon/codegen/llvm/appended_tables.h"
#include "tenon/codegen/llvm/emit_arithmetic.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/threads.h"
#include "tenon/runtime/abi.h"

namespace tenon::llvm_backend {

// What all the functions of one kernel share.
struct KernelState {
  bool strict_fp;
  ArithmeticEmitter::Instructions instructions;

  ByteProducts byte_products;
  // Set for the host's part of a DeviceProgram.
  std::optional<std::vector<const TenonShader*>> shaders;
  // An alias tag for the data variable of each argument and temporary. The entry
  // has checked that memory which is written overlaps nothing.
  absl::flat_hash_map<Var, llvm::MDNode*> alias_tags;
  // For the host of a Program: its kernels by name, and where its tables go if not into the module.
  absl::flat_hash_map<std::string, llvm::Function*> callees;
  AppendedTables* appended = nullptr;
};

// Emits the expressions, loads and stores of one LLVM function.
class ExprEmitter {
 public:
  ExprEmitter(llvm::IRBuilder<>& builder, const KernelState& kernel)
      : b_(builder), kernel_(kernel), arithmetic_(builder, kernel.instructions) {}

  llvm::Value* Emit(const Expr& expr);
  // `data` is an array of `element`; `mask` may be null.
  void EmitStore(const Var& data, DataType element, const Expr& index, const Expr& value,
                 const Expr& mask);

  void Bind(const Var& var, llvm::Value* value) { values_[var] = value; }
  // Null if it is not bound.
  llvm::Value* ValueOf(const Var& var) const;
  llvm::Type* TypeOf(DataType type) const { return arithmetic_.TypeOf(type); }

  // Memory on the stack, reserved once on entry.
  llvm::AllocaInst* Reserve(llvm::Type* type);

  // Emits a dispatch or a download, which can fail.
  std::function<llvm::Value*(const Call&)> emit_stream_call;

 private:
  // Where an access goes.
  struct Place {
    llvm::Type* type;    // In memory, where a bool is a byte.
    llvm::Value* start;  // If the lanes are adjacent.
    llvm::Value* lanes;  // Otherwise, a vector of pointers.
    llvm::Value* mask;   // May be null.
    llvm::Align alignment;
    llvm::MDNode* tag;
  };

  llvm::Value* EmitCall(const Call& call);
  // A maths function, in line. Scalars use the formulas too, so that a value is the same in every
  // loop.
  llvm::Value* EmitFormula(Intrinsic intrinsic, DataType type,
                           const std::vector<llvm::Value*>& args);
  llvm::Value* EmitScaledExp(const Expr& x);
  llvm::Value* EmitCCall(const Call& call);
  llvm::Value* EmitAtomic(const Atomic& atomic);
  llvm::Value* EmitTensorField(const Call& call);
  llvm::Value* EmitTypeName(llvm::Value* tensor);
  llvm::Value* EmitShuffle(const Shuffle& shuffle);
  llvm::Value* EmitChoice(const Expr& condition, const Expr& if_true, const Expr& if_false);
  llvm::Value* EmitBufferLoad(const BufferLoad& load);
  llvm::Value* EmitLoad(const Var& data, DataType element, const Expr& index, const Expr& mask);
  Place Locate(const Var& data, DataType element, const Expr& index, const Expr& mask);
  // The index of each lane, or none if the access is better done as a whole.
  std::vector<Expr> LaneByLane(const Expr& index);
  llvm::Value* EmitMaskedGather(const Var& data, DataType element, const Expr& index,
                                const Expr& mask);
  llvm::Value* Read(const Place& place);
  void Write(const Place& place, llvm::Value* value);
  llvm::Value* AsVector(llvm::Value* value);

  llvm::IRBuilder<>& b_;
  const KernelState& kernel_;
  ArithmeticEmitter arithmetic_;
  absl::flat_hash_map<Var, llvm::Value*> values_;
  llvm::Value* type_name_ = nullptr;  // Stack memory for EmitTypeName, reserved on first use.
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_EXPR_H_
