#include "tenon/codegen/llvm/emit_dot_product.h"

#include <bit>

#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"

namespace tenon::llvm_backend {

llvm::Value* EmitDotProduct(const DotProduct& dot, ByteProducts offered,
                            absl::FunctionRef<llvm::Value*(const Expr&)> emit,
                            llvm::IRBuilder<>& b) {
  const int bytes = dot.a.type().lanes;
  const bool is_signed = dot.a.type().is_signed();
  if (dot.a.type().bits != 8 || bytes < 16 || bytes > offered.vector_bytes ||
      !std::has_single_bit<unsigned>(bytes) ||
      offered.mixes_signs == (is_signed == dot.b.type().is_signed()))
    return nullptr;
  llvm::Value* sum = emit(dot.sum);
  llvm::Value* x = emit(dot.a);
  llvm::Value* y = emit(dot.b);
  if (!offered.mixes_signs) {
    return b.CreateIntrinsic(
        is_signed ? llvm::Intrinsic::aarch64_neon_sdot : llvm::Intrinsic::aarch64_neon_udot,
        {sum->getType(), x->getType()}, {sum, x, y});
  }
  if (is_signed) std::swap(x, y);
  return b.CreateIntrinsic(
      bytes == 16   ? llvm::Intrinsic::x86_avx512_vpdpbusd_128
      : bytes == 32 ? llvm::Intrinsic::x86_avx512_vpdpbusd_256
                    : llvm::Intrinsic::x86_avx512_vpdpbusd_512,
      {sum, b.CreateBitCast(x, sum->getType()), b.CreateBitCast(y, sum->getType())});
}

}  // namespace tenon::llvm_backend
