#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_PARTIAL_SUMS_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_PARTIAL_SUMS_H_

#include <cstddef>
#include <optional>

#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/ir/expr.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// A short sum of products whose results another sum only scales and adds up, as for weights that
// are quantized in blocks. They are many times that sum's own results, and so must not be stored.
//
//   P[i, b, j] += A[i, b, k] * B[j, b, k]
//   C[i, j] += P[i, b, j] * S[j, b]
struct PartialSums {
  // The loops of the outer sum that a tile spans.
  struct Sides {
    NestLoop columns;
    std::optional<NestLoop> rows;
  };

  // Those that `outer` adds up. Refuses if it has none.
  static absl::StatusOr<PartialSums> Of(const Schedule& schedule, const Nest& outer);

  // The position in `nest.loops` of the loop that stands for one of the outer sum's.
  size_t PositionOf(const Var& outer_loop) const;

  // The columns are a loop that moves just one factor, and if possible a constant one.
  absl::StatusOr<Sides> ChooseSides(const Nest& outer) const;

  Nest nest;
  Access read;  // Of the outer sum.
};

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_PARTIAL_SUMS_H_
