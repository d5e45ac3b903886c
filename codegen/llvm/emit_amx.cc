#include "tenon/codegen/llvm/emit_amx.h"

#include <array>
#include <cstdint>
#include <vector>

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "tenon/codegen/llvm/emit_context.h"
#include "tenon/codegen/llvm/emit_control.h"
#include "tenon/ir/build.h"
#include "tenon/ir/data_type.h"
#include "tenon/ir/dot_product.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/semantics/matrix_product.h"

namespace tenon::llvm_backend {
namespace {

constexpr int64_t kSide = ByteProducts::kTileSide;
constexpr int64_t kRowBytes = 4 * kSide;
// Tiles 0 to 3 hold the sums.
constexpr int kFirstOfA = 4;
constexpr int kFirstOfB = 6;

// arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA)
constexpr int kArchPrctl = 158;
constexpr int kRequestPermission = 0x1023;
constexpr int kTileData = 18;
// Differs from any answer of arch_prctl, which returns 0 or a negative error.
constexpr int kNotAsked = 1;

// The operand of `ldtilecfg` that makes all eight tiles as large as they can be.
std::array<uint8_t, kRowBytes> Configuration() {
  std::array<uint8_t, kRowBytes> bytes = {/*palette=*/1};
  for (int tile = 0; tile < 8; ++tile) {
    bytes[16 + 2 * tile] = kRowBytes;
    bytes[48 + tile] = kSide;
  }
  return bytes;
}

llvm::Intrinsic::ID InstructionFor(const MatrixProduct& product) {
  const bool is_b_signed = product.b.buffer->dtype.is_signed();
  if (product.a.buffer->dtype.is_signed())
    return is_b_signed ? llvm::Intrinsic::x86_tdpbssd : llvm::Intrinsic::x86_tdpbsud;
  return is_b_signed ? llvm::Intrinsic::x86_tdpbusd : llvm::Intrinsic::x86_tdpbuud;
}

// The product as dot products of vectors.
Stmt AsDotProducts(const MatrixProduct& product) {
  const Var i("i", kInt64), k("k", kInt64);
  std::vector<Stmt> row;
  for (int64_t j = 0; j < product.columns; j += kSide) {
    const Expr sums = LoadAdjacent(product.sum.buffer, IndexIn(product.sum, i, Index(j)), kSide);
    const Expr a = RepeatWord(LoadAdjacent(product.a.buffer, IndexIn(product.a, i, k), 4), kSide);
    const Expr b = LoadAdjacent(product.b.buffer, IndexIn(product.b, k, Index(j)), kRowBytes);
    row.push_back(StoreTo(product.sum.buffer, sums.As<BufferLoad>()->indices,
                          DotProduct{sums, a, b}.ToExpr()));
  }
  return Stmt(For{k, Index(0), CastTo(kInt64, product.depth),
                  Stmt(For{i, Index(0), Index(product.rows), Seq(row)})});
}

}  // namespace

void AmxEmitter::Emit(const MatrixProduct& product,
                      absl::FunctionRef<void(const Stmt&)> emit_plain) {
  is_used_ = true;
  llvm::Value* extent = exprs_.Emit(CastTo(kInt64, product.depth));
  EmitIf(
      b_, b_.CreateAnd(IsPermitted(), b_.CreateICmpSGT(extent, b_.getInt64(0))),
      [&] { Multiply(product, extent); }, [&] { emit_plain(AsDotProducts(product)); });
}

void AmxEmitter::Release() {
  if (is_used_)
    EmitIf(b_, IsPermitted(), [&] { b_.CreateIntrinsic(llvm::Intrinsic::x86_tilerelease, {}); });
}

llvm::Value* AmxEmitter::IsPermitted() {
  auto* answer = llvm::cast<llvm::GlobalVariable>(
      b_.GetInsertBlock()->getModule()->getOrInsertGlobal("tenon.amx", b_.getInt32Ty()));
  answer->setLinkage(llvm::GlobalValue::InternalLinkage);
  answer->setInitializer(b_.getInt32(kNotAsked));
  const auto is = [&](int value) {
    llvm::LoadInst* load = b_.CreateLoad(b_.getInt32Ty(), answer);
    load->setAtomic(llvm::AtomicOrdering::Acquire);
    return b_.CreateICmpEQ(load, b_.getInt32(value));
  };
  EmitIf(b_, is(kNotAsked), [&] {
    const std::vector<llvm::Value*> arguments = {
        b_.getInt64(kArchPrctl), b_.getInt64(kRequestPermission), b_.getInt64(kTileData)};
    auto* ask = llvm::InlineAsm::get(TypeTaking(b_.getInt32Ty(), arguments), "syscall",
                                     "={ax},{ax},{di},{si},~{rcx},~{r11},~{memory}",
                                     /*hasSideEffects=*/true);
    b_.CreateStore(b_.CreateCall(ask, arguments), answer)->setAtomic(llvm::AtomicOrdering::Release);
  });
  return is(0);
}

// Any call may have changed the configuration, and reading it is far quicker than loading it.
void AmxEmitter::Configure() {
  llvm::Constant* wanted = llvm::ConstantDataVector::get(b_.getContext(), Configuration());
  llvm::Value* memory = exprs_.Reserve(wanted->getType());
  b_.CreateIntrinsic(llvm::Intrinsic::x86_sttilecfg, {memory});
  EmitIf(b_, b_.CreateOrReduce(b_.CreateICmpNE(b_.CreateLoad(wanted->getType(), memory), wanted)),
         [&] {
           b_.CreateStore(wanted, memory);
           b_.CreateIntrinsic(llvm::Intrinsic::x86_ldtilecfg, {memory});
         });
}

void AmxEmitter::Multiply(const MatrixProduct& product, llvm::Value* extent) {
  Configure();
  const Rows sum = RowsOf(product.sum);
  const Rows a = RowsOf(product.a);
  const Rows b = RowsOf(product.b);
  const auto transfer_sums = [&](llvm::Intrinsic::ID how) {
    for (int i = 0; i < product.rows / kSide; ++i) {
      for (int j = 0; j < product.columns / kSide; ++j) Transfer(how, 2 * i + j, sum, i, j);
    }
  };
  const auto a_at = [&](llvm::Value* step) {
    return Rows{Row({a.start, kRowBytes}, step), a.stride};
  };
  const auto b_at = [&](llvm::Value* step) {
    return Rows{Row({b.start, kSide * b.stride}, step), b.stride};
  };
  transfer_sums(llvm::Intrinsic::x86_tileloadd64);
  llvm::Value* steps = b_.CreateUDiv(extent, b_.getInt64(kSide));
  llvm::Value* rest = b_.CreateURem(extent, b_.getInt64(kSide));
  EmitLoop(b_, b_.getInt64(0), steps, "n",
           [&](llvm::Value* step) { Step(product, a_at(step), b_at(step)); });
  EmitIf(b_, b_.CreateIsNotNull(rest), [&] { LastStep(product, a_at(steps), b_at(steps), rest); });
  transfer_sums(llvm::Intrinsic::x86_tilestored64);
}

void AmxEmitter::Step(const MatrixProduct& product, const Rows& a, const Rows& b) {
  for (int i = 0; i < product.rows / kSide; ++i) {
    Transfer(llvm::Intrinsic::x86_tileloadd64, kFirstOfA + i, a, i, 0);
    for (int j = 0; j < product.columns / kSide; ++j) {
      // B streams past, and the hint keeps it from pushing A out of L1.
      if (i == 0) Transfer(llvm::Intrinsic::x86_tileloaddt164, kFirstOfB + j, b, 0, j);
      b_.CreateIntrinsic(InstructionFor(product), {b_.getInt8(2 * i + j), b_.getInt8(kFirstOfA + i),
                                                   b_.getInt8(kFirstOfB + j)});
    }
  }
}

// The last, partial step works on copies of A and B, since a tile load reads whole rows. The copy
// of A is padded with zeros, so the copy of B needs no padding.
void AmxEmitter::LastStep(const MatrixProduct& product, const Rows& a, const Rows& b,
                          llvm::Value* words) {
  auto* row = llvm::FixedVectorType::get(b_.getInt32Ty(), kSide);
  const Rows a_copy{exprs_.Reserve(llvm::ArrayType::get(row, 2 * kSide)), kRowBytes};
  const Rows b_copy{exprs_.Reserve(llvm::ArrayType::get(row, 2 * kSide)), 2 * kRowBytes};
  llvm::Value* mask =
      b_.CreateICmpULT(b_.CreateStepVector(row),
                       b_.CreateVectorSplat(kSide, b_.CreateTrunc(words, b_.getInt32Ty())));
  EmitLoop(b_, b_.getInt64(0), b_.getInt64(product.rows), "n", [&](llvm::Value* i) {
    b_.CreateStore(b_.CreateMaskedLoad(row, Row(a, i), llvm::Align(1), mask,
                                       llvm::Constant::getNullValue(row)),
                   Row(a_copy, i));
  });
  EmitLoop(b_, b_.getInt64(0), words, "n", [&](llvm::Value* k) {
    b_.CreateMemCpyInline(Row(b_copy, k), llvm::Align(1), Row(b, k), llvm::Align(1),
                          b_.getInt64(product.columns * 4));
  });
  Step(product, a_copy, b_copy);
}

AmxEmitter::Rows AmxEmitter::RowsOf(const MatrixTile& matrix) {
  const int64_t bytes = matrix.buffer->dtype.bytes();
  return {
      Row({exprs_.ValueOf(matrix.buffer->data), bytes}, exprs_.Emit(CastTo(kInt64, matrix.start))),
      matrix.row_step * bytes};
}

llvm::Value* AmxEmitter::Row(const Rows& rows, llvm::Value* row) {
  return b_.CreatePtrAdd(rows.start, b_.CreateMul(row, b_.getInt64(rows.stride)));
}

void AmxEmitter::Transfer(llvm::Intrinsic::ID how, int tile, const Rows& rows, int down,
                          int across) {
  llvm::Value* offset = b_.getInt64(down * kSide * rows.stride + across * kRowBytes);
  b_.CreateIntrinsic(
      how, {b_.getInt8(tile), b_.CreatePtrAdd(rows.start, offset), b_.getInt64(rows.stride)});
}

}  // namespace tenon::llvm_backend
