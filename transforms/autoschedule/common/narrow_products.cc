#include "tenon/transforms/autoschedule/common/narrow_products.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"

namespace tenon::autoschedule {
namespace {

// Adding this maps int8's range onto uint8's.
constexpr int kSignShift = 128;

bool Fits(const Expr& factor, DataType type) { return Analyzer().BoundsOf(factor).FitsIn(type); }

// Two products of such a factor with a signed byte never overflow 16 bits.
bool IsHalfByte(const Expr& factor) { return Fits(factor, kInt8) && Fits(factor, kUInt8); }

bool FactorReads(const Expr& factor, const Access& read) {
  return EffectsOf(factor).reads.contains(read.data);
}

}  // namespace

std::optional<NarrowProducts> NarrowProducts::In(const Nest& nest, const ByteProducts& bytes) {
  const std::optional<ProductTerm> product = MatchSumOfProducts(nest.block->store);
  if (!product || product->a.type() != kInt32) return std::nullopt;
  // A buffer is packed in one type, so factors that share one cannot differ in signedness.
  const bool are_apart = absl::c_none_of(nest.accesses, [&](const Access& read) {
    return FactorReads(product->a, read) && FactorReads(product->b, read);
  });
  std::vector<std::array<DataType, 2>> choices;
  if (bytes.vector_bytes > 0 && !bytes.mixes_signs) choices = {{kInt8, kInt8}, {kUInt8, kUInt8}};
  if (bytes.mixes_signs && are_apart) choices = {{kInt8, kUInt8}, {kUInt8, kInt8}};
  if (bytes.pair_bytes > 0 && are_apart && IsHalfByte(product->b))
    choices.push_back({kInt8, kUInt8});
  if (bytes.pair_bytes > 0 && are_apart && IsHalfByte(product->a))
    choices.push_back({kUInt8, kInt8});
  if (bytes.has_tiles) choices.insert(choices.begin(), {{kInt8, kInt8}, {kUInt8, kUInt8}});
  choices.push_back({kInt16, kInt16});
  for (const std::array<DataType, 2>& types : choices) {
    if (Fits(product->a, types[0]) && Fits(product->b, types[1]))
      return NarrowProducts{{product->a, product->b}, types, bytes.has_tiles && types[0].bits == 8};
  }
  return std::nullopt;
}

DataType NarrowProducts::TypeFor(const Access& read) const {
  return types[FactorReads(factors[0], read) ? 0 : 1];
}

absl::StatusOr<std::string> MatchSigns(Schedule& schedule, const Nest& nest,
                                       const ByteProducts& bytes) {
  const std::optional<NarrowProducts> narrow = NarrowProducts::In(nest, bytes);
  const auto is_byte = [](const Expr& factor) {
    return Fits(factor, kInt8) || Fits(factor, kUInt8);
  };
  if (bytes.vector_bytes == 0 || !narrow || narrow->steps() == 4 ||
      !absl::c_all_of(narrow->factors, is_byte))
    return Refusal("no change of signedness would give a dot product of bytes");
  const auto& [a, b] = narrow->factors;
  // The unshifted factor takes an extra pass to sum, so the larger operand is the one to shift.
  const Access* largest = nullptr;
  for (const Access& read : nest.accesses) {
    if (FactorReads(a, read) != FactorReads(b, read) &&
        (largest == nullptr || nest.BytesOf(read) > nest.BytesOf(*largest)))
      largest = &read;
  }
  if (largest == nullptr) return Refusal("both factors read one buffer");
  const bool is_signed = Fits(FactorReads(a, *largest) ? a : b, kInt8);
  return schedule.ShiftFactor(nest.BlockName(), largest->buffer,
                              is_signed ? kSignShift : -kSignShift);
}

}  // namespace tenon::autoschedule
