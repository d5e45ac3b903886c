#include "tenon/codegen/llvm/narrow_lanes.h"

#include <algorithm>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"
#include "tenon/codegen/llvm/lane_patterns.h"

namespace tenon::llvm_backend {
namespace {

constexpr unsigned kWideBits = 32;
constexpr unsigned kNarrowBits = 16;
// A shorter vector fills no more than one register as it is.
constexpr unsigned kLeastLanes = 16;

// Widening a result takes an instruction of its own, which fewer narrow steps do not repay.
constexpr unsigned kLeastSteps = 3;

bool IsWide(const llvm::Value* value) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return type != nullptr && type->getNumElements() >= kLeastLanes &&
         type->isIntOrIntVectorTy(kWideBits);
}

llvm::Type* NarrowTypeOf(const llvm::Value* value) {
  return value->getType()->getWithNewBitWidth(kNarrowBits);
}

using Steps = llvm::SmallPtrSet<llvm::Value*, 16>;

// Adds to `steps` the distances |a - b| of bytes that `sum` adds up.
void FindDistances(llvm::Value* sum, Steps& visited, Steps& steps) {
  namespace pattern = llvm::PatternMatch;
  auto* step = llvm::dyn_cast<llvm::Instruction>(sum);
  if (step == nullptr || !visited.insert(step).second) return;
  llvm::Value* a = nullptr;
  llvm::Value* b = nullptr;
  if (llvm::isa<llvm::PHINode>(step) || step->getOpcode() == llvm::Instruction::Add) {
    for (llvm::Value* term : step->operands()) FindDistances(term, visited, steps);
  } else if (pattern::match(step, pattern::m_Intrinsic<llvm::Intrinsic::abs>(
                                      pattern::m_Sub(pattern::m_ZExt(pattern::m_Value(a)),
                                                     pattern::m_ZExt(pattern::m_Value(b))))) &&
             a->getType()->isIntOrIntVectorTy(8) && a->getType() == b->getType()) {
    steps.insert(step);
  }
}

class Narrower {
 public:
  // Instructions must come after their operands.
  void Visit(llvm::Instruction& step) {
    llvm::IRBuilder<> b(&step);
    if (IsWide(&step)) {
      ranges_.try_emplace(&step, RangeAfter(step));
      llvm::Value* low = LowHalf(step, b);
      if (low == nullptr) return;
      lows_[&step] = low;
      made_.emplace_back(low);
      unsigned steps = llvm::isa<llvm::CastInst, llvm::ShuffleVectorInst>(step) ? 0 : 1;
      for (const llvm::Value* operand : step.operands()) steps += steps_.lookup(operand);
      steps_[&step] = steps = std::min(steps, kLeastSteps);
      if (steps == kLeastSteps && (IsUnsigned(&step) || IsSigned(&step))) {
        llvm::Value* wide = b.CreateIntCast(low, step.getType(), !IsUnsigned(&step));
        ranges_.try_emplace(wide, RangeOf(&step));
        lows_[wide] = low;
        steps_[wide] = steps;
        made_.emplace_back(wide);
        Replace(step, wide);
      }
    } else if (auto* test = llvm::dyn_cast<llvm::ICmpInst>(&step);
               test != nullptr && IsWide(test->getOperand(0))) {
      const bool is_unsigned = All(step, &Narrower::IsUnsigned);
      if (!HasLows(step) || !(is_unsigned || All(step, &Narrower::IsSigned))) return;
      Replace(step, b.CreateICmp(is_unsigned && !All(step, &Narrower::IsSigned)
                                     ? test->getUnsignedPredicate()
                                     : test->getPredicate(),
                                 Low(step.getOperand(0), b), Low(step.getOperand(1), b)));
    } else if (llvm::isa<llvm::TruncInst>(step) && lows_.contains(step.getOperand(0)) &&
               step.getType()->getScalarSizeInBits() <= kNarrowBits) {
      Replace(step, b.CreateTrunc(lows_.at(step.getOperand(0)), step.getType()));
    }
  }

  void DeleteUnused() { llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(made_); }

 private:
  void Replace(llvm::Instruction& step, llvm::Value* value) {
    step.replaceAllUsesWith(value);
    made_.emplace_back(&step);
  }

  llvm::ConstantRange RangeOf(const llvm::Value* value) const {
    if (const auto known = ranges_.find(value); known != ranges_.end()) return known->second;
    if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value))
      return constant->toConstantRange();
    const auto* cast = llvm::dyn_cast<llvm::CastInst>(value);
    return cast != nullptr && llvm::isa<llvm::ZExtInst, llvm::SExtInst>(cast)
               ? llvm::ConstantRange::getFull(cast->getSrcTy()->getScalarSizeInBits())
                     .castOp(cast->getOpcode(), value->getType()->getScalarSizeInBits())
               : llvm::ConstantRange::getFull(value->getType()->getScalarSizeInBits());
  }

  llvm::ConstantRange RangeAfter(const llvm::Instruction& step) const {
    const auto operand = [&](unsigned n) { return RangeOf(step.getOperand(n)); };
    if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&step))
      return operand(0).binaryOp(binary->getOpcode(), operand(1));
    if (llvm::isa<llvm::SelectInst>(step)) return operand(1).unionWith(operand(2));
    if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&step))
      return llvm::ConstantRange::intrinsic(extreme->getIntrinsicID(), {operand(0), operand(1)});
    if (const llvm::Value* same = llvm::getSplatValue(&step)) return RangeOf(same);
    return IsAbs(step) ? operand(0).abs() : RangeOf(&step);
  }

  static bool IsAbs(const llvm::Instruction& step) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&step);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::abs;
  }

  bool IsUnsigned(const llvm::Value* value) const {
    return RangeOf(value).getActiveBits() <= kNarrowBits;
  }
  bool IsSigned(const llvm::Value* value) const {
    return RangeOf(value).getMinSignedBits() <= kNarrowBits;
  }
  // Whether its low half costs nothing to get.
  bool HasLow(const llvm::Value* value) const {
    return lows_.contains(value) || llvm::isa<llvm::Constant>(value);
  }
  bool HasLows(const llvm::Instruction& step) const { return All(step, &Narrower::HasLow); }

  bool All(const llvm::Instruction& step, bool (Narrower::*test)(const llvm::Value*) const) const {
    return llvm::all_of(step.operands(), [&](const llvm::Value* operand) {
      return !IsWide(operand) || (this->*test)(operand);
    });
  }

  llvm::Value* Low(llvm::Value* value, llvm::IRBuilder<>& b) const {
    return lows_.contains(value) ? lows_.at(value) : b.CreateTrunc(value, NarrowTypeOf(value));
  }

  // The low 16 bits of the result, from narrow operands alone. Null if that cannot be done.
  llvm::Value* LowHalf(llvm::Instruction& step, llvm::IRBuilder<>& b) const {
    using Op = llvm::Instruction;
    if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(step))
      return b.CreateIntCast(step.getOperand(0), NarrowTypeOf(&step),
                             llvm::isa<llvm::SExtInst>(step));
    if (llvm::Value* same = llvm::getSplatValue(&step)) {
      return b.CreateVectorSplat(llvm::cast<llvm::VectorType>(step.getType())->getElementCount(),
                                 b.CreateTrunc(same, b.getInt16Ty()));
    }
    if (!HasLows(step)) return nullptr;
    const auto low = [&](unsigned n) { return Low(step.getOperand(n), b); };
    const bool is_unsigned = All(step, &Narrower::IsUnsigned);
    const bool is_signed = All(step, &Narrower::IsSigned);
    if (llvm::isa<llvm::SelectInst>(step))
      return b.CreateSelect(step.getOperand(0), low(1), low(2));
    if (IsAbs(step))
      return is_signed ? b.CreateBinaryIntrinsic(llvm::Intrinsic::abs, low(0), b.getFalse())
                       : nullptr;
    if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&step)) {
      const bool is_least = llvm::ICmpInst::isLT(extreme->getPredicate());
      if (is_unsigned)
        return b.CreateBinaryIntrinsic(is_least ? llvm::Intrinsic::umin : llvm::Intrinsic::umax,
                                       low(0), low(1));
      return is_signed ? b.CreateBinaryIntrinsic(extreme->getIntrinsicID(), low(0), low(1))
                       : nullptr;
    }
    // x86 shifts and divides 16-bit lanes quickly only by one constant.
    const auto* constant =
        step.isBinaryOp() ? llvm::dyn_cast<llvm::Constant>(step.getOperand(1)) : nullptr;
    const auto* amount = constant != nullptr
                             ? llvm::dyn_cast_or_null<llvm::ConstantInt>(constant->getSplatValue())
                             : nullptr;
    const bool is_short_shift = amount != nullptr && amount->getZExtValue() < kNarrowBits;
    const bool is_divisor = amount != nullptr && amount->getSExtValue() > 0;
    switch (step.getOpcode()) {
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
      case Op::And:
      case Op::Or:
      case Op::Xor:
        return b.CreateBinOp(llvm::cast<llvm::BinaryOperator>(step).getOpcode(), low(0), low(1));
      case Op::Shl:
        return is_short_shift ? b.CreateShl(low(0), low(1)) : nullptr;
      case Op::LShr:
      case Op::AShr:
        if (is_short_shift && is_unsigned) return b.CreateLShr(low(0), low(1));
        return is_short_shift && is_signed && step.getOpcode() == Op::AShr
                   ? b.CreateAShr(low(0), low(1))
                   : nullptr;
      case Op::UDiv:
      case Op::SDiv:
        return is_divisor && is_unsigned ? b.CreateUDiv(low(0), low(1)) : nullptr;
      case Op::URem:
      case Op::SRem:
        return is_divisor && is_unsigned ? b.CreateURem(low(0), low(1)) : nullptr;
      default:
        return nullptr;
    }
  }

  llvm::DenseMap<const llvm::Value*, llvm::ConstantRange> ranges_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> lows_;
  llvm::DenseMap<const llvm::Value*, unsigned> steps_;  // The narrow steps that lead to each.
  llvm::SmallVector<llvm::WeakTrackingVH> made_;        // With what has been replaced.
};

}  // namespace

void NarrowLanes(llvm::Function& function) {
  // x86 has one instruction for a sum of distances, which LLVM finds only in 32 bits, and under its
  // own reduction.
  Steps visited;
  Steps distances;
  llvm::SmallVector<llvm::WeakTrackingVH> trees;
  for (llvm::Instruction& step : llvm::instructions(function)) {
    if (step.getOpcode() != llvm::Instruction::Add) continue;
    llvm::IRBuilder<> b(&step);
    if (auto* sum = llvm::dyn_cast<llvm::CallInst>(AsReduction(b, &step))) {
      step.replaceAllUsesWith(sum);
      trees.emplace_back(&step);
      FindDistances(sum->getArgOperand(0), visited, distances);
    }
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructions(trees);
  Narrower narrower;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (llvm::Instruction& step : llvm::make_early_inc_range(*block)) {
      if (!distances.contains(&step)) narrower.Visit(step);
    }
  }
  narrower.DeleteUnused();
}

}  // namespace tenon::llvm_backend
