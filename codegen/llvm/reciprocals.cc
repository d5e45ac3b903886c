#include "tenon/codegen/llvm/reciprocals.h"

#include <vector>

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace tenon::llvm_backend {
namespace {

struct Division {
  llvm::Instruction* quotient;
  llvm::Value* divisor;  // A scalar.
  llvm::BasicBlock* before_loop;
};

bool IsStore(const llvm::User* user) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
  return llvm::isa<llvm::StoreInst>(user) ||
         (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::masked_store);
}

// Whether nothing but plain arithmetic lies between it and memory.
bool IsOnlyStored(const llvm::Instruction& quotient) {
  llvm::SmallSetVector<const llvm::User*, 8> reached;
  reached.insert(&quotient);
  for (size_t n = 0; n < reached.size(); ++n) {
    const llvm::User* user = reached[n];
    if (IsStore(user)) continue;
    if (!llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::ShuffleVectorInst,
                   llvm::FPTruncInst>(user))
      return false;
    reached.insert(user->user_begin(), user->user_end());
  }
  return true;
}

std::vector<Division> FindDivisions(llvm::Function& function) {
  std::vector<Division> found;
  for (llvm::Instruction& each : llvm::instructions(function)) {
    if (each.getOpcode() != llvm::Instruction::FDiv || !each.hasAllowContract() ||
        !each.getType()->isVectorTy())
      continue;
    llvm::Value* divisor = llvm::getSplatValue(each.getOperand(1));
    if (divisor != nullptr && IsOnlyStored(each)) found.push_back({&each, divisor});
  }
  if (found.empty()) return found;
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  for (Division& division : found) {
    const llvm::Loop* loop = loops.getLoopFor(division.quotient->getParent());
    if (loop != nullptr && loop->isLoopInvariant(division.divisor))
      division.before_loop = loop->getLoopPredecessor();
  }
  std::erase_if(found, [](const Division& division) { return division.before_loop == nullptr; });
  return found;
}

}  // namespace

void MultiplyByReciprocals(llvm::Function& function) {
  struct Choice {
    llvm::Instruction* quotient;
    llvm::Value* is_normal;
    llvm::Value* reciprocals;
  };
  std::vector<Choice> choices;
  for (const auto& [quotient, divisor, before_loop] : FindDivisions(function)) {
    llvm::IRBuilder<> b(before_loop->getTerminator());
    llvm::Value* reciprocal = b.CreateFDiv(llvm::ConstantFP::get(divisor->getType(), 1), divisor);
    const auto lanes = llvm::cast<llvm::VectorType>(quotient->getType())->getElementCount();
    llvm::Value* reciprocals = b.CreateVectorSplat(lanes, reciprocal);
    if (const auto* known = llvm::dyn_cast<llvm::ConstantFP>(reciprocal); known == nullptr) {
      choices.push_back({quotient, b.createIsFPClass(reciprocal, llvm::fcNormal), reciprocals});
    } else if (known->getValue().isNormal()) {
      b.SetInsertPoint(quotient);
      quotient->replaceAllUsesWith(b.CreateFMulFMF(quotient->getOperand(0), reciprocals, quotient));
      quotient->eraseFromParent();
    }
  }
  // Only now, as this splits the blocks.
  for (const auto& [quotient, is_normal, reciprocals] : choices) {
    llvm::IRBuilder<> b(quotient);
    llvm::Value* product = b.CreateFMul(quotient->getOperand(0), reciprocals);
    llvm::BasicBlock* usual = quotient->getParent();
    llvm::Instruction* rare = llvm::SplitBlockAndInsertIfElse(
        is_normal, quotient, /*Unreachable=*/false,
        llvm::MDBuilder(b.getContext()).createLikelyBranchWeights());
    b.SetInsertPoint(quotient);
    llvm::PHINode* chosen = b.CreatePHI(quotient->getType(), 2);
    quotient->replaceAllUsesWith(chosen);
    quotient->moveBefore(rare->getIterator());
    chosen->addIncoming(product, usual);
    chosen->addIncoming(quotient, rare->getParent());
  }
}

}  // namespace tenon::llvm_backend
