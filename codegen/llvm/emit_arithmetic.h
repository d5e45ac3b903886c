#ifndef TENON_CODEGEN_LLVM_EMIT_ARITHMETIC_H_
#define TENON_CODEGEN_LLVM_EMIT_ARITHMETIC_H_

#include <string_view>
#include <vector>

#include "llvm/IR/IRBuilder.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/operation.h"
#include "tenon/ir/scalar.h"

namespace tenon::llvm_backend {

// Emits operations on values, with the meaning that the interpreter gives them.
// A float16 or bfloat16 is held as its 16 bits, and computed on as a float32.
class ArithmeticEmitter {
 public:
  // The instructions that not every CPU has.
  struct Instructions {
    bool converts_half = false;  // Between float16 and float32.
    bool has_fma = false;
    bool has_avx512 = false;
    bool has_avx2 = false;
    bool permutes_bytes = false;  // Across a whole register of AVX-512.
  };

  ArithmeticEmitter(llvm::IRBuilder<>& builder, Instructions instructions)
      : b_(builder), instructions_(instructions) {}

  llvm::Type* TypeOf(DataType type) const;
  llvm::Value* EmitConstant(const Scalar& value);
  llvm::Value* EmitCast(llvm::Value* value, DataType from, DataType to);
  // `type` is that of the operands.
  llvm::Value* EmitBinary(BinaryOp op, DataType type, llvm::Value* x, llvm::Value* y);
  // Requires: a signature other than kOther.
  llvm::Value* EmitIntrinsic(Intrinsic intrinsic, DataType type, std::vector<llvm::Value*> args);

 private:
  llvm::Value* Saturated(llvm::Value* value, DataType from, DataType to);
  llvm::Value* Compare(BinaryOp op, DataType type, llvm::Value* x, llvm::Value* y);
  llvm::Value* Extreme(BinaryOp op, DataType type, llvm::Value* x, llvm::Value* y);
  llvm::Value* Fma(llvm::Value* x, llvm::Value* y, llvm::Value* z);
  llvm::Value* FloatBinary(BinaryOp op, llvm::Value* x, llvm::Value* y);
  llvm::Value* Divide(BinaryOp op, bool is_signed, llvm::Value* x, llvm::Value* y);
  llvm::Value* Maths(Intrinsic intrinsic, const std::vector<llvm::Value*>& args);
  llvm::Value* CallLibm(std::string_view name, const std::vector<llvm::Value*>& args);
  llvm::Value* Bits(Intrinsic intrinsic, bool is_signed, llvm::Value* x, llvm::Value* y);

  // Both leave a value of any other type as it is.
  llvm::Value* Unpack16(llvm::Value* value, DataType type);
  llvm::Value* Pack16(llvm::Value* value, DataType type);
  // A float32 that rounds to 16 bits just as `value` itself would.
  llvm::Value* RoundToOdd(llvm::Value* value, DataType type);

  llvm::IRBuilder<>& b_;
  Instructions instructions_;
};

}  // namespace tenon::llvm_backend

#endif  // TENON_CODEGEN_LLVM_EMIT_ARITHMETIC_H_
