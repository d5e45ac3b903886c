#include "tenon/codegen/llvm/bit_fields.h"

#include <climits>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

namespace tenon::llvm_backend {
namespace {

constexpr unsigned kWideBits = 32;

llvm::BinaryOperator* AsField(llvm::Value* value) {
  auto* step = llvm::dyn_cast<llvm::BinaryOperator>(value);
  return step != nullptr && (step->getOpcode() == llvm::Instruction::And ||
                             step->getOpcode() == llvm::Instruction::LShr)
             ? step
             : nullptr;
}

llvm::Value* Widened(llvm::Value* value, llvm::DenseMap<llvm::Value*, llvm::Value*>& known,
                     llvm::IRBuilder<>& b) {
  if (llvm::Value* wide = known.lookup(value)) return wide;
  llvm::Value* wide = nullptr;
  if (llvm::BinaryOperator* field = AsField(value)) {
    llvm::Value* bits = Widened(field->getOperand(0), known, b);
    wide = b.CreateBinOp(field->getOpcode(), bits, Widened(field->getOperand(1), known, b));
  } else {
    wide = b.CreateZExt(value, value->getType()->getWithNewBitWidth(kWideBits));
  }
  return known[value] = wide;
}

}  // namespace

void WidenBitFields(llvm::Function& function) {
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (llvm::BasicBlock& block : function) {
    llvm::DenseMap<llvm::Value*, llvm::Value*> known;
    for (llvm::Instruction& step : block) {
      if (!llvm::isa<llvm::UIToFPInst>(step) || !step.getType()->isVectorTy() ||
          AsField(step.getOperand(0)) == nullptr)
        continue;
      const unsigned bits = step.getOperand(0)->getType()->getScalarSizeInBits();
      if (bits < CHAR_BIT || bits >= kWideBits) continue;
      llvm::IRBuilder<> b(&step);
      step.replaceAllUsesWith(
          b.CreateSIToFP(Widened(step.getOperand(0), known, b), step.getType()));
      replaced.emplace_back(&step);
    }
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

}  // namespace tenon::llvm_backend
