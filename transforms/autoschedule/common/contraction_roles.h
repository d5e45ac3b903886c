#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_CONTRACTION_ROLES_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_CONTRACTION_ROLES_H_

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/autoschedule/cpu/blocking.h"

namespace tenon::autoschedule {

// The parts that a nest's loops and reads play in C[i, j] op= f(A[i, k], B[k, j]), where j runs
// along vectors. It points into the nest.
struct Roles {
  NestLoop i;
  NestLoop j;
  std::vector<NestLoop> k;
  // The other loops that leave B unchanged, that leave A unchanged, and that change both.
  std::vector<NestLoop> more_i;
  std::vector<NestLoop> more_j;
  std::vector<NestLoop> batch;
  std::vector<const Access*> a;
  std::vector<const Access*> b;
  ContractionShape shape;
  RegisterTile tile;
};

// Whether B can be packed once for all calls, and takes no more room then.
bool HasConstantColumns(const Nest& nest, const Roles& roles);

// Every way to cast it, with no tile chosen.
std::vector<Roles> PossibleRoles(const Nest& nest);

// The casting that should run fastest on a CPU, if the nest is a contraction.
std::optional<Roles> FindRoles(const Nest& nest, const Setting& setting);

// Whether it is a reduction in which two spatial loops each leave one operand unchanged, as in a
// matrix product or a convolution, whatever the arithmetic.
bool IsContraction(const Nest& nest);
// The refusal of a nest that is none, with the reason.
absl::Status NotAContraction(const Nest& nest);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_CONTRACTION_ROLES_H_
