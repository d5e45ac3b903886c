#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_VECTOR_PLAN_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_VECTOR_PLAN_H_

#include <cstdint>
#include <optional>
#include <vector>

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
  // Whether they do so because an access runs across the vector.
  bool transposes = false;
};

// The loop with the cheapest accesses becomes the vector. Null if none can.
std::optional<VectorPlan> PlanVectors(const Nest& nest, const Setting& setting, bool strict_fp);

// Whether the nest's other loops only reduce, in an order that does not matter.
bool MayReorderReduction(const Nest& nest, bool strict_fp);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_VECTOR_PLAN_H_
