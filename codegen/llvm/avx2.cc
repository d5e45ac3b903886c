#include "tenon/codegen/llvm/avx2.h"

#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

namespace tenon::llvm_backend {
namespace {

constexpr int kLanes = 8;
// Swaps the middle quarters of a register. The permutation is its own inverse.
constexpr int kSwap[kLanes] = {0, 1, 4, 5, 2, 3, 6, 7};

std::vector<int> Swapped(llvm::ArrayRef<int> mask) {
  std::vector<int> swapped(mask.size());
  for (size_t n = 0; n < mask.size(); ++n) swapped[n] = mask[n - n % kLanes + kSwap[n % kLanes]];
  return swapped;
}

llvm::Value* Swapped(llvm::IRBuilder<>& b, llvm::Value* vector) {
  const unsigned lanes = llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
  return b.CreateShuffleVector(vector, Swapped(llvm::createSequentialMask(0, lanes, 0)));
}

bool KeepsHalvesApart(llvm::ArrayRef<int> mask) {
  return llvm::all_of(llvm::enumerate(mask), [](const auto& lane) {
    return lane.value() >= 0 &&
           (lane.value() % kLanes < kLanes / 2) == (lane.index() % kLanes < kLanes / 2);
  });
}

bool EndsInASwap(const llvm::ShuffleVectorInst& shuffle) {
  const llvm::ArrayRef<int> mask = shuffle.getShuffleMask();
  return shuffle.getType()->getScalarSizeInBits() == 32 && mask.size() % kLanes == 0 &&
         !shuffle.changesLength() && !KeepsHalvesApart(mask) && KeepsHalvesApart(Swapped(mask));
}

using Unswapped = llvm::DenseMap<llvm::Value*, llvm::Value*>;

// Whether `step` can run before the swap: it works lane by lane, and each operand is available
// unswapped or is a constant or a splat.
bool CanPrecedeSwap(const llvm::Instruction& step, const Unswapped& unswapped) {
  const auto is_at_hand = [&](llvm::Value* operand) { return unswapped.contains(operand); };
  const auto is_free = [&](llvm::Value* operand) {
    return is_at_hand(operand) || llvm::isa<llvm::Constant>(operand) ||
           llvm::getSplatValue(operand) != nullptr;
  };
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::SelectInst>(
             step) &&
         llvm::any_of(step.operands(), is_at_hand) && llvm::all_of(step.operands(), is_free);
}

void PostponeSwapsIn(llvm::BasicBlock& block) {
  Unswapped unswapped;
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (llvm::Instruction& step : llvm::make_early_inc_range(block)) {
    llvm::IRBuilder<> b(&step);
    if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&step);
        shuffle != nullptr && EndsInASwap(*shuffle)) {
      llvm::Value* cheap = b.CreateShuffleVector(step.getOperand(0), step.getOperand(1),
                                                 Swapped(shuffle->getShuffleMask()));
      unswapped[&step] = cheap;
      replaced.emplace_back(cheap);
    } else if (CanPrecedeSwap(step, unswapped)) {
      llvm::Instruction* first = b.Insert(step.clone());
      for (llvm::Use& operand : first->operands()) {
        if (llvm::Value* known = unswapped.lookup(operand)) {
          operand.set(known);
        } else if (llvm::isa<llvm::Constant>(operand) && operand->getType()->isVectorTy()) {
          operand.set(Swapped(b, operand));
        }
      }
      llvm::Value* result = Swapped(b, first);
      step.replaceAllUsesWith(result);
      unswapped[result] = first;
      replaced.emplace_back(&step);
    }
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

// How many lanes a constant mask has on, if those are the first ones. Otherwise 0.
unsigned LeadingLanes(const llvm::Value* mask) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(mask);
  const unsigned lanes = llvm::cast<llvm::FixedVectorType>(mask->getType())->getNumElements();
  unsigned count = 0;
  for (unsigned lane = 0; constant != nullptr && lane < lanes; ++lane) {
    const llvm::Constant* bit = constant->getAggregateElement(lane);
    if (bit == nullptr || (!bit->isNullValue() && (!bit->isOneValue() || count++ != lane)))
      return 0;
  }
  return count;
}

}  // namespace

void ShortenMaskedAccesses(llvm::Function& function) {
  for (llvm::Instruction& step : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&step);
    const llvm::Intrinsic::ID id =
        call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
    const bool stores = id == llvm::Intrinsic::masked_store;
    // A masked load of words is as fast as a plain one.
    const bool loads =
        id == llvm::Intrinsic::masked_load && call->getType()->getScalarSizeInBits() < 32;
    const unsigned count = stores || loads ? LeadingLanes(call->getArgOperand(stores ? 3 : 2)) : 0;
    if (count == 0) continue;
    llvm::IRBuilder<> b(call);
    if (stores) {
      llvm::Value* first =
          b.CreateShuffleVector(call->getArgOperand(0), llvm::createSequentialMask(0, count, 0));
      b.CreateAlignedStore(first, call->getArgOperand(1), llvm::Align(1));
    } else {
      const unsigned lanes = llvm::cast<llvm::FixedVectorType>(call->getType())->getNumElements();
      llvm::Value* first =
          b.CreateAlignedLoad(llvm::FixedVectorType::get(call->getType()->getScalarType(), count),
                              call->getArgOperand(0), llvm::Align(1));
      llvm::Value* padded =
          b.CreateShuffleVector(first, llvm::createSequentialMask(0, count, lanes - count));
      call->replaceAllUsesWith(
          b.CreateSelect(call->getArgOperand(2), padded, call->getArgOperand(3)));
    }
    call->eraseFromParent();
  }
}

void PostponeSwaps(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) PostponeSwapsIn(block);
}

}  // namespace tenon::llvm_backend
