#include "tenon/codegen/llvm/small_tables.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

namespace tenon::llvm_backend {
namespace {

// Each further part of a table costs a permutation and a blend.
constexpr int kMaxParts = 8;

// An instruction that picks each of its lanes from a few entries, by the index's low bits.
struct Permutation {
  llvm::Intrinsic::ID id;
  int lanes;
  int entries;
};

std::optional<Permutation> PermutationFor(unsigned bits,
                                          const ArithmeticEmitter::Instructions& has) {
  if (bits == 32 && has.has_avx512)
    return Permutation{llvm::Intrinsic::x86_avx512_vpermi2var_d_512, 16, 32};
  if (bits == 32 && has.has_avx2) return Permutation{llvm::Intrinsic::x86_avx2_permd, 8, 8};
  if (bits == 16 && has.permutes_bytes)
    return Permutation{llvm::Intrinsic::x86_avx512_vpermi2var_hi_512, 32, 64};
  if (bits == 8 && has.permutes_bytes)
    return Permutation{llvm::Intrinsic::x86_avx512_vpermi2var_qi_512, 64, 128};
  if (bits == 8 && has.has_avx2) return Permutation{llvm::Intrinsic::x86_avx2_pshuf_b, 32, 16};
  return std::nullopt;
}

int LanesOf(const llvm::Value* vector) {
  return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

// `count` lanes that go round the `period` from `first` on. Past the vector's end they repeat its
// last.
llvm::Value* Slice(llvm::IRBuilder<>& b, llvm::Value* vector, int first, int count, int period) {
  std::vector<int> lanes(count);
  for (int n = 0; n < count; ++n) lanes[n] = std::min(first + n % period, LanesOf(vector) - 1);
  return b.CreateShuffleVector(vector, lanes);
}

// One register of lanes.
llvm::Value* Permute(llvm::IRBuilder<>& b, const Permutation& how, llvm::Value* table,
                     llvm::Value* indices) {
  const auto number = [&](int value) { return llvm::ConstantInt::get(indices->getType(), value); };
  // For bytes, AVX2 gives a top bit another meaning.
  llvm::Value* low = how.entries < how.lanes ? b.CreateAnd(indices, how.entries - 1) : indices;
  llvm::Value* result = nullptr;
  for (int first = 0; first < LanesOf(table); first += how.entries) {
    const auto from = [&](int start) { return Slice(b, table, start, how.lanes, how.entries); };
    llvm::Value* part = how.entries > how.lanes
                            ? b.CreateIntrinsic(how.id, {from(first), low, from(first + how.lanes)})
                            : b.CreateIntrinsic(how.id, {from(first), low});
    result =
        first == 0 ? part : b.CreateSelect(b.CreateICmpULT(indices, number(first)), result, part);
  }
  return result;
}

}  // namespace

llvm::Value* LookUpInRegisters(llvm::IRBuilder<>& b, const Gather& gather,
                               const ArithmeticEmitter::Instructions& instructions) {
  const unsigned bits = gather.element->getScalarSizeInBits();
  const std::optional<Permutation> how = PermutationFor(bits, instructions);
  const llvm::KnownBits known =
      llvm::computeKnownBits(gather.offsets, b.GetInsertBlock()->getModule()->getDataLayout());
  const bool is_bounded = known.isNonNegative() && known.countMaxActiveBits() < 31;
  const int64_t least = is_bounded ? known.getMinValue().getSExtValue() : 0;
  const int64_t count =
      is_bounded ? std::min(known.getMaxValue().getSExtValue() - least + 1, gather.length)
                 : gather.length;
  const int lanes = LanesOf(gather.offsets);
  if (!how || count < 2 || count > int64_t{1} << std::min(bits, 16U) ||
      count > int64_t{how->entries} * std::min({kMaxParts, how->lanes / 2, lanes / 2}))
    return nullptr;

  // The entries that are loaded must all be inside the array.
  llvm::Value* start = b.getInt64(0);
  if (count < gather.length) {
    start = b.CreateBinaryIntrinsic(llvm::Intrinsic::smax,
                                    b.CreateAdd(gather.base, b.getInt64(least)), start);
    start =
        b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, start, b.getInt64(gather.length - count));
  }
  llvm::Type* word = b.getIntNTy(bits);
  llvm::LoadInst* table =
      b.CreateAlignedLoad(llvm::FixedVectorType::get(word, count),
                          b.CreateGEP(word, gather.data, start), llvm::Align(bits / 8));
  table->setMetadata(llvm::LLVMContext::MD_tbaa, gather.tag);
  llvm::Value* indices =
      b.CreateAdd(b.CreateSExtOrTrunc(gather.offsets, llvm::FixedVectorType::get(word, lanes)),
                  b.CreateVectorSplat(lanes, b.CreateTrunc(b.CreateSub(gather.base, start), word)));
  std::vector<llvm::Value*> registers;
  for (int first = 0; first < lanes; first += how->lanes)
    registers.push_back(Permute(b, *how, table, Slice(b, indices, first, how->lanes, how->lanes)));
  llvm::Value* all = registers.size() == 1 ? registers[0] : llvm::concatenateVectors(b, registers);
  return b.CreateBitCast(Slice(b, all, 0, lanes, lanes),
                         llvm::FixedVectorType::get(gather.element, lanes));
}

}  // namespace tenon::llvm_backend
