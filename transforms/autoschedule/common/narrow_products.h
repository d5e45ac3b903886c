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
  // Null for any other nest. `bytes` says which such products of bytes the machine has.
  static std::optional<NarrowProducts> In(const Nest& nest, const ByteProducts& bytes);

  int steps() const { return 32 / types[0].bits; }
  // What the factor that makes this read is packed as.
  DataType TypeFor(const Access& read) const;

  std::array<Expr, 2> factors;
  std::array<DataType, 2> types;
  bool in_tiles = false;
};

// If only the sign of one factor keeps a product of bytes from being one instruction, shifts that
// factor. Returns the block that this adds.
absl::StatusOr<std::string> MatchSigns(Schedule& schedule, const Nest& nest,
                                       const ByteProducts& bytes);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_NARROW_PRODUCTS_H_
