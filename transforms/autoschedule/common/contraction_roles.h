#ifndef TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_CONTRACTION_ROLES_H_
#define TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_CONTRACTION_ROLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenon/analysis/dependence/accesses.h"
#include "tenon/transforms/autoschedule/common/nest.h"
#include "tenon/transforms/schedule/schedule.h"

namespace tenon::autoschedule {

// The sizes of a contraction C[i, j] op= f(A[i, k], B[k, j]), where j runs along vectors.
struct ContractionShape {
  int64_t rows;     // i
  int64_t columns;  // j
  int64_t depth;    // k
  int64_t batches;  // Independent contractions, which can run in parallel.
  int element_bytes;
  // The trip counts of Roles::more_i and Roles::more_j.
  int64_t row_groups = 1;
  int64_t column_groups = 1;
  // Whether a step needs a register for an intermediate result. A multiply-add needs none.
  bool needs_temporary = false;
  // Whether the number of rows, or of columns, is a guess for a symbolic size.
  bool guesses_rows = false;
  bool guesses_columns = false;
  // `batches` if each symbolic extent is 1. Null means the same as `batches`.
  std::optional<int64_t> least_batches;
};

// The parts that a nest's loops and reads play in such a contraction. `a` and `b` point into the
// nest, which must outlive this.
struct Roles {
  NestLoop i;
  NestLoop j;
  std::vector<NestLoop> k;
  std::vector<NestLoop> more_i;  // Further loops that leave B unchanged, and so count as rows.
  std::vector<NestLoop> more_j;  // Further loops that leave A unchanged, and so count as columns.
  std::vector<NestLoop> batch;   // The remaining independent loops.
  std::vector<const Access*> a;
  std::vector<const Access*> b;
  ContractionShape shape;
};

// Every choice of i and j that makes the nest a contraction. Refuses if there is none.
absl::StatusOr<std::vector<Roles>> PossibleRoles(const Nest& nest, int64_t least_rows = 2);

// Whether the nest is a reduction in which two spatial loops each leave one operand unchanged, as
// in a matrix product or a convolution, whatever the arithmetic.
inline bool IsContraction(const Nest& nest) { return PossibleRoles(nest).ok(); }

// A matrix unit loads both factors itself. This refuses a block in which packing has left
// arithmetic in one of them, as it does where a factor depends on both the row and the column.
absl::Status CheckFactorsAreLoads(const Schedule& schedule, const std::string& block);

}  // namespace tenon::autoschedule

#endif  // TENON_TRANSFORMS_AUTOSCHEDULE_COMMON_CONTRACTION_ROLES_H_
