#include "tenon/codegen/llvm/avx512.h"

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

namespace tenon::llvm_backend {
namespace {

constexpr unsigned kLanes = 16;
constexpr int kCurrentRounding = 4;

unsigned LanesOf(const llvm::Value* value) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return type != nullptr ? type->getNumElements() : 0;
}

// Joins what `part` gives for each register's lanes.
llvm::Value* ByRegisters(llvm::IRBuilder<>& b, unsigned lanes,
                         llvm::function_ref<llvm::Value*(llvm::ArrayRef<int>)> part) {
  std::vector<llvm::Value*> parts(lanes / kLanes);
  for (unsigned n = 0; n < parts.size(); ++n)
    parts[n] = part(llvm::createSequentialMask(n * kLanes, kLanes, 0));
  return parts.size() == 1 ? parts[0] : llvm::concatenateVectors(b, parts);
}

// What `step` gives for each entry of `table`, which stands for its first operand. Or null.
llvm::Constant* Applied(const llvm::Instruction& step, llvm::Constant* table) {
  const llvm::DataLayout& layout = step.getDataLayout();
  if (LanesOf(&step) != LanesOf(step.getOperand(0))) return nullptr;
  if (step.isCast()) {
    return llvm::ConstantFoldCastOperand(
        step.getOpcode(), table,
        llvm::FixedVectorType::get(step.getType()->getScalarType(), kLanes), layout);
  }
  const auto* other =
      step.isBinaryOp() ? llvm::dyn_cast<llvm::Constant>(step.getOperand(1)) : nullptr;
  llvm::Constant* same = other != nullptr ? other->getSplatValue() : nullptr;
  if (same == nullptr) return nullptr;
  return llvm::ConstantFoldBinaryOpOperands(
      step.getOpcode(), table,
      llvm::ConstantVector::getSplat(llvm::ElementCount::getFixed(kLanes), same), layout);
}

void ReplaceByLookUp(llvm::Instruction& nibbles) {
  namespace pattern = llvm::PatternMatch;
  if (LanesOf(&nibbles) == 0 || LanesOf(&nibbles) % kLanes != 0 ||
      !nibbles.getType()->isIntOrIntVectorTy(32) || !nibbles.isBinaryOp() ||
      llvm::computeKnownBits(&nibbles, nibbles.getDataLayout()).getMaxValue().uge(kLanes))
    return;
  llvm::Value* bits = nullptr;
  if (!pattern::match(&nibbles,
                      pattern::m_And(pattern::m_Value(bits), pattern::m_SpecificInt(kLanes - 1))))
    bits = &nibbles;
  std::array<uint32_t, kLanes> values{};
  std::iota(values.begin(), values.end(), 0);
  llvm::Constant* table = llvm::ConstantDataVector::get(nibbles.getContext(), values);
  llvm::Instruction* last = &nibbles;
  while (last->hasOneUse() && last->user_back()->getOperand(0) == last) {
    llvm::Constant* next = Applied(*last->user_back(), table);
    if (next == nullptr) break;
    table = next;
    last = last->user_back();
  }
  if (!last->getType()->getScalarType()->isFloatTy()) return;
  llvm::IRBuilder<> b(last);
  last->replaceAllUsesWith(ByRegisters(b, LanesOf(last), [&](llvm::ArrayRef<int> lanes) {
    // The instruction ignores the higher bits.
    return b.CreateIntrinsic(llvm::Intrinsic::x86_avx512_permvar_sf_512,
                             {table, b.CreateShuffleVector(bits, lanes)});
  }));
}

void StoreUnderMask(llvm::StoreInst& store) {
  llvm::Value* value = store.getValueOperand();
  const unsigned lanes = LanesOf(value);
  if (lanes == 0 || std::has_single_bit(lanes) || value->getType()->getScalarSizeInBits() < 32)
    return;
  llvm::IRBuilder<> b(&store);
  std::vector<llvm::Constant*> mask(std::bit_ceil(lanes), b.getFalse());
  std::fill_n(mask.begin(), lanes, b.getTrue());
  b.CreateMaskedStore(
      b.CreateShuffleVector(value, llvm::createSequentialMask(0, lanes, mask.size() - lanes)),
      store.getPointerOperand(), store.getAlign(), llvm::ConstantVector::get(mask));
  store.eraseFromParent();
}

}  // namespace

llvm::Value* ScaleOrZero(llvm::IRBuilder<>& b, llvm::Value* significand, llvm::Value* exponent,
                         llvm::Value* vanishes) {
  return ByRegisters(b, LanesOf(significand), [&](llvm::ArrayRef<int> lanes) {
    llvm::Value* part = b.CreateShuffleVector(significand, lanes);
    llvm::Value* mask = b.CreateNot(b.CreateShuffleVector(vanishes, lanes));
    return b.CreateIntrinsic(llvm::Intrinsic::x86_avx512_mask_scalef_ps_512,
                             {part, b.CreateShuffleVector(exponent, lanes),
                              llvm::Constant::getNullValue(part->getType()),
                              b.CreateBitCast(mask, b.getInt16Ty()), b.getInt32(kCurrentRounding)});
  });
}

llvm::Value* UnlessNan(llvm::IRBuilder<>& b, llvm::Value* result, llvm::Value* operand) {
  // The table of `vfixupimm` has a hex digit for each class of number, of which the lowest two are
  // the NaNs. 2 takes the operand, and 0 keeps the result.
  llvm::Value* table = b.CreateVectorSplat(kLanes, b.getInt32(0x22));
  return ByRegisters(b, LanesOf(result), [&](llvm::ArrayRef<int> lanes) {
    return b.CreateIntrinsic(
        llvm::Intrinsic::x86_avx512_mask_fixupimm_ps_512,
        {b.CreateShuffleVector(result, lanes), b.CreateShuffleVector(operand, lanes), table,
         b.getInt32(0), b.getInt16(0xFFFF), b.getInt32(kCurrentRounding)});
  });
}

void UseAvx512(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    store != nullptr ? StoreUnderMask(*store) : ReplaceByLookUp(instruction);
  }
}

}  // namespace tenon::llvm_backend
