#include "tenon/codegen/llvm/emit_dot_product.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/Local.h"
#include "tenon/analysis/arith/analyzer.h"
#include "tenon/analysis/arith/interval.h"

namespace tenon::llvm_backend {

namespace {

namespace ids = llvm::Intrinsic;

// By the operands' bytes: 16, 32 and 64.
constexpr ids::ID kMultiplyBytes[] = {ids::x86_ssse3_pmadd_ub_sw_128, ids::x86_avx2_pmadd_ub_sw,
                                      ids::x86_avx512_pmaddubs_w_512};
constexpr ids::ID kMultiplyWords[] = {ids::x86_sse2_pmadd_wd, ids::x86_avx2_pmadd_wd,
                                      ids::x86_avx512_pmaddw_d_512};

bool FitsEitherSign(const Expr& bytes) {
  const Interval bounds = Analyzer().BoundsOf(bytes);
  return bounds.FitsIn(kInt8) && bounds.FitsIn(kUInt8);
}

// Adds each two neighbouring 16-bit lanes, as 32 bits.
llvm::Value* Widened(llvm::Value* pairs, llvm::IRBuilder<>& b) {
  const int bytes = pairs->getType()->getPrimitiveSizeInBits() / 8;
  return b.CreateIntrinsic(kMultiplyWords[bytes / 32], {},
                           {pairs, llvm::ConstantInt::get(pairs->getType(), 1)});
}

const llvm::IntrinsicInst* AsOneOf(const llvm::Value* value, std::span<const ids::ID> among) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  return call != nullptr && llvm::is_contained(among, call->getIntrinsicID()) ? call : nullptr;
}

// The operand of Widened, if nothing else uses its result. Otherwise null.
llvm::Value* PairsIn(const llvm::Value* value) {
  const llvm::IntrinsicInst* call = AsOneOf(value, kMultiplyWords);
  return call != nullptr && call->hasOneUse() &&
                 llvm::PatternMatch::match(call->getArgOperand(1), llvm::PatternMatch::m_One())
             ? call->getArgOperand(0)
             : nullptr;
}

// The same value, by way of an empty instruction that the back end may not move. It would otherwise
// finish one sum of a tile after another, and so spill the operands that they share.
llvm::Value* Pinned(llvm::Value* value, llvm::IRBuilder<>& b) {
  auto* type = llvm::FunctionType::get(value->getType(), {value->getType()}, /*isVarArg=*/false);
  llvm::CallInst* call =
      b.CreateCall(llvm::InlineAsm::get(type, "", "=v,0", /*hasSideEffects=*/true), {value});
  call->setDoesNotThrow();
  return call;
}

// A sum of 32-bit lanes, as `rest + Widened(pairs)`. `rest` is null if there is none.
struct PairedSum {
  llvm::Value* rest;
  llvm::Value* pairs;
};

std::optional<PairedSum> AsPairedSum(llvm::Value* value) {
  if (llvm::Value* pairs = PairsIn(value)) return PairedSum{nullptr, pairs};
  auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(value);
  for (const int side : {1, 0}) {
    if (sum == nullptr || sum->getOpcode() != llvm::Instruction::Add) break;
    if (llvm::Value* pairs = PairsIn(sum->getOperand(side)))
      return PairedSum{sum->getOperand(1 - side), pairs};
  }
  return std::nullopt;
}

}  // namespace

void AddPairsBeforeWidening(llvm::Function& function) {
  constexpr uint64_t kLargestSigned = 128;
  llvm::DenseMap<const llvm::Value*, uint64_t> bounds;
  const auto bound_of = [&](const llvm::Value* pairs) -> uint64_t {
    const llvm::IntrinsicInst* product = AsOneOf(pairs, kMultiplyBytes);
    if (product == nullptr) return bounds.contains(pairs) ? bounds.at(pairs) : INT16_MAX;
    return 2 * kLargestSigned *
           llvm::computeKnownBits(product->getArgOperand(0), function.getDataLayout())
               .getMaxValue()
               .getZExtValue();
  };
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (llvm::Instruction& step : llvm::instructions(function)) {
    const std::optional<PairedSum> last = AsPairedSum(&step);
    const std::optional<PairedSum> earlier =
        last && last->rest != nullptr && !step.use_empty() && last->rest->hasOneUse()
            ? AsPairedSum(last->rest)
            : std::nullopt;
    const uint64_t bound = earlier ? bound_of(earlier->pairs) + bound_of(last->pairs) : UINT64_MAX;
    if (bound > INT16_MAX) continue;
    llvm::IRBuilder<> b(&step);
    llvm::Value* pairs = Pinned(b.CreateAdd(earlier->pairs, last->pairs), b);
    bounds[pairs] = bound;
    llvm::Value* wide = Widened(pairs, b);
    step.replaceAllUsesWith(earlier->rest != nullptr ? b.CreateAdd(earlier->rest, wide) : wide);
    // What has been replaced must not count as a use of the sums before it.
    for (llvm::Use& operand : step.operands()) {
      llvm::Value* dropped = operand.get();
      operand.set(llvm::PoisonValue::get(step.getType()));
      llvm::RecursivelyDeleteTriviallyDeadInstructions(dropped);
    }
    replaced.emplace_back(&step);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

llvm::Value* EmitDotProduct(const DotProduct& dot, ByteProducts offered,
                            absl::FunctionRef<llvm::Value*(const Expr&)> emit,
                            llvm::IRBuilder<>& b) {
  const int bytes = dot.a.type().lanes;
  if (dot.a.type().bits != 8 || bytes < 16 ||
      bytes > std::max(offered.vector_bytes, offered.pair_bytes) ||
      !std::has_single_bit<unsigned>(bytes))
    return nullptr;
  // An operand of small numbers takes whichever sign suits the instruction.
  const bool is_in_pairs = offered.vector_bytes == 0;
  const bool mixes_signs = offered.mixes_signs || is_in_pairs;
  const bool is_a_free = FitsEitherSign(dot.a);
  const bool is_b_free = FitsEitherSign(dot.b);
  const bool is_signed =
      !is_a_free ? dot.a.type().is_signed() : is_b_free || dot.b.type().is_signed() != mixes_signs;
  if ((!is_b_free && mixes_signs == (is_signed == dot.b.type().is_signed())) ||
      (is_in_pairs && !(is_signed ? is_b_free : is_a_free)))
    return nullptr;
  llvm::Value* sum = emit(dot.sum);
  llvm::Value* x = emit(dot.a);
  llvm::Value* y = emit(dot.b);
  if (!mixes_signs) {
    return b.CreateIntrinsic(
        is_signed ? llvm::Intrinsic::aarch64_neon_sdot : llvm::Intrinsic::aarch64_neon_udot,
        {sum->getType(), x->getType()}, {sum, x, y});
  }
  if (is_signed) std::swap(x, y);
  if (is_in_pairs)
    return b.CreateAdd(sum, Widened(b.CreateIntrinsic(kMultiplyBytes[bytes / 32], {}, {x, y}), b));
  return b.CreateIntrinsic(
      bytes == 16   ? llvm::Intrinsic::x86_avx512_vpdpbusd_128
      : bytes == 32 ? llvm::Intrinsic::x86_avx512_vpdpbusd_256
                    : llvm::Intrinsic::x86_avx512_vpdpbusd_512,
      {sum, b.CreateBitCast(x, sum->getType()), b.CreateBitCast(y, sum->getType())});
}

}  // namespace tenon::llvm_backend
