#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_VECTOR_PLAN_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_VECTOR_PLAN_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/transforms/autoschedule/common/nest.h"

namespace tenon::autoschedule {

// What one step of a nest's innermost loop does at once.
struct VectorPlan {
  struct Unrolled {
    NestLoop loop;
    int64_t count;
  };

  NestLoop vector;
  int64_t width;
  // Independent loops whose neighbouring iterations share what they load, outermost first.
  std::vector<Unrolled> unrolled;
  // Whether they are unrolled for a read that is contiguous along them and not along the vector.
  // Its loads then form a square that shuffles can transpose.
  bool transposes = false;
};

// The loop with the cheapest accesses becomes the vector. Refuses if no loop can be vectorized.
absl::StatusOr<VectorPlan> PlanVectors(const Nest& nest, const CpuConfig& config, bool strict_fp);

// Whether the loops that carry a dependence only reduce, in an order that may be changed.
bool MayReorderReduction(const Nest& nest, bool strict_fp);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_VECTOR_PLAN_H_
