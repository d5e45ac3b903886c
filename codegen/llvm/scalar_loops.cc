#include "tenon/codegen/llvm/scalar_loops.h"

#include <algorithm>
#include <bit>

#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace tenon::llvm_backend {
namespace {

// Unrolling makes a loop of up to this many instructions, and of up to this many copies.
constexpr unsigned kUnrolledInstructions = 96;
constexpr unsigned kMaxCopies = 8;
// In a longer loop, the counter and the branch are too small a part to matter.
constexpr unsigned kMaxInstructions = 24;

}  // namespace

bool MarkScalarLoops(const llvm::LoopInfo& loops) {
  bool has_any = false;
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    unsigned instructions = 0;
    bool is_scalar = loop->isInnermost();
    for (const llvm::BasicBlock* block : loop->blocks()) {
      instructions += block->size();
      is_scalar &= llvm::none_of(*block, [](const llvm::Instruction& each) {
        const auto* call = llvm::dyn_cast<llvm::CallInst>(&each);
        return (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic) ||
               each.getType()->isVectorTy() ||
               (each.getNumOperands() > 0 && each.getOperand(0)->getType()->isVectorTy());
      });
    }
    if (is_scalar && instructions <= kMaxInstructions)
      llvm::addStringMetadataToLoop(
          loop, "llvm.loop.unroll.count",
          std::min(std::bit_floor(kUnrolledInstructions / instructions), kMaxCopies));
    has_any |= is_scalar;
  }
  return has_any;
}

}  // namespace tenon::llvm_backend
