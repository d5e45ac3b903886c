#ifndef TENON_ANALYSIS_REDUCTIONS_MATRIX_UNITS_H_
#define TENON_ANALYSIS_REDUCTIONS_MATRIX_UNITS_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "tenon/ir/expr.h"
#include "tenon/ir/gpu.h"
#include "tenon/ir/stmt.h"

namespace tenon {

// Which matrix products the hardware can do. The passes that form a MatrixProduct ask this, and so
// do the code generators.

// `index` as a tile whose rows go with `down` and whose columns go with `across`, if it is one.
std::optional<MatrixTile> TileAt(const Buffer& buffer, const Expr& index, const Var& down,
                                 const Var& across);

// Whether Intel's AMX can: bytes in groups of four, into one or two tiles each way.
bool FitsAmx(const MatrixProduct& product);

// How the subgroups of a workgroup share a product as cooperative matrices.
struct SubgroupPlan {
  // Refuses, with the reason, a product that the device cannot do with this many threads.
  static absl::StatusOr<SubgroupPlan> For(const MatrixProduct& product, int64_t threads,
                                          const GpuDescription& gpu);

  MatrixShape shape;
  // In units of `shape`: each subgroup's part, and the depth.
  int64_t rows;
  int64_t columns;
  int64_t steps;
  int64_t subgroups_across;
};

}  // namespace tenon

#endif  // TENON_ANALYSIS_REDUCTIONS_MATRIX_UNITS_H_
