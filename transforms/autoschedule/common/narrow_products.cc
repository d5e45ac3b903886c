#include "tenon/transforms/autoschedule/common/narrow_products.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "tenon/analysis/reductions/reduction.h"
#include "tenon/ir/build.h"
#include "tenon/ir/effects.h"

namespace tenon::autoschedule {
namespace {

constexpr int kHalfOfAByte = 128;

bool Fits(const Expr& factor, DataType type) { return Analyzer().BoundsOf(factor).FitsIn(type); }

bool Makes(const Expr& factor, const Access& read) {
  return EffectsOf(factor).reads.contains(read.data);
}

}  // namespace

std::optional<NarrowProducts> NarrowProducts::In(const Nest& nest, const ByteProducts& bytes) {
  const std::optional<ProductTerm> product = MatchSumOfProducts(nest.block->store);
  if (!product || product->a.type() != kInt32) return std::nullopt;
  const bool are_apart = absl::c_none_of(nest.accesses, [&](const Access& read) {
    return Makes(product->a, read) && Makes(product->b, read);
  });
  std::vector<std::array<DataType, 2>> choices;
  if (bytes.vector_bytes > 0 && !bytes.mixes_signs) choices = {{kInt8, kInt8}, {kUInt8, kUInt8}};
  if (bytes.mixes_signs && are_apart) choices = {{kInt8, kUInt8}, {kUInt8, kInt8}};
  if (bytes.has_tiles) choices.insert(choices.begin(), {{kInt8, kInt8}, {kUInt8, kUInt8}});
  choices.push_back({kInt16, kInt16});
  for (const std::array<DataType, 2>& types : choices) {
    if (Fits(product->a, types[0]) && Fits(product->b, types[1]))
      return NarrowProducts{{product->a, product->b}, types, bytes.has_tiles && types[0].bits == 8};
  }
  return std::nullopt;
}

DataType NarrowProducts::TypeFor(const Access& read) const {
  return types[Makes(factors[0], read) ? 0 : 1];
}

absl::StatusOr<std::string> MatchSigns(Schedule& schedule, const Nest& nest,
                                       const ByteProducts& bytes) {
  const std::optional<NarrowProducts> now = NarrowProducts::In(nest, bytes);
  const auto is_byte = [](const Expr& factor) {
    return Fits(factor, kInt8) || Fits(factor, kUInt8);
  };
  if (bytes.vector_bytes == 0 || !now || now->steps() == 4 ||
      !absl::c_all_of(now->factors, is_byte))
    return absl::InvalidArgumentError("no shift would help");
  // The other one has to be summed.
  const Access* largest = nullptr;
  for (const Access& read : nest.accesses) {
    if (Makes(now->factors[0], read) != Makes(now->factors[1], read) &&
        (largest == nullptr || nest.BytesOf(read) > nest.BytesOf(*largest)))
      largest = &read;
  }
  if (largest == nullptr) return absl::InvalidArgumentError("both factors read one buffer");
  const bool is_signed = Fits(now->factors[Makes(now->factors[0], *largest) ? 0 : 1], kInt8);
  return schedule.ShiftFactor(nest.block->block().name, largest->buffer,
                              is_signed ? kHalfOfAByte : -kHalfOfAByte);
}

}  // namespace tenon::autoschedule
