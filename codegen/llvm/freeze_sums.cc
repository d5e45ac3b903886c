#include "tenon/codegen/llvm/freeze_sums.h"

#include <iterator>

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace tenon::llvm_backend {
namespace {

// A sum is frozen once it has this many additions of non-constants. A higher limit costs compile
// time, and is worth it in a loop, where strength reduction has much more to gain.
constexpr int kLimitOutsideLoops = 4;
constexpr int kLimitInLoops = 8;

bool IsAddition(const llvm::Instruction& step) {
  return step.getOpcode() == llvm::Instruction::Add || step.getOpcode() == llvm::Instruction::Sub ||
         (llvm::isa<llvm::GetElementPtrInst>(step) && step.getNumOperands() == 2);
}

bool AddsVariable(const llvm::Instruction& step) {
  return IsAddition(step) && !llvm::isa<llvm::Constant>(step.getOperand(1));
}

}  // namespace

void FreezeLongSums(llvm::Function& function, const llvm::LoopInfo& loops) {
  llvm::DenseMap<llvm::Value*, int> additions;
  for (llvm::Instruction& sum : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!IsAddition(sum)) continue;
    const int count = additions.lookup(sum.getOperand(0)) + additions.lookup(sum.getOperand(1)) +
                      AddsVariable(sum);
    additions[&sum] = count;
    const bool is_in_loop = loops.getLoopFor(sum.getParent()) != nullptr;
    const bool is_partial = sum.hasOneUse() && sum.user_back()->getParent() == sum.getParent() &&
                            AddsVariable(*sum.user_back());
    if (count < (is_in_loop ? kLimitInLoops : kLimitOutsideLoops) || !AddsVariable(sum) ||
        is_partial)
      continue;
    auto* frozen = new llvm::FreezeInst(&sum, "", std::next(sum.getIterator()));
    sum.replaceUsesWithIf(frozen, [&](const llvm::Use& use) { return use.getUser() != frozen; });
    additions[frozen] = count;
  }
}

}  // namespace tenon::llvm_backend
