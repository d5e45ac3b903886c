#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NARROW_PRODUCTS_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NARROW_PRODUCTS_H_

#include <array>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/dot_product.h"
#include "tenon/transforms/autoschedule/common/nest.h"

namespace tenon::autoschedule {

// How an int32 sum of products is done several steps at a time, as a DotProduct.
struct NarrowProducts {
  // Null unless the nest is such a sum, with factors that fit in 8 or 16 bits. `bytes` describes
  // the machine's dot products of bytes.
  static std::optional<NarrowProducts> In(const Nest& nest, const ByteProducts& bytes);

  int steps() const { return 32 / types[0].bits; }
  // The type in which to pack the factor that contains `read`.
  DataType TypeFor(const Access& read) const;

  std::array<Expr, 2> factors;
  std::array<DataType, 2> types;
  bool uses_amx = false;
};

// Where a product of bytes misses the machine's instruction only by its signedness, shifts one
// factor by 128 into the other byte type. Returns the new block that sums the other factor, from
// which the result is corrected.
absl::StatusOr<std::string> MatchSigns(Schedule& schedule, const Nest& nest,
                                       const ByteProducts& bytes);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NARROW_PRODUCTS_H_
